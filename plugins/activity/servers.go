package activity

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/plugrack/plugrack/fetch/safefile"
)

// ByCheck is the By of a state that plugrack's own check saw, with no agent involved.
const ByCheck = "check"

const stateExt = ".json"

// Ref is a server in one version of its plugin. What was seen of one version says nothing of another.
type Ref struct {
	Plugin  string `json:"plugin"`
	Server  string `json:"server"`
	Version string `json:"version,omitempty"` // the package's digest
}

// ServerState is what one process saw of one server.
type ServerState struct {
	Plugin  string    `json:"plugin"`
	Server  string    `json:"server"`
	Version string    `json:"version,omitempty"`
	Also    []Ref     `json:"also,omitempty"` // the same server in other plugins
	State   State     `json:"state"`
	Idle    bool      `json:"idle,omitempty"` // a gateway answers for it, and will start it at its first use
	Tools   int       `json:"tools"`
	Error   string    `json:"error,omitempty"`
	Stderr  []string  `json:"stderr,omitempty"`  // the last lines
	Missing []string  `json:"missing,omitempty"` // the values that set-up must give
	Seen    time.Time `json:"seen"`              // set when the state is published
	By      string    `json:"by"`                // an agent's name, or ByCheck
	Folder  string    `json:"folder,omitempty"`  // where that agent works
	PID     int       `json:"pid"`               // of the process that saw it; set when the state is published
	Live    bool      `json:"live"`              // a gateway runs the server now; set when the state is read
}

// Ref names the server that s is about.
func (s ServerState) Ref() Ref { return Ref{Plugin: s.Plugin, Server: s.Server, Version: s.Version} }

// About returns s as the state of the server that has all these names.
func (s ServerState) About(refs ...Ref) ServerState {
	s.Plugin = refs[0].Plugin
	s.Server = refs[0].Server
	s.Version = refs[0].Version
	s.Also = refs[1:]
	return s
}

// perPlugin returns s once for each plugin that declares its server.
func (s ServerState) perPlugin() []ServerState {
	states := []ServerState{s.About(s.Ref())}
	for _, ref := range s.Also {
		states = append(states, s.About(ref))
	}
	return states
}

// Snapshot is the state of every server at one moment.
type Snapshot struct {
	Last []ServerState // the last outcome of each server
	Held []ServerState // gateways and checks that are running, oldest state first
}

// Server returns the state to show for a server. A process in which it works or loads counts
// before any failure, which may have been fixed since. Otherwise the newest outcome does.
func (s Snapshot) Server(ref Ref) (state ServerState, known bool) {
	state = state.About(ref)
	for _, held := range s.Held {
		if held.Ref() != ref || held.Idle || state.State == Ready {
			continue
		}
		if !known || !held.State.NeedsUser() || state.State.NeedsUser() {
			state = held
			known = true
		}
	}
	if known && !state.State.NeedsUser() {
		return state, true
	}
	for _, last := range s.Last {
		if last.Ref() == ref && last.Seen.After(state.Seen) {
			return last, true
		}
	}
	return state, known
}

// Live returns the gateways that run a server now.
func (s Snapshot) Live(ref Ref) []ServerState { return s.gateways(ref, false) }

// Idle returns the gateways that offer a server and have not started it.
func (s Snapshot) Idle(ref Ref) []ServerState { return s.gateways(ref, true) }

func (s Snapshot) gateways(ref Ref, idle bool) []ServerState {
	var found []ServerState
	for _, held := range s.Held {
		if held.Live && held.Idle == idle && held.Ref() == ref {
			found = append(found, held)
		}
	}
	return found
}

// Snapshot reads all states, and clears away those of processes that were killed.
func (b *Board) Snapshot() (Snapshot, error) {
	// Held first: a holder that leaves meanwhile has written its outcome by then.
	snapshot, err := b.Running()
	if err != nil {
		return Snapshot{}, err
	}
	names, err := namesIn(b.serverDir, stateExt)
	for _, name := range names {
		if s, ok := readState(filepath.Join(b.serverDir, name+stateExt)); ok {
			snapshot.Last = append(snapshot.Last, s)
		}
	}
	return snapshot, err
}

// Running is Snapshot without the last known states.
func (b *Board) Running() (Snapshot, error) {
	held, _, err := b.readHeld()
	return Snapshot{Held: held}, err
}

// LastState returns the last outcome of one server. It is zero for one that was never loaded.
func (b *Board) LastState(ref Ref) ServerState {
	s, _ := readState(serverFile(b.serverDir, ref))
	return s
}

// keep makes s the last known state of its server.
func (b *Board) keep(s ServerState) error {
	var errs []error
	for _, state := range s.perPlugin() {
		errs = append(errs, safefile.WriteCacheJSON(serverFile(b.serverDir, state.Ref()), state))
	}
	return errors.Join(errs...)
}

// PutTools keeps a server's tool definitions, as the server wrote them, under each of its names.
func (b *Board) PutTools(tools []json.RawMessage, refs ...Ref) error {
	var errs []error
	for _, ref := range refs {
		errs = append(errs, safefile.WriteCacheJSON(serverFile(b.toolDir, ref), append([]json.RawMessage{}, tools...)))
	}
	return errors.Join(errs...)
}

// Tools returns the definitions that a server last listed, if it ever did.
func (b *Board) Tools(ref Ref) (tools []json.RawMessage, known bool) {
	tools, err := safefile.ReadJSON[[]json.RawMessage](serverFile(b.toolDir, ref))
	return tools, err == nil && tools != nil
}

// ReplayPath is the file for what a server said when it was started in the way that key stands for.
func (b *Board) ReplayPath(ref Ref, key string) string {
	return filepath.Join(b.replayDir, serverPrefix(ref.Plugin, ref.Server)+fileKey(ref.Version+key)+stateExt)
}

// DropReplays removes the files of [Board.ReplayPath] that were last written before a time.
func (b *Board) DropReplays(before time.Time) {
	names, _ := namesIn(b.replayDir, stateExt) // what stays goes the next time
	for _, name := range names {
		path := filepath.Join(b.replayDir, name+stateExt)
		if info, err := os.Stat(path); err == nil && info.ModTime().Before(before) {
			_ = os.Remove(path)
		}
	}
}

// Forget drops all that is known of the servers of a plugin that was removed or replaced.
func (b *Board) Forget(plugin string) error {
	return removeByPrefix(fileKey(plugin), b.serverDir, b.toolDir, b.replayDir)
}

// ForgetState drops the last known state of one server, when its cause no longer holds.
func (b *Board) ForgetState(plugin, server string) error {
	return removeByPrefix(serverPrefix(plugin, server), b.serverDir, b.replayDir)
}

func removeByPrefix(prefix string, dirs ...string) error {
	var errs []error
	for _, dir := range dirs {
		names, err := namesIn(dir, stateExt)
		errs = append(errs, err)
		for _, name := range names {
			if strings.HasPrefix(name, prefix) {
				errs = append(errs, os.RemoveAll(filepath.Join(dir, name+stateExt)))
			}
		}
	}
	return errors.Join(errs...)
}

func serverFile(dir string, ref Ref) string {
	return filepath.Join(dir, serverPrefix(ref.Plugin, ref.Server)+fileKey(ref.Version)+stateExt)
}

// serverPrefix hashes the names, which come from a plugin and may hold anything.
func serverPrefix(plugin, server string) string { return fileKey(plugin) + "-" + fileKey(server) + "-" }

func fileKey(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:8])
}

// readState takes a damaged file for a server not yet seen: the next load replaces it.
func readState(path string) (ServerState, bool) {
	s, err := safefile.ReadJSON[ServerState](path)
	return s, err == nil && s.Plugin != ""
}
