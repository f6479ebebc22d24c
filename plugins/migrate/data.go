package migrate

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/store"
)

// findData picks the data folder that was written last. Merging two could make a state that neither had.
func (pl *planner) findData(m *Move, installed *store.Plugin) {
	written := map[string]time.Time{}
	for _, n := range m.copies {
		written[n.Data] = lastWritten(n.Data)
		if written[n.Data].After(written[m.Data]) {
			m.Data = n.Data
		}
	}
	if m.Data != "" && pl.hasData(m, installed) {
		m.Data = ""
	}
	for _, n := range m.copies {
		if n.Data != m.Data && !written[n.Data].IsZero() {
			m.warn("it has one data folder for all agents, and starts without the data in %s", n.Data)
		}
	}
}

// hasData reports whether the plugin has data in plugrack, or will get back what it left there.
func (pl *planner) hasData(m *Move, installed *store.Plugin) bool {
	if installed != nil {
		return !lastWritten(pl.store.DataOf(installed)).IsZero()
	}
	origin := m.candidate.Source.Origin()
	if kept := pl.state.Kept(m.Name, origin); kept != nil && kept.Origin == origin {
		return !lastWritten(pl.store.DataOf(&store.Plugin{Identity: *kept})).IsZero()
	}
	return pl.store.HasStrayData(pl.state, m.Name)
}

// lastWritten is the latest time among the entries of dir. It is zero if there are none.
func lastWritten(dir string) (last time.Time) {
	entries, _ := os.ReadDir(dir) // most plugins have no data
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}

// copyData fills the empty folder to in one rename, so that a plugin never sees half of its data.
func copyData(ctx context.Context, from, to string) error {
	next := filepath.Join(filepath.Dir(to), ".import-"+filepath.Base(to))
	defer os.RemoveAll(next)
	if err := os.RemoveAll(next); err != nil { // left by a crash
		return err
	}
	err := fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		return copyEntry(filepath.Join(from, name), filepath.Join(next, name), entry)
	})
	if err != nil {
		return err
	}
	return syscall.Rename(next, to) // os.Rename refuses to replace a folder, even an empty one
}

// copyEntry keeps modes, times and links. It passes over sockets and pipes, which belong to a running process.
func copyEntry(from, to string, entry fs.DirEntry) error {
	switch {
	case entry.IsDir():
		return os.Mkdir(to, 0o700)
	case entry.Type() == fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case !entry.Type().IsRegular():
		return nil
	}
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	info, err := src.Stat()
	if err != nil {
		return err
	}
	dst, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}
