// Package selfcopy keeps the copy of plugrack that agents start. It outlasts `go run`, a move of the binary and an upgrade.
package selfcopy

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/disk"
)

// Copy is the one in a store.
type Copy struct {
	store      string
	executable string
	build      func() build // of executable
}

// New returns the Copy of executable in a store. With no executable, it is left as it is.
func New(store, executable string) Copy {
	return Copy{store: store, executable: executable, build: ownBuild}
}

// Path is where the copy lies. It is not bin/plugrack, which the first release overwrites with itself whenever it runs. That is a link to here.
func (c Copy) Path() string { return filepath.Join(c.store, "bin", "current", "plugrack") }

func (c Copy) linkPath() string { return filepath.Join(c.store, "bin", "plugrack") }

// Is reports whether a command is the copy, by either of its paths.
func (c Copy) Is(command string) bool { return command == c.Path() || command == c.linkPath() }

func (c Copy) buildPath() string { return c.Path() + ".json" }

// Ensure brings the copy up to date, and returns the path for other clients' configs.
func (c Copy) Ensure() (string, error) {
	want, err := os.Stat(c.executable)
	if err == nil && !isCopyOf(c.Path(), want) && c.mayReplace() {
		if err := c.replace(want); err != nil {
			return "", fmt.Errorf("copy plugrack into the store: %w", err)
		}
	}
	if !disk.Exists(c.Path()) { // the running binary is gone, or is another program
		return "", fault.With(fmt.Errorf("%s is missing", c.Path()), fault.Doctor.Of())
	}
	return c.linkPath(), disk.SetLink(c.linkPath(), filepath.Join("current", "plugrack"))
}

// Renew brings the copy up to date if there is one. A sync reports a failure to each agent that it affects.
func (c Copy) Renew() {
	if disk.Exists(c.linkPath()) {
		_, _ = c.Ensure()
	}
}

func (c Copy) mayReplace() bool {
	have, _ := safefile.ReadJSON[build](c.buildPath()) // an unknown build may be replaced
	return !disk.Exists(c.Path()) || !c.build().olderThan(have)
}

func isCopyOf(path string, original os.FileInfo) bool {
	have, err := os.Stat(path)
	return err == nil && have.Mode()&0o100 != 0 && have.Size() == original.Size() && have.ModTime().Unix() == original.ModTime().Unix()
}

// replace renames the copy into place, since gateways may be running the old one.
// A hard link would be smaller, but would make the user's own binary busy when they overwrite it.
func (c Copy) replace(info os.FileInfo) error {
	dir := filepath.Dir(c.Path())
	unlock, err := safefile.Lock(filepath.Join(dir, ".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	if isCopyOf(c.Path(), info) || !c.mayReplace() { // made during the wait
		return nil
	}
	next := filepath.Join(dir, ".next")
	_ = os.Remove(next) // left by a crash
	defer os.Remove(next)
	if err := copyProgram(next, c.executable); err != nil {
		return err
	}
	if err := errors.Join(os.Chtimes(next, info.ModTime(), info.ModTime()), safefile.WriteJSON(c.buildPath(), c.build())); err != nil {
		return err
	}
	return os.Rename(next, c.Path())
}

func copyProgram(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Sync(), file.Close())
}

// A build is where a binary stands among others. Either field may be unknown.
type build struct {
	Release   []int     `json:"release,omitempty"`
	Committed time.Time `json:"committed,omitzero"`
}

func ownBuild() build {
	var b build
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return b
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			b.Committed, _ = time.Parse(time.RFC3339, setting.Value) // it stays unknown
		}
	}
	release, _, _ := strings.Cut(strings.TrimPrefix(info.Main.Version, "v"), "-")
	for field := range strings.SplitSeq(strings.TrimSuffix(release, "+dirty"), ".") {
		if n, err := strconv.Atoi(field); err == nil {
			b.Release = append(b.Release, n)
		}
	}
	if slices.Equal(b.Release, []int{0, 0, 0}) { // built where no tag was known
		b.Release = nil
	}
	return b
}

func (b build) olderThan(other build) bool {
	if order := slices.Compare(b.Release, other.Release); order != 0 && b.Release != nil && other.Release != nil {
		return order < 0
	}
	return !b.Committed.IsZero() && b.Committed.Before(other.Committed)
}
