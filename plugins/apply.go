package plugins

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// ApplyOptions are the user's answers to a plan.
type ApplyOptions struct {
	// Disabled leaves the plugins that are installed anew turned off.
	Disabled bool
	// AllowTools leaves the plugins' tool calls to each agent's own prompt.
	AllowTools bool
	// AdoptData gives a new plugin the data and secrets that Change.KeptDataFrom names.
	AdoptData bool
}

// Outcome is what Apply did.
type Outcome struct {
	Done    []*Change `json:"done"`
	Failed  []Skip    `json:"failed"`
	Notices []Notice  `json:"notices"`
}

// Apply carries out a plan and closes it. Its plugins are written side by side
// and switch in one atomic step; one that fails stays as it was, is in the
// error, and does not stop the rest. No server is started.
func (m *Manager) Apply(ctx context.Context, plan *Plan, o ApplyOptions) (Outcome, error) {
	outcome := Outcome{Done: []*Change{}, Failed: []Skip{}, Notices: []Notice{}}
	if plan.Empty() {
		return outcome, nil
	}
	started := time.Now()
	m.store.Tidy() // the disk may need the room
	staged := sideBySide(plan.Changes, func(change *Change) *stagedChange { return m.stage(ctx, change) })
	err := ctx.Err()
	if err == nil {
		err = m.store.Update(func(state *store.State) error { return m.commit(state, plan, staged, o) })
	}
	plan.Close()
	m.store.Tidy() // of what was staged in vain
	if err != nil {
		return outcome, err
	}
	for _, s := range staged {
		m.conclude(s, o, &outcome, time.Since(started))
	}
	outcome.Notices = append(outcome.Notices, m.syncAgents(ctx)...)
	if slices.ContainsFunc(outcome.Done, func(c *Change) bool { return c.Action == ActionInstall }) {
		outcome.Notices = append(outcome.Notices, m.connectHint()...)
	}
	m.pruneCache()
	return outcome, failures(outcome.Failed)
}

func (m *Manager) commit(state *store.State, plan *Plan, staged []*stagedChange, o ApplyOptions) error {
	for _, read := range plan.marketplaces {
		if err := m.register(state, read); err != nil {
			return err
		}
	}
	for _, s := range staged {
		if s.err == nil {
			s.record, s.err = s.applyTo(state, o)
		}
	}
	return nil
}

var errRaced = errors.New("another plugrack changed it meanwhile; try again")

func (c *Change) applyTo(state *store.State, o ApplyOptions) (*store.Plugin, error) {
	var p *store.Plugin
	if c.before == nil {
		p = c.add(state, o.AdoptData)
	} else {
		p = c.replace(state)
	}
	if p == nil {
		return nil, errRaced
	}
	p.Listing, p.Check = c.listing, store.Check{}
	if c.switches != nil {
		c.switches(&p.Switches)
	}
	p.Disabled = p.Disabled || o.Disabled && c.before == nil
	return p, nil
}

// add returns the new plugin's record, or nil if another has taken its name.
func (c *Change) add(state *store.State, adoptData bool) *store.Plugin {
	if other := state.PluginLike(c.Name); other != nil {
		return c.ifDone(other)
	}
	p := &store.Plugin{Identity: store.Identity{Name: c.Name}, Current: c.version}
	state.Add(p, adoptData)
	return p
}

// replace returns the changed record, or nil if the plugin is no longer as the review showed it.
func (c *Change) replace(state *store.State) *store.Plugin {
	p, holder := state.Plugins[c.before.Name], state.PluginLike(c.Name)
	switch {
	case p == nil || p.Current.Folder != c.before.Current.Folder:
		return c.ifDone(holder)
	case p.Pinned && !c.before.Pinned && c.Action != ActionSettings, holder != nil && holder != p,
		c.Action == ActionRollback && (p.Previous == nil || p.Previous.Folder != c.version.Folder):
		return nil
	}
	state.Rename(p, c.Name)
	p.Switch(c.version)
	return p
}

// ifDone returns p if another process has made this very change to it, and else nil.
func (c *Change) ifDone(p *store.Plugin) *store.Plugin {
	if p != nil && p.Name == c.Name && p.Current.Source == c.version.Source && p.Current.Digest == c.version.Digest {
		return p
	}
	return nil
}

// conclude does what follows from one committed change, and logs it.
func (m *Manager) conclude(s *stagedChange, o ApplyOptions, outcome *Outcome, took time.Duration) {
	if s.err != nil {
		outcome.Failed = append(outcome.Failed, failed(s.Name, s.err).skip)
		m.board.Record(activity.Event{Level: activity.Error, Plugin: s.Name, Text: fmt.Sprintf("%s failed: %v", s.Action, s.err)})
		return
	}
	outcome.Done = append(outcome.Done, s.Change)
	s.Report.Installed, s.Report.Enabled, s.Report.Pinned = true, !s.record.Disabled, s.record.Pinned
	s.Report.Path, s.Report.DataPath = m.store.ActivePath(s.Name), m.store.DataPath(s.Name)
	if s.candidate != nil {
		s.candidate.tree.Release()
	}
	var errs []error
	if s.OldName != "" {
		errs = append(errs, m.board.Forget(s.OldName))
	}
	if s.Action != ActionSettings {
		errs = append(errs, m.board.Forget(s.Name))
	}
	if o.AllowTools {
		errs = append(errs, m.allowTools(s.record))
	}
	if err := errors.Join(errs...); err != nil {
		outcome.Notices = append(outcome.Notices, Notice{Text: s.Name + ": " + err.Error(), Warning: true})
	}
	if s.keptEdits != "" {
		outcome.Notices = append(outcome.Notices, Notice{Text: fmt.Sprintf("your edits to %s are in %s", s.Name, s.keptEdits)})
	}
	m.board.Record(activity.Event{Level: activity.OK, Plugin: s.Name, Text: s.Summary(), Took: took})
}

// Summary says what the change has done, once it is applied, without the plugin's name.
func (c *Change) Summary() string {
	to := c.To.String()
	switch {
	case c.Action == ActionInstall:
		return "installed " + to
	case c.Action == ActionRollback:
		return "rolled back to " + to
	case c.OldName != "":
		return fmt.Sprintf("renamed from %s, at %s", c.OldName, to)
	case c.Action == ActionUpdate && c.From.Digest == c.To.Digest:
		return "files put back as published"
	case c.Report.Pinned:
		return "pinned at " + to
	case c.Action == ActionSettings:
		return "settings changed, at " + to
	case c.From.String() == to:
		return "updated; its version is still " + to
	default:
		return fmt.Sprintf("updated from %s to %s", c.From, to)
	}
}
