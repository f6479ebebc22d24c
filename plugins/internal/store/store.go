// Package store keeps installed plugins on disk.
//
// Replacing one file is the commit point of every change: state.json for the user's set of
// plugins, and a file in projects/ for a project's. The links in plugins/, the places of data
// folders and the history derive from those, and whoever finds them behind, as after a crash,
// brings them up to date. If that fails it is reported and tried again, and stops nothing.
package store

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
)

// What the store's root holds.
const (
	lockFile        = "state.lock"
	activeDir       = "plugins"
	dataDir         = "plugin-data"
	keptDataDir     = "kept-data"
	privateDir      = "private"
	versionsDir     = "versions"
	marketplacesDir = "marketplaces"
	historyDir      = "history"
	projectsDir     = "projects"
	trashDir        = "trash"
)

// Store is one plugrack home, seen in one scope. Any number of processes may use it at once.
type Store struct {
	root    string
	scope   Scope
	notices *noticeList
	last    *atomic.Pointer[reading]
}

// Open returns the store at root, which the first change creates. An empty root means $PLUGRACK_HOME, or ~/.plugrack.
func Open(root string) (*Store, error) {
	root = cmp.Or(root, os.Getenv("PLUGRACK_HOME"))
	if root == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, fmt.Errorf("%w; set it or PLUGRACK_HOME", err)
		}
		root = filepath.Join(home, ".plugrack")
	}
	abs, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	return &Store{root: abs, notices: &noticeList{}, last: new(atomic.Pointer[reading])}, nil
}

// Root is the store's absolute path.
func (s *Store) Root() string { return s.root }

// LiesIn reports whether the store is in dir, or would be, by whatever links either is reached.
func (s *Store) LiesIn(dir string) bool {
	outer, err := os.Stat(dir)
	for path := s.root; err == nil; path = filepath.Dir(path) {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, outer) {
			return true
		}
		if path == filepath.Dir(path) {
			break
		}
	}
	return false
}

// Path joins elem to the root, for the folders that other packages manage.
func (s *Store) Path(elem ...string) string {
	return filepath.Join(s.root, filepath.Join(elem...))
}

// StatePath is the file whose replacement commits a change.
func (s *Store) StatePath() string { return s.Path("state.json") }

// activePath is the link that always leads to one whole version of a plugin.
func (s *Store) activePath(name string) string { return s.Path(activeDir, name) }

// PrivatePath is the folder for a plugin's secrets, tokens and rules. It goes
// by identity, so a namesake from another origin never sees it.
func (s *Store) PrivatePath(p *Plugin) string { return s.Path(privateDir, p.ID) }

// PrivateRoot holds every PrivatePath.
func (s *Store) PrivateRoot() string { return s.Path(privateDir) }

// KeptRoot holds the data and the edits that had to make way. Only a purge deletes from it.
func (s *Store) KeptRoot() string { return s.Path(keptDataDir) }
