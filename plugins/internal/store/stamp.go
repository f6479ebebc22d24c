package store

import (
	"io/fs"
	"os"
	"slices"
)

// A Stamp tells, for the price of a stat, whether files have been replaced or written since.
type Stamp []fileStamp

type fileStamp struct {
	path string
	info fs.FileInfo
}

func stampOf(path string) fileStamp {
	info, _ := os.Stat(path) // nil stands for a missing file
	return fileStamp{path, info}
}

// StateStamp stamps what Read reads. Take it before the read, so that no change is missed.
func (s *Store) StateStamp() Stamp {
	if !s.scope.IsProject() {
		return Stamp{stampOf(s.StatePath())}
	}
	return Stamp{stampOf(s.StatePath()), stampOf(s.projectPath(s.scope)), stampOf(s.projectPath(Scope{Key: s.scope.Fallback}))}
}

// SnapshotStamp stamps the snapshot of a marketplace.
func (s *Store) SnapshotStamp(name string) Stamp { return Stamp{stampOf(s.snapshotPath(name))} }

// Fresh reports whether the files are still as they were stamped. The zero Stamp is not.
func (t Stamp) Fresh() bool { return len(t) > 0 && !slices.ContainsFunc(t, fileStamp.stale) }

func (f fileStamp) stale() bool {
	now := stampOf(f.path).info
	if now == nil && f.info == nil {
		return false
	}
	return !os.SameFile(f.info, now) || !f.info.ModTime().Equal(now.ModTime()) || f.info.Size() != now.Size()
}
