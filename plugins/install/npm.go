package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/plugrack/plugrack/fetch/process"
	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
)

const npmTimeout = 10 * time.Minute

// installPackages gives a staged version its npm packages. Without them an install goes on, as it does
// in Claude Code, and returns a warning. An update fails instead, if the version in use has its packages.
func (s *Service) installPackages(ctx context.Context, c *Change) ([]fault.Notice, error) {
	if c.contents.NPM == nil || c.candidate == nil || c.Action == ActionSettings || s.store.HasModules(c.version) {
		return nil, nil
	}
	err := npmCI(ctx, s.store.FilesPath(c.version))
	if err == nil {
		return nil, nil
	}
	err = fmt.Errorf("its npm packages are not installed: %w", err)
	if c.before != nil && (s.store.HasModules(c.before.Current) || c.before.Current.Digest == c.version.Digest) {
		return nil, err
	}
	return fault.Warnings(fault.With(fmt.Errorf("%s: %w", c.Name, err), fault.Repair.Of())), nil
}

// npmCI installs what the lockfile in dir names, and runs none of it. If it fails, it leaves no node_modules.
func npmCI(ctx context.Context, dir string) (err error) {
	if _, err := exec.LookPath("npm"); err != nil {
		return errors.New("npm is not on the PATH; install Node.js")
	}
	args := []string{"ci", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"}
	config, restore, err := setAsideNpmrc(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, restore()) }()
	// A lockfile that was made with this setting fails without it.
	if strings.Contains(strings.ReplaceAll(config, " ", ""), "legacy-peer-deps=true") {
		args = append(args, "--legacy-peer-deps")
	}

	ctx, cancel := context.WithTimeoutCause(ctx, npmTimeout, fmt.Errorf("npm ci took more than %v", npmTimeout))
	defer cancel()
	var output strings.Builder
	cmd := process.Command(ctx, "npm", args...)
	cmd.Dir = dir
	cmd.Stderr = &output
	modules := filepath.Join(dir, manifest.ModulesDir)
	if cmd.Run() == nil {
		return os.MkdirAll(modules, 0o755) // npm makes none if no package is for this platform
	}
	_ = os.RemoveAll(modules) // npm's fault is the one to report
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("npm ci failed: %s", npmCause(output.String()))
}

// setAsideNpmrc hides the plugin's .npmrc from npm, since it could name
// a program to run, or a host to send the user's tokens to. It returns its text.
func setAsideNpmrc(dir string) (text string, restore func() error, err error) {
	file := filepath.Join(dir, ".npmrc")
	aside := filepath.Join(filepath.Dir(dir), "npmrc")
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return "", func() error { return nil }, nil
	}
	if err != nil {
		return "", nil, err
	}
	return string(data), func() error { return os.Rename(aside, file) }, os.Rename(file, aside)
}

// npmCause keeps the first lines of npm's errors. Its usage and its log's path follow them.
func npmCause(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		line = strings.TrimPrefix(line, "npm error")
		line = strings.TrimPrefix(line, "npm ERR!")
		lines = append(lines, strings.TrimSpace(line))
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	return redact.Text(strings.Join(lines[:min(len(lines), 4)], "; "))
}
