package store

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// What a version's folder holds.
const (
	filesDir = "files"
	holdFile = "hold"
	sumsFile = "sums"
)

// FilesPath is the package of v. Unlike activePath, it stays put through an update.
func (s *Store) FilesPath(v Version) string { return s.Path(versionsDir, v.Folder, filesDir) }

// PathOf is where a person finds p's files: the user's plugins have a link that follows their updates.
func (s *Store) PathOf(p *Plugin) string {
	if p.Project != nil {
		return s.FilesPath(p.Current)
	}
	return s.activePath(p.Name)
}

// Locate is FilesPath with no symlink in it. It fails, with the cure, if the package is gone.
func (s *Store) Locate(v Version) (string, error) {
	dir, err := filepath.EvalSymlinks(s.FilesPath(v))
	if err != nil {
		return "", filesGone(err)
	}
	return dir, nil
}

func filesGone(cause error) error {
	return fault.Damaged.Errorf("its files are gone (%w)", cause).With(fault.Repair)
}

// CachePath names a file that is deleted with v.
func (s *Store) CachePath(v Version, name string) string {
	return s.Path(versionsDir, v.Folder, name)
}

// Hold keeps v on disk until release is called or the process ends.
func (s *Store) Hold(v Version) (release func(), err error) {
	release, err = safefile.LockPath(s.CachePath(v, holdFile), safefile.Shared)
	if err != nil {
		return nil, filesGone(err)
	}
	return release, nil
}

// Stored is the versions that some set has, by plugin name and digest.
type Stored map[[2]string][]Version

// Stored lists the versions of all sets.
func (s *Store) Stored(state *State) Stored {
	plugins, _ := s.everyPlugin(state.User()) // what is not found is fetched
	stored := Stored{}
	for _, p := range plugins {
		for _, v := range p.versions() {
			key := [2]string{p.Name, v.Digest}
			stored[key] = append(stored[key], v)
		}
	}
	return stored
}

// Reuse holds a stored version of this name and digest that accept takes, and whose files are as published. Release is nil if there is none.
func (s *Store) Reuse(stored Stored, name, digest string, accept func(Version) bool) (v Version, release func()) {
	for _, v := range stored[[2]string{name, digest}] {
		if !accept(v) {
			continue
		}
		release, err := s.Hold(v)
		if err != nil {
			continue
		}
		if edits, err := s.Edits(v); err == nil && edits.none() {
			return v, release
		}
		release()
	}
	return Version{}, nil
}

// Package is the files of one version, and where to read them.
type Package struct {
	From  fs.FS
	Files []manifest.File
	Sums  Sums
}

// Stage writes a package into a new version folder, which nothing refers to
// yet, and sets v.Folder. Once released, it is cleared unless the state names it.
func (s *Store) Stage(ctx context.Context, name string, v *Version, pkg Package) (release func(), err error) {
	v.Folder = name + "-" + randomID()
	release, err = s.reserve(*v)
	if err == nil {
		err = s.writePackage(ctx, *v, pkg)
	}
	if err == nil {
		return release, nil
	}
	_ = removeAll(s.Path(versionsDir, v.Folder)) // the next sweep tries again
	if release != nil {
		release()
	}
	return nil, err
}

// reserve takes the state's lock so that no sweep sees the folder before it is held.
func (s *Store) reserve(v Version) (release func(), err error) {
	unlock, err := s.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	// A version in a store with no state would be taken for one to recover, if this writer is killed.
	if !mayExist(s.StatePath()) {
		state, err := s.load()
		if err == nil {
			err = s.commit(state, nil)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := makeDir(s.FilesPath(v)); err != nil {
		return nil, err
	}
	return s.Hold(v)
}

func (s *Store) writePackage(ctx context.Context, v Version, pkg Package) error {
	if err := os.WriteFile(s.CachePath(v, sumsFile), pkg.Sums.text(), 0o600); err != nil {
		return err
	}
	return copyFiles(ctx, s.FilesPath(v), pkg.From, pkg.Files, "../"+sumsFile, "..", "../..")
}
