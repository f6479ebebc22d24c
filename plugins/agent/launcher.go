package agent

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/plugrack/plugrack/fetch/safefile"
)

// Launcher returns the path of the copy of plugrack that the store keeps for views to name,
// after bringing it up to date. It outlasts `go run`, a move of the binary and an upgrade.
func (h *Hub) Launcher() (string, error) {
	path := h.launcherPath()
	want, err := os.Stat(h.options.Executable)
	if err != nil { // the running binary is gone, or is another program
		if _, err := os.Stat(path); err != nil {
			return "", fmt.Errorf("%s is missing; run plugrack doctor", path)
		}
		return path, nil
	}
	if isCopyOf(path, want) {
		return path, nil
	}
	if err := replaceWithCopy(path, h.options.Executable, want); err != nil {
		return "", fmt.Errorf("copy plugrack into the store: %w", err)
	}
	return path, nil
}

// RenewLauncher brings the launcher up to date if there is one. A sync reports a failure to each agent that it affects.
func (h *Hub) RenewLauncher() {
	if _, err := os.Stat(h.launcherPath()); err == nil {
		_, _ = h.Launcher()
	}
}

func (h *Hub) launcherPath() string { return filepath.Join(h.options.Store, "bin", "plugrack") }

func isCopyOf(path string, original os.FileInfo) bool {
	have, err := os.Stat(path)
	return err == nil && have.Mode()&0o100 != 0 && have.Size() == original.Size() && have.ModTime().Unix() == original.ModTime().Unix()
}

// replaceWithCopy renames the copy into place, since gateways may be running the old one.
// A hard link would be smaller, but would make the user's own binary busy when they overwrite it.
func replaceWithCopy(path, from string, info os.FileInfo) error {
	dir := filepath.Dir(path)
	unlock, err := safefile.Lock(filepath.Join(dir, ".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	if isCopyOf(path, info) { // made during the wait
		return nil
	}
	next := filepath.Join(dir, ".next")
	_ = os.Remove(next) // left by a crash
	if err = copyFile(next, from, 0o700); err == nil {
		err = errors.Join(safefile.Sync(next), os.Chtimes(next, info.ModTime(), info.ModTime()))
	}
	if err != nil {
		_ = os.Remove(next)
		return err
	}
	return os.Rename(next, path)
}

func copyFile(to, from string, mode os.FileMode) error {
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Close())
}
