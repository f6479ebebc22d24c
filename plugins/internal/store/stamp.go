package store

import (
	"io/fs"
	"os"
)

// A Stamp tells, for the price of one stat, whether a file has been replaced or written since.
type Stamp struct {
	path string
	info fs.FileInfo
}

func stampOf(path string) Stamp {
	info, _ := os.Stat(path) // the stamp of a missing file is never fresh
	return Stamp{path, info}
}

// StateStamp stamps the state. Take it before the read, so that no change is missed.
func (s *Store) StateStamp() Stamp { return stampOf(s.StatePath()) }

// SnapshotStamp stamps the snapshot of a marketplace.
func (s *Store) SnapshotStamp(name string) Stamp { return stampOf(s.SnapshotPath(name)) }

// Fresh reports whether the file is still as it was stamped.
func (t Stamp) Fresh() bool {
	now := stampOf(t.path).info
	return os.SameFile(t.info, now) && t.info.ModTime().Equal(now.ModTime()) && t.info.Size() == now.Size()
}
