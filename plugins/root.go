package plugins

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/plugrack/plugrack/plugins/internal/store"
)

// LeaveRoot makes a process that runs as root, as under sudo, the user whose store it is about to open,
// so that it leaves no file that they cannot write, and runs none of their plugins as root.
// Home is as in [Options]. Call it before anything else.
func LeaveRoot(home string) error {
	s, err := store.Open(home)
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	owner, made := ownerOf(s.Root())
	// In a container root often has a home that another user owns, and may start a store of its own there.
	if owner.Uid == 0 || !made && os.Getenv("SUDO_UID") != fmt.Sprint(owner.Uid) {
		return nil
	}
	// In this order: only root may change its groups.
	if err := cmp.Or(syscall.Setgroups(nil), syscall.Setgid(int(owner.Gid)), syscall.Setuid(int(owner.Uid))); err != nil {
		return fmt.Errorf("%s belongs to user %d, and root cannot act as them: %w; run plugrack as that user", s.Root(), owner.Uid, err)
	}
	return nil
}

// ownerOf returns the status of path or, if that is not made yet, of the nearest folder above it.
func ownerOf(path string) (owner syscall.Stat_t, made bool) {
	for dir := path; ; dir = filepath.Dir(dir) {
		if err := syscall.Stat(dir, &owner); err == nil || dir == filepath.Dir(dir) {
			return owner, dir == path
		}
	}
}
