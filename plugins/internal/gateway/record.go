package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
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

	instructions atomic.Int64 // their length, once the server has shaken hands
}

func newRecorder(config Config) *recorder {
	state := activity.ServerState{By: client{}.name(), Folder: config.Folder}
	return &recorder{board: config.Board, explain: config.Explain, state: state.About(config.Terms().Refs...)}
}

func (r *recorder) refs() []activity.Ref {
	r.mu.Lock()
	defer r.mu.Unlock()
	return append([]activity.Ref{r.state.Ref()}, r.state.Also...)
}

// setRefs follows the plugins that come to share the server, or cease to.
func (r *recorder) setRefs(refs []activity.Ref) {
	if slices.Equal(refs, r.refs()) {
		return
	}
	r.update(func(s *activity.ServerState) bool {
		*s = s.About(refs...)
		return true
	})
}

func (r *recorder) log(level activity.Level, text string, took time.Duration) {
	r.mu.Lock()
	s := r.state
	r.mu.Unlock()
	if s.By == (client{}).name() {
		s.By = ""
	}
	r.board.Record(activity.Event{Level: level, Plugin: s.Plugin, Server: s.Server, Also: s.Also, Agent: s.By, Text: text, Took: took})
}

// update publishes the state if change reports that it is new. A state that
// cannot be written must not stop the work it describes.
func (r *recorder) update(change func(*activity.ServerState) bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	changed := change(&r.state)
	if changed && r.holder != nil {
		_ = r.holder.Set(r.state)
	}
	return changed
}

// setOutcome gives s the state and the fault of outcome, and reports whether they are new.
func setOutcome(s *activity.ServerState, outcome activity.ServerState) bool {
	changed := s.State != outcome.State || s.Error != outcome.Error
	s.State = outcome.State
	s.Error = outcome.Error
	s.Stderr = outcome.Stderr
	s.Missing = outcome.Missing
	return changed
}

func (r *recorder) loading() {
	// The last known count stands until the agent lists the tools.
	tools, _ := r.board.Tools(r.refs()[0])
	r.update(func(s *activity.ServerState) bool {
		setOutcome(s, activity.ServerState{State: activity.Loading})
		s.Idle = false
		s.Tools = len(tools)
		r.started = time.Now()
		if r.holder != nil {
			return true
		}
		r.holder, _ = r.board.Hold(*s)
		return false
	})
}

// idle publishes that the agent has the server's tools, and that the server has not been started.
func (r *recorder) idle() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.holder == nil {
		r.state.State = activity.Ready
		r.state.Idle = true
		r.holder, _ = r.board.Hold(r.state)
	}
}

func (r *recorder) startsFor(method string) { r.log(activity.Info, "starting, for "+method, 0) }

func (r *recorder) listChanged(list string) {
	r.log(activity.Info, "its "+list+" differ from the last start's; the agent was told", 0)
}

func (r *recorder) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.holder != nil {
		_ = r.holder.Release() // the lock goes with the process in any case
		r.holder = nil
	}
}

func (r *recorder) setAgent(agent string) {
	r.update(func(s *activity.ServerState) bool {
		changed := s.By != agent
		s.By = agent
		return changed
	})
}

// answered notes that the server works, which clears an earlier fault.
func (r *recorder) answered() {
	r.update(func(s *activity.ServerState) bool { return setOutcome(s, activity.ServerState{State: activity.Ready}) })
}

func (r *recorder) isReady() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state.State == activity.Ready
}

func (r *recorder) ready() {
	r.answered()
	r.log(activity.OK, "connected", time.Since(r.started))
}

func (r *recorder) tools(tools []policy.Tool, terms Terms) {
	definitions := make([]json.RawMessage, len(tools))
	for i, tool := range tools {
		definitions[i] = tool.Definition()
	}
	_ = r.board.PutTools(definitions, r.refs()...) // a cache
	last, _ := r.board.ToolSize(r.refs()[0])
	instructions := cmp.Or(int(r.instructions.Load()), last.Instructions)
	_ = r.board.PutToolSize(activity.MeasureTools(terms.standInsFor(definitions, 0), instructions), r.refs()...)
	r.update(func(s *activity.ServerState) bool {
		changed := s.Tools != len(definitions)
		s.Tools = len(definitions)
		return changed
	})
}

// failed publishes a fault, once however many requests it ends, and returns it with its fix.
func (r *recorder) failed(err error) error {
	if isRefusal(err) {
		return err
	}
	fault, err := r.explain(err)
	changed := r.update(func(s *activity.ServerState) bool { return setOutcome(s, fault) })
	if changed {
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

func (r *recorder) userAnswered(tool string, answer policy.Answer) {
	r.log(activity.Info, fmt.Sprintf("%s was answered: %s", tool, answer), 0)
}

func (r *recorder) refused(tool string, reason error) {
	r.warn(fmt.Sprintf("%s did not run: %v", tool, reason))
}

// called logs a call that reached the server. A failure is what became of it, if not a result.
func (r *recorder) called(tool, allowedBy, failure string, took time.Duration) {
	text := tool + activity.AllowedBy + allowedBy
	if failure == "" {
		r.log(activity.OK, text, took)
		return
	}
	r.log(activity.Warn, text+", and "+failure, took)
}
