package agent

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
)

// A launcher is the copy of plugrack that views start. It outlasts `go run`, a move of the binary and an upgrade.
type launcher struct {
	store      string
	executable string
	build      func() build // of executable
}

// path is not bin/plugrack, which the first release overwrites with itself whenever it runs. That is a link to here.
func (l launcher) path() string { return filepath.Join(l.store, "bin", "current", "plugrack") }

func (l launcher) linkPath() string { return filepath.Join(l.store, "bin", "plugrack") }

// is reports whether a command is the launcher, by either of its paths.
func (l launcher) is(command string) bool { return command == l.path() || command == l.linkPath() }

func (l launcher) buildPath() string { return l.path() + ".json" }

// ensure brings the launcher up to date, and returns the path for other clients' configs.
func (l launcher) ensure() (string, error) {
	want, err := os.Stat(l.executable)
	if err == nil && !isCopyOf(l.path(), want) && l.mayReplace() {
		if err := l.replace(want); err != nil {
			return "", fmt.Errorf("copy plugrack into the store: %w", err)
		}
	}
	if !exists(l.path()) { // the running binary is gone, or is another program
		return "", fault.With(fmt.Errorf("%s is missing", l.path()), fault.Doctor.Of())
	}
	return l.linkPath(), setLink(l.linkPath(), filepath.Join("current", "plugrack"))
}

// renew brings the launcher up to date if there is one. A sync reports a failure to each agent that it affects.
func (l launcher) renew() {
	if exists(l.linkPath()) {
		_, _ = l.ensure()
	}
}

func (l launcher) mayReplace() bool {
	have, _ := safefile.ReadJSON[build](l.buildPath()) // an unknown build may be replaced
	return !exists(l.path()) || !l.build().olderThan(have)
}

func isCopyOf(path string, original os.FileInfo) bool {
	have, err := os.Stat(path)
	return err == nil && have.Mode()&0o100 != 0 && have.Size() == original.Size() && have.ModTime().Unix() == original.ModTime().Unix()
}

// replace renames the copy into place, since gateways may be running the old one.
// A hard link would be smaller, but would make the user's own binary busy when they overwrite it.
func (l launcher) replace(info os.FileInfo) error {
	dir := filepath.Dir(l.path())
	unlock, err := safefile.Lock(filepath.Join(dir, ".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	if isCopyOf(l.path(), info) || !l.mayReplace() { // made during the wait
		return nil
	}
	next := filepath.Join(dir, ".next")
	_ = os.Remove(next) // left by a crash
	defer os.Remove(next)
	if err := copyProgram(next, l.executable); err != nil {
		return err
	}
	if err := errors.Join(os.Chtimes(next, info.ModTime(), info.ModTime()), safefile.WriteJSON(l.buildPath(), l.build())); err != nil {
		return err
	}
	return os.Rename(next, l.path())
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
