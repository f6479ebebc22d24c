// Package activity shares load states and log events between processes.
//
// Gateways are the agents' children and share no memory with the TUI, so
// everything here is a file that any process may read, and all of it can be
// made again by loading the plugins once more.
package activity

import (
	"path/filepath"
	"slices"
	"sync/atomic"
)

// Board is the activity of one store. It is safe for concurrent use.
type Board struct {
	logDir    string
	serverDir string
	liveDir   string
	toolDir   string
	replayDir string

	segment atomic.Int64 // the log segment last written to
}

// Open returns the board kept in dir. It touches no file.
func Open(dir string) *Board {
	return &Board{
		logDir:    filepath.Join(dir, "log"),
		serverDir: filepath.Join(dir, "servers"),
		liveDir:   filepath.Join(dir, "live"),
		toolDir:   filepath.Join(dir, "tools"),
		replayDir: filepath.Join(dir, "replays"),
	}
}

// State is how far a skill or a server has come. It is empty for one that was never loaded.
type State string

// The load states.
const (
	Off        State = "off"
	Shadowed   State = "shadowed"
	Ready      State = "ready"
	Skipped    State = "skipped"
	Queued     State = "queued"
	Loading    State = "loading"
	NeedsAuth  State = "needs-auth"
	NeedsSetup State = "needs-setup"
	Failed     State = "failed"
)

var bestToWorst = []State{Off, Shadowed, Ready, Skipped, Queued, Loading, NeedsAuth, NeedsSetup, Failed}

// Worst returns the state that a plugin with these parts shows.
func Worst(states ...State) State {
	var worst State
	for _, s := range states {
		if slices.Index(bestToWorst, s) > slices.Index(bestToWorst, worst) {
			worst = s
		}
	}
	return worst
}

// NeedsUser reports whether the state will last until the user does something.
func (s State) NeedsUser() bool { return s == NeedsAuth || s == NeedsSetup || s == Failed }

// Busy reports whether a load is under way.
func (s State) Busy() bool { return s == Queued || s == Loading }
