package activity

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/plugrack/plugrack/fetch/safefile"
)

const lockExt = ".lock"

// Holder publishes the state of a server for as long as this process runs it.
// An OS lock stands behind it, so the state cannot outlive the process.
type Holder struct {
	board *Board
	stem  string // the path of its two files, less their extensions

	mu     sync.Mutex
	unlock func() // nil once released
}

// Hold publishes s until Release.
func (b *Board) Hold(s ServerState) (*Holder, error) {
	h := &Holder{board: b, stem: filepath.Join(b.liveDir, rand.Text())}
	// Lock before the state appears, or a reader would take its holder for dead.
	unlock, err := safefile.Lock(h.stem + lockExt)
	if err != nil {
		return nil, err
	}
	h.unlock = unlock
	if err := h.Set(s); err != nil {
		return nil, errors.Join(err, h.Release())
	}
	return h, nil
}

// Set replaces the published state. An outcome also becomes the server's last known state.
func (h *Holder) Set(s ServerState) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.unlock == nil {
		return nil
	}
	s.Seen = time.Now()
	s.PID = os.Getpid()
	s.Live = false
	err := safefile.WriteCacheJSON(h.stem+stateExt, s)
	if err != nil || s.State.Busy() || s.Idle {
		return err
	}
	return h.board.keep(s)
}

// Release withdraws the state. A load that had no outcome leaves the last known state as it was.
func (h *Holder) Release() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.unlock == nil {
		return nil
	}
	err := errors.Join(os.RemoveAll(h.stem+stateExt), os.RemoveAll(h.stem+lockExt))
	h.unlock()
	h.unlock = nil
	return err
}

// readHeld returns the states whose holders live, and whether it cleared away any others.
func (b *Board) readHeld() (held []ServerState, reaped bool, err error) {
	names, err := namesIn(b.liveDir, stateExt)
	for _, name := range names {
		stem := filepath.Join(b.liveDir, name)
		s, ok := readState(stem + stateExt)
		switch {
		case !safefile.Held(stem + lockExt):
			b.reap(stem, s)
			reaped = true
		case ok:
			s.Live = s.By != ByCheck
			held = append(held, s.perPlugin()...)
		}
	}
	slices.SortFunc(held, func(a, b ServerState) int { return a.Seen.Compare(b.Seen) })
	return held, reaped, err
}

func (b *Board) reap(stem string, s ServerState) {
	// Only one reader can remove the file, and none after a proper Release, so this is logged once.
	removed := os.Remove(stem+stateExt) == nil
	if removed && s.Plugin != "" && s.By != ByCheck && !s.Idle {
		b.Record(Event{Level: Warn, Plugin: s.Plugin, Server: s.Server, Also: s.Also, Agent: s.By, Text: "the gateway was killed"})
	}
	_ = os.Remove(stem + lockExt)
}
