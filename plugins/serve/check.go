package serve

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/launch"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/share"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/words"
)

const (
	checkTimeoutVariable = "PLUGRACK_CHECK_TIMEOUT"
	defaultCheckTimeout  = 30 * time.Second
)

// Check loads the named plugins, or all. It reads each package again, and
// starts, lists and stops its servers side by side. Each state is published as it is reached.
// A part that fails is no error: its report says why. A server that is off, or that an agent is
// running, is not started.
func (s *Service) Check(ctx context.Context, names ...string) error {
	stamp := s.store.StateStamp()
	state, err := s.store.Read()
	if err != nil {
		return err
	}
	records, err := state.PluginsNamed(names...)
	if err != nil {
		return err
	}
	timeout, err := checkTimeout()
	if err != nil {
		return err
	}
	c := checker{
		Service: s, stamp: stamp, state: state, shared: new(sync.Map), timeout: timeout,
		slots: semaphore.NewWeighted(parallel.Limit), here: sync.OnceValue(s.agents),
	}
	errs := parallel.Map(records, func(p *store.Plugin) error { return c.checkPlugin(ctx, p) })
	return cmp.Or(ctx.Err(), errors.Join(errs...))
}

func checkTimeout() (time.Duration, error) {
	text := os.Getenv(checkTimeoutVariable)
	if text == "" {
		return 0, nil
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return 0, fault.Invalid.Errorf("%s is %q; give a time such as 90s or 2m", checkTimeoutVariable, text)
	}
	return timeout, nil
}

// A checker is one run of Check.
type checker struct {
	*Service
	slots   *semaphore.Weighted // for the servers of all plugins together
	timeout time.Duration       // 0 unless the user has set it
	state   *store.State        // as the run began
	stamp   store.Stamp         // of that state
	shared  *sync.Map           // from the first member's share.Name to the one check of a shared server
	here    func() []string     // the agents
}

// clients returns the formats of the agents that would run p's servers.
func (c checker) clients(p *store.Plugin) []manifest.Format {
	var formats []manifest.Format
	for _, name := range c.here() {
		if len(p.Agents) == 0 || slices.Contains(p.Agents, name) {
			formats = append(formats, hostOf(name).Format)
		}
	}
	return formats
}

// current returns p's record as it is now. Reading the whole state for each of many plugins would cost more than their checks.
func (c checker) current(p *store.Plugin) (*store.Plugin, error) {
	if c.stamp.Fresh() {
		return p, nil
	}
	return c.store.Plugin(p.Name)
}

func (c checker) checkPlugin(ctx context.Context, p *store.Plugin) error {
	// One check at a time: two copies of a server may fight over a port or a database.
	unlock, err := safefile.LockContext(ctx, filepath.Join(c.store.PrivatePath(p), "check.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	p, err = c.current(p)
	if errors.Is(err, fault.Unknown) {
		return nil // removed during the wait
	}
	if err != nil {
		return err
	}

	start := time.Now()
	loaded := c.contents.Reload(p)
	if p.Disabled {
		return nil
	}
	c.logPackage(p, loaded, time.Since(start))
	states, err := c.board.Running()
	if err != nil {
		return err
	}
	errs := make([]error, len(loaded.Servers))
	var checks sync.WaitGroup
	for i, server := range loaded.Servers {
		running := slices.ContainsFunc(states.Live(contents.ServerRef(p, server.Name)), func(s activity.ServerState) bool { return !s.State.NeedsUser() })
		if !running && p.ServerOn(server.Name) {
			checks.Go(func() { errs[i] = c.checkOnce(ctx, share.Member{Plugin: p, Server: server}) })
		}
	}
	checks.Wait()
	return errors.Join(errs...)
}

func (c checker) logPackage(p *store.Plugin, contents *manifest.Plugin, took time.Duration) {
	if contents.Refusal != "" {
		c.board.Record(activity.Event{Level: activity.Error, Plugin: p.Name, Text: contents.Refusal})
	}
	for _, d := range contents.Diagnostics {
		if d.Severity == manifest.SeverityError {
			c.board.Record(activity.Event{Level: activity.Error, Plugin: p.Name, Text: d.String()})
		}
	}
	on := slices.DeleteFunc(slices.Clone(contents.Skills), func(s manifest.Skill) bool { return !p.SkillOn(s.Name) })
	if len(on) > 0 {
		c.board.Record(activity.Event{Level: activity.OK, Plugin: p.Name, Text: words.Count(len(on), "skill") + " ready", Took: took})
	}
}

// checkOnce checks a server for all the plugins that share it. The others wait for that check.
func (c checker) checkOnce(ctx context.Context, m share.Member) error {
	members := c.shares.With(c.state, m)
	first := slices.MinFunc(members, func(a, b share.Member) int { return cmp.Compare(a.Plugin.Name, b.Plugin.Name) })
	check, _ := c.shared.LoadOrStore(first.Name(), sync.OnceValue(func() error { return c.checkServer(ctx, members) }))
	return check.(func() error)()
}

// checkServer fails only if it was cancelled or the outcome cannot be published.
func (c checker) checkServer(ctx context.Context, members []share.Member) error {
	p := members[0].Plugin
	server := members[0].Server
	refs := share.Refs(members)
	holder, err := c.board.Hold(activity.ServerState{State: activity.Loading, By: activity.ByCheck}.About(refs...))
	if err != nil {
		return err
	}
	defer func() { _ = holder.Release() }() // a reader clears away what is left
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.slots.Release(1)

	start := time.Now()
	result, err := c.load(ctx, p, server, refs[1:])
	if now, readErr := c.current(p); ctx.Err() != nil || readErr != nil || now.Current.Folder != p.Current.Folder {
		return ctx.Err() // there is no outcome, or it is that of a version that has gone
	}
	tools := slices.DeleteFunc(result.Tools, func(tool json.RawMessage) bool { return !server.AllowsTool(policy.ParseTool(tool).Name) })
	state := activity.ServerState{State: activity.Ready, Tools: len(tools)}
	if err != nil {
		state = launch.Failure(p.Name, server.Name, err)
		state.Stderr = result.Stderr
	} else if err := c.keepTools(p, tools, result.Instructions, refs); err != nil {
		return err
	}
	state = state.About(refs...)
	state.By = activity.ByCheck
	c.board.Record(outcomeEvent(state, time.Since(start)))
	return holder.Set(state)
}

func (c checker) keepTools(p *store.Plugin, tools []json.RawMessage, instructions string, refs []activity.Ref) error {
	offered := tools
	if large := c.launcher.StandIns(p); large != nil {
		offered = large.StandIns()
	}
	return errors.Join(c.board.PutTools(tools, refs...), c.board.PutToolSize(activity.MeasureTools(offered, len(instructions)), refs...))
}

func (c checker) load(ctx context.Context, p *store.Plugin, server manifest.Server, also []activity.Ref) (mcpclient.Result, error) {
	// Not the current folder: npx or python would run what they find in it.
	spec, err := c.launcher.SpecIn(launch.Place{Project: c.store.DataOf(p), Clients: c.clients(p)}, p, server)
	if err != nil {
		return mcpclient.Result{}, err
	}
	spec.Log = func(line string) {
		c.board.Record(activity.Event{Plugin: p.Name, Server: server.Name, Also: also, Text: line})
	}
	verb := "connecting to "
	if server.Transport == manifest.TransportStdio {
		verb = "starting "
	}
	target := cmp.Or(server.Target(), "$"+server.URLVariable())
	if server.BuiltIn() {
		target = redact.URL(spec.URL) // the user may have set another
	}
	spec.Log(verb + target)
	timeout := cmp.Or(c.timeout, server.StartupTimeout, defaultCheckTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		fmt.Errorf("gave no answer in %v; try again, or raise %s", timeout, checkTimeoutVariable))
	defer cancel()
	return launch.Check(ctx, spec)
}

// outcomeEvent is the line of the log for a load that has ended in state.
func outcomeEvent(state activity.ServerState, took time.Duration) activity.Event {
	event := activity.Event{Level: activity.Warn, Plugin: state.Plugin, Server: state.Server, Also: state.Also, Text: state.Error, Took: took}
	switch state.State {
	case activity.Ready:
		event.Level = activity.OK
		event.Text = "connected, " + words.Count(state.Tools, "tool")
	case activity.Failed:
		event.Level = activity.Error
	default:
	}
	return event
}
