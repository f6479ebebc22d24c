package activity

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/plugrack/plugrack/fetch/safefile"
)

// ByCheck is the By of a state that plugrack's own check saw, with no agent involved.
const ByCheck = "check"

const stateExt = ".json"

// ServerState is what one process saw of one server.
type ServerState struct {
	Plugin  string    `json:"plugin"`
	Server  string    `json:"server"`
	State   State     `json:"state"`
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

// Snapshot is the state of every server at one moment.
type Snapshot struct {
	Last []ServerState // the last outcome of each server
	Held []ServerState // gateways and checks that are running, oldest state first
}

// Server returns the state to show for a server. A process in which it works or loads counts
// before any failure, which may have been cured since. Otherwise the newest outcome does.
func (s Snapshot) Server(plugin, server string) (state ServerState, known bool) {
	state = ServerState{Plugin: plugin, Server: server}
	for _, held := range s.Held {
		if held.is(plugin, server) && state.State != Ready && (!known || !held.State.NeedsUser() || state.State.NeedsUser()) {
			state, known = held, true
		}
	}
	if known && !state.State.NeedsUser() {
		return state, true
	}
	for _, last := range s.Last {
		if last.is(plugin, server) && last.Seen.After(state.Seen) {
			return last, true
		}
	}
	return state, known
}

// Live returns the gateways that run a server now.
func (s Snapshot) Live(plugin, server string) []ServerState {
	return slices.DeleteFunc(slices.Clone(s.Held), func(held ServerState) bool {
		return !held.Live || !held.is(plugin, server)
	})
}

func (s ServerState) is(plugin, server string) bool { return s.Plugin == plugin && s.Server == server }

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

// keep makes s the last known state of its server.
func (b *Board) keep(s ServerState) error {
	return writeCache(serverFile(b.serverDir, s.Plugin, s.Server), s)
}

// PutTools keeps a server's tool definitions, as the server wrote them.
func (b *Board) PutTools(plugin, server string, tools []json.RawMessage) error {
	return writeCache(serverFile(b.toolDir, plugin, server), append([]json.RawMessage{}, tools...))
}

// Tools returns the definitions that a server last listed, if it ever did.
func (b *Board) Tools(plugin, server string) (tools []json.RawMessage, known bool) {
	tools, err := safefile.ReadJSON[[]json.RawMessage](serverFile(b.toolDir, plugin, server))
	return tools, err == nil && tools != nil
}

// Forget drops the last known states and tools of a plugin that was removed or replaced.
func (b *Board) Forget(plugin string) error {
	var errs []error
	for _, dir := range []string{b.serverDir, b.toolDir} {
		names, err := namesIn(dir, stateExt)
		errs = append(errs, err)
		for _, name := range names {
			if strings.HasPrefix(name, fileKey(plugin)) {
				errs = append(errs, os.RemoveAll(filepath.Join(dir, name+stateExt)))
			}
		}
	}
	return errors.Join(errs...)
}

// ForgetState drops the last known state of one server, when its cause no longer holds.
func (b *Board) ForgetState(plugin, server string) error {
	return os.RemoveAll(serverFile(b.serverDir, plugin, server))
}

// serverFile hashes the names, which come from a plugin and may hold anything.
func serverFile(dir, plugin, server string) string {
	return filepath.Join(dir, fileKey(plugin)+"-"+fileKey(server)+stateExt)
}

func fileKey(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:8])
}

// readState takes a damaged file for a server not yet seen: the next load replaces it.
func readState(path string) (ServerState, bool) {
	s, err := safefile.ReadJSON[ServerState](path)
	return s, err == nil && s.Plugin != ""
}

func writeCache[T any](path string, v T) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return safefile.WriteCache(path, data)
}
