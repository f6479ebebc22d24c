package plugins

import (
	"cmp"
	"context"
	"fmt"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// PlanPin plans to hold a plugin at ref or, with none, at its present version.
// Only a change whose Action is not ActionSettings needs the user's consent.
func (m *Manager) PlanPin(ctx context.Context, name, ref string) (*Plan, error) {
	pl, p, err := m.plannerFor(name)
	if err != nil {
		return nil, err
	}
	s := step{change: pl.keepFiles(p)}
	if ref != "" {
		at := placeOf(p, p.Current)
		at.commit = ""
		if at.source, err = refine(at.source, ref, ""); err != nil {
			return nil, err
		}
		c, err := m.read(ctx, at, readOptions{have: &p.Current})
		if err != nil {
			return nil, err
		}
		if s = pl.move(p, c); s.change == nil {
			return nil, s.skip.Err
		}
	}
	s.change.pin(cmp.Or(ref, p.PinnedRef), p.Current.Source.Ref)
	plan := newPlan()
	plan.add(s)
	return plan, nil
}

// pin holds the plugin at the version that the change brings. Once unpinned, it follows tracked.
func (c *Change) pin(ref, tracked string) {
	c.version.Source.Ref = tracked
	c.Report.Pinned = true
	c.switches = func(s *store.Switches) { s.Pinned, s.PinnedRef = true, ref }
}

// Unpin lets a plugin be updated again.
func (m *Manager) Unpin(name string) error {
	err := m.updatePlugin(name, func(p *store.Plugin) error {
		name, p.Pinned, p.PinnedRef = p.Name, false, ""
		return nil
	})
	if err == nil {
		m.board.Record(activity.Event{Plugin: name, Text: "unpinned"})
	}
	return err
}

// PlanRollback plans the return to the previous version, with no network.
// Rolling back again returns to the present one.
func (m *Manager) PlanRollback(name string) (*Plan, error) {
	pl, p, err := m.plannerFor(name)
	if err != nil {
		return nil, err
	}
	if p.Previous == nil {
		return nil, fmt.Errorf("%s has no earlier version here; plugrack pin %[1]s REF goes to any ref", p.Name)
	}
	previous := *p.Previous
	contents, err := m.loadVersion(p.Name, previous, false)
	if err != nil {
		return nil, fmt.Errorf("the files of %s %s are gone; plugrack pin %[1]s REF fetches any ref", p.Name, revisionOf(previous))
	}
	sums, err := m.store.Present(previous)
	if err != nil {
		return nil, err
	}
	earlier := *p
	earlier.Current, earlier.Previous = previous, &p.Current
	change := pl.keepFiles(p)
	change.Action, change.version, change.To = ActionRollback, previous, revisionOf(previous)
	change.Report = pl.reports.installed(&earlier, contents)
	change.switches = func(s *store.Switches) { s.PinnedRef = "" }
	pl.compare(change, p, contents, sums)
	pl.noteEdits(change)
	plan := newPlan()
	plan.add(step{change: change})
	return plan, nil
}

func (m *Manager) plannerFor(name string) (*planner, *store.Plugin, error) {
	pl, err := m.planner()
	if err != nil {
		return nil, nil, err
	}
	p, err := findPlugin(pl.state, name)
	return pl, p, err
}

// keepFiles starts a change that leaves p at its version.
func (pl *planner) keepFiles(p *store.Plugin) *Change {
	current := revisionOf(p.Current)
	return &Change{
		Action: ActionSettings, Name: p.Name, From: &current, To: current,
		Report: pl.reports.installed(p, pl.contents(p)), Differences: []Difference{}, Warnings: []string{},
		manager: pl.Manager, before: p, version: p.Current, listing: p.Listing,
	}
}
