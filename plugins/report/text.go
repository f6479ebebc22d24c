package report

import (
	"context"
	"io/fs"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Text returns one file of a target, which is as for Info, as its author wrote it. It runs and installs nothing.
func (s *Service) Text(ctx context.Context, target, path string) (string, error) {
	state, err := s.store.Read()
	if err != nil {
		return "", err
	}
	var files fs.FS
	if p := s.offers.Installed(state, target); p != nil {
		files = s.store.Files(p.Current)
	} else {
		c, err := s.offers.Fetch(ctx, state, offer.Target{Text: target}, false)
		if err != nil {
			return "", err
		}
		defer c.Close()
		files = c
	}
	text, err := textfile.Read(files, path, manifest.MaxFileBytes)
	return string(text), err
}
