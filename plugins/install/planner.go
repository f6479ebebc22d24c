package install

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/report"
)

// A planner makes the steps of one plan, against one reading of the state.
type planner struct {
	service  *Service
	store    *store.Store
	contents *contents.Cache
	vault    *values.Vault
	offers   *offer.Finder
	policy   *policy.Service
	state    *store.State
	stored   func() store.Stored
	reports  *report.Builder

	dependants func() []*store.Plugin // findDependants, once
}

func (s *Service) planner() (*planner, error) {
	state, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	reports, err := s.reports.Builder()
	pl := &planner{service: s, store: s.store, contents: s.contents, vault: s.vault, offers: s.offers, policy: s.policy, state: state, reports: reports}
	pl.stored = sync.OnceValue(func() store.Stored { return s.store.Stored(state) })
	pl.dependants = sync.OnceValue(pl.findDependants)
	return pl, err
}

func (s *Service) plannerFor(name string) (*planner, *store.Plugin, error) {
	pl, err := s.planner()
	if err != nil {
		return nil, nil, err
	}
	p, err := pl.state.Plugin(name)
	return pl, p, err
}

// finish gives each change its report, and returns the plan unless the planning was cancelled.
func (pl *planner) finish(ctx context.Context, plan *Plan) (*Plan, error) {
	if err := ctx.Err(); err != nil {
		plan.Close()
		return nil, err
	}
	if pl.state.Project != nil {
		pl.fitProject(plan)
	}
	pl.reports.Expect(plan.members(pl.state.Project)...)
	for _, c := range plan.Changes {
		c.Report = pl.report(c)
		c.warnOfLacks()
		c.warnOfLosses()
		pl.noteValues(c)
	}
	return plan, nil
}

// finishOne is finish for a plan of one step, whose failure is the plan's.
func (pl *planner) finishOne(ctx context.Context, s step) (*Plan, error) {
	if s.skip.Err != nil {
		return nil, s.skip.Err
	}
	plan := pl.newPlan()
	plan.add(s)
	return pl.finish(ctx, plan)
}

func (pl *planner) report(c *Change) report.Report {
	switch {
	case c.candidate == nil:
		next := *c.before
		next.Switches = c.nextSwitches()
		next.Switch(c.version)
		return pl.reports.Installed(&next, c.contents)
	case c.switches != nil:
		return pl.reports.Offered(c.candidate, new(c.nextSwitches()))
	}
	return pl.reports.Offered(c.candidate, nil)
}

// move plans going from before, which is nil for an install, to c, unless c cannot be used here.
func (pl *planner) move(before *store.Plugin, c *offer.Candidate) step {
	err := pl.reports.CheckInstallable(c)
	// A plugin of other parts alone may have been installed for an agent that is not connected now.
	if err == nil || before != nil && c.Contents.Refusal == "" && len(c.Contents.Parts) > 0 {
		return step{change: pl.change(before, c)}
	}
	c.Close()
	if before == nil {
		return failed(c.Name, fmt.Errorf("cannot be installed: %w", err))
	}
	return failed(before.Name, fmt.Errorf("%s stays, because the new version cannot be installed: %w", report.RevisionOf(before.Current), err))
}

// change describes going from before, which is nil for an install, to c.
func (pl *planner) change(before *store.Plugin, c *offer.Candidate) *Change {
	change := &Change{
		Action: ActionInstall, Name: c.Name, To: report.RevisionOf(c.Version()), Warnings: []string{},
		store: pl.store, candidate: c, contents: c.Contents, version: c.Version(), listing: c.Listing,
	}
	if before == nil || c.Digest != before.Current.Digest {
		pl.reuse(change)
	}
	if before == nil {
		change.Differences = differences(&manifest.Plugin{}, c.Contents, nil)
		change.Warnings = append(change.Warnings, hostWarnings(nil, c.Contents, c.Source)...)
		pl.noteData(change)
		return change
	}
	change.Linked = before.Linked && c.Source.Origin() == before.Origin && c.Listing.Marketplace == ""
	pl.compare(change, before, c.Sums)
	if c.Digest == before.Current.Digest {
		change.Action = ActionSettings
		change.version.Folder = before.Current.Folder
		change.version.Installed = before.Current.Installed
		return change
	}
	change.Action = ActionUpdate
	pl.noteEdits(change)
	return change
}

// reuse spares the change a copy of files that some set has already.
func (pl *planner) reuse(change *Change) {
	var stored store.Version
	stored, change.release = pl.store.Reuse(pl.stored(), change.Name, change.version.Digest, func(store.Version) bool { return true })
	change.version.Folder = stored.Folder
	change.version.Installed = stored.Installed
}

// keepFiles starts a change that leaves p at its version.
func (pl *planner) keepFiles(p *store.Plugin) *Change {
	current := report.RevisionOf(p.Current)
	return &Change{
		Action: ActionSettings, Name: p.Name, Linked: p.Linked, From: &current, To: current, Differences: []Difference{}, Warnings: []string{},
		store: pl.store, before: p, contents: pl.contents.Of(p), version: p.Current, listing: p.Listing,
	}
}

// compare fills in how change, whose files have these sums, differs from the installed version.
func (pl *planner) compare(change *Change, before *store.Plugin, sums store.Sums) {
	change.before = before
	change.From = new(report.RevisionOf(before.Current))
	if change.Name != before.Name {
		change.OldName = before.Name
	}
	old := pl.contents.Of(before)
	change.oldContents = old
	from := change.version.Source
	published, _ := pl.store.Published(before.Current) // without them, every file counts as changed
	change.Differences = differences(old, change.contents, published.Differences(sums))
	change.Warnings = append(change.Warnings, hostWarnings(old, change.contents, from)...)
	if before.Marketplace != "" && change.listing.Marketplace != before.Marketplace {
		change.warn("it stops following the marketplace %s; its updates will come from %s",
			before.Marketplace, cmp.Or(change.listing.Marketplace, from.String()))
	}
	if before.MovesTo(from) && before.Project != nil {
		change.warn("its source moves from %s to %s, and starts with no data or secrets", before.Current.Source.Repository(), from.Repository())
	} else if before.MovesTo(from) {
		change.warn("its source moves from %s to %s, which gets the plugin's data, secrets and approvals",
			before.Current.Source.Repository(), from.Repository())
	}
}

// noteData says whose data a new plugin would get, or could.
func (pl *planner) noteData(change *Change) {
	origin := change.version.Source.Origin()
	if pl.state.Project != nil {
		pl.noteSharedData(change, origin)
		return
	}
	kept := pl.state.Kept(change.Name, origin)
	if kept != nil && kept.Origin != origin && pl.store.HasData(kept) {
		change.KeptDataFrom = kept.Origin
	}
	if (kept == nil || kept.Origin != origin) && pl.store.HasStrayData(pl.state, change.Name) {
		change.warn("it gets the files that already lie in %s; move them away if they are another plugin's", pl.store.DataPath(change.Name))
	}
}
