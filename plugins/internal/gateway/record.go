package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/policy"
)

// A recorder publishes what a gateway sees, as live state and as log events.
// It is never given a call's arguments or result.
type recorder struct {
	board   *activity.Board
	explain func(error) (activity.ServerState, error)

	mu      sync.Mutex
	state   activity.ServerState
	holder  *activity.Holder // nil while no server runs
	started time.Time
}

func newRecorder(config Config) *recorder {
	return &recorder{board: config.Board, explain: config.Explain, state: activity.ServerState{
		Plugin: config.Rules.Plugin, Server: config.Server, By: client{}.name(), Folder: config.Folder,
	}}
}

func (r *recorder) log(level activity.Level, text string, took time.Duration) {
	r.mu.Lock()
	s := r.state
	r.mu.Unlock()
	if s.By == (client{}).name() {
		s.By = ""
	}
	r.board.Record(activity.Event{Level: level, Plugin: s.Plugin, Server: s.Server, Agent: s.By, Text: text, Took: took})
}

// update publishes the state if change reports that it is new. A state that
// cannot be written must not stop the work it describes.
func (r *recorder) update(change func(*activity.ServerState) bool) (changed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if changed = change(&r.state); changed && r.holder != nil {
		_ = r.holder.Set(r.state)
	}
	return changed
}

func (r *recorder) loading() {
	// The last known count stands until the agent lists the tools.
	tools, _ := r.board.Tools(r.state.Plugin, r.state.Server)
	r.update(func(s *activity.ServerState) bool {
		s.State, s.Tools, s.Error, s.Stderr, s.Missing = activity.Loading, len(tools), "", nil, nil
		r.started = time.Now()
		if r.holder != nil {
			return true
		}
		r.holder, _ = r.board.Hold(*s)
		return false
	})
}

func (r *recorder) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.holder != nil {
		_ = r.holder.Release() // the lock goes with the process in any case
		r.holder = nil
	}
}

func (r *recorder) meet(agent string) {
	r.update(func(s *activity.ServerState) bool {
		changed := s.By != agent
		s.By = agent
		return changed
	})
}

// answered notes that the server works, which clears an earlier fault.
func (r *recorder) answered() {
	r.update(func(s *activity.ServerState) bool {
		changed := s.State != activity.Ready
		s.State, s.Error, s.Stderr, s.Missing = activity.Ready, "", nil, nil
		return changed
	})
}

func (r *recorder) ready() {
	r.answered()
	r.log(activity.OK, "connected", time.Since(r.started))
}

func (r *recorder) tools(definitions []json.RawMessage) {
	_ = r.board.PutTools(r.state.Plugin, r.state.Server, definitions) // a cache
	r.update(func(s *activity.ServerState) bool {
		changed := s.Tools != len(definitions)
		s.Tools = len(definitions)
		return changed
	})
}

// failed publishes a fault, once however many requests it ends, and returns it with its cure.
func (r *recorder) failed(err error) error {
	if _, refused := errors.AsType[refusal](err); refused {
		return err
	}
	fault, err := r.explain(err)
	if r.update(func(s *activity.ServerState) bool {
		changed := s.State != fault.State || s.Error != fault.Error
		s.State, s.Error, s.Stderr, s.Missing = fault.State, fault.Error, fault.Stderr, fault.Missing
		return changed
	}) {
		level := activity.Warn
		if fault.State == activity.Failed {
			level = activity.Error
		}
		r.log(level, fault.Error, 0)
	}
	return err
}

func (r *recorder) turnedOff(reason error) {
	r.release()
	r.log(activity.Info, "stopped: "+reason.Error(), 0)
}

func (r *recorder) output(line string) { r.log(activity.Info, line, 0) }
func (r *recorder) warn(text string)   { r.log(activity.Warn, text, 0) }

func (r *recorder) waiting(a policy.Approval) {
	r.warn(fmt.Sprintf("%s is waiting for you (%s)", a.Tool, a.ID))
}

func (r *recorder) heard(tool string, answer policy.Answer) {
	r.log(activity.Info, fmt.Sprintf("%s was answered: %s", tool, answer), 0)
}

func (r *recorder) refused(tool string, reason error) {
	r.warn(fmt.Sprintf("%s did not run: %v", tool, reason))
}

// called logs a call that reached the server. A mishap is what became of it, if not a result.
func (r *recorder) called(tool, allowedBy, mishap string, took time.Duration) {
	level, text := activity.OK, tool+" allowed by "+allowedBy
	if mishap != "" {
		level, text = activity.Warn, text+", and "+mishap
	}
	r.log(level, text, took)
}
