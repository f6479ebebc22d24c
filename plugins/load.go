package plugins

import (
	"context"
	"errors"
	"os"

	"github.com/plugrack/plugrack/plugins/report"
)

// Report is all that is known of one plugin. See [report.Report] for its fields.
type Report = report.Report

// Load reports on the plugin in a folder, a git repository or at a URL. It
// needs no store, leaves nothing on disk and runs nothing.
func Load(ctx context.Context, target string) (_ Report, err error) {
	scratch, err := os.MkdirTemp("", "plugrack-")
	if err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	m, err := Open(Options{Home: scratch})
	if err != nil {
		return Report{}, err
	}
	defer m.Close()
	return m.Reports.Info(ctx, target, report.Options{})
}
