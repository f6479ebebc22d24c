package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// A planner makes the steps of one plan, against one reading of the state.
type planner struct {
	*Manager
	state   *store.State
	reports *reporter
}

func (m *Manager) planner() (*planner, error) {
	state, err := m.store.Read()
	if err != nil {
		return nil, err
	}
	reports, err := m.reporter()
	return &planner{m, state, reports}, err
}

// finish returns plan unless the planning was cancelled.
func finish(ctx context.Context, plan *Plan) (*Plan, error) {
	if err := ctx.Err(); err != nil {
		plan.Close()
		return nil, err
	}
	return plan, nil
}

// move plans going from before, which is nil for an install, to c, unless c cannot be used here.
func (pl *planner) move(before *store.Plugin, c *candidate) step {
	change := pl.change(before, c)
	report := change.Report
	// A plugin of other parts alone may have been installed for an agent that is not connected now.
	if report.Installable || before != nil && c.contents.Refusal == "" && len(report.OtherParts) > 0 {
		return step{change: change}
	}
	c.close()
	if before == nil {
		return failed(c.name, errors.New("cannot be installed: "+report.Reason))
	}
	return failed(before.Name, fmt.Errorf("%s stays, because the new version cannot be installed: %s", change.From, report.Reason))
}

// change describes going from before, which is nil for an install, to c.
func (pl *planner) change(before *store.Plugin, c *candidate) *Change {
	change := &Change{
		Action: ActionInstall, Name: c.name, Report: pl.reports.offered(c), Warnings: []string{},
		manager: pl.Manager, candidate: c, version: c.version(), listing: c.listing,
	}
	change.To = revisionOf(change.version)
	if before == nil {
		change.Differences = differences(&manifest.Plugin{}, c.contents, nil)
		change.Warnings = append(change.Warnings, apiWarnings(nil, c.contents.OpenAI, c.source)...)
		pl.noteData(change)
		return change
	}
	change.Action = ActionUpdate
	pl.compare(change, before, c.contents, c.sums)
	if c.digest == before.Current.Digest {
		change.Action, change.version.Folder = ActionSettings, before.Current.Folder
		change.version.Installed = before.Current.Installed
		return change
	}
	pl.noteEdits(change)
	return change
}

// compare fills in how change differs from the installed version.
func (pl *planner) compare(change *Change, before *store.Plugin, next *manifest.Plugin, sums store.Sums) {
	from := revisionOf(before.Current)
	change.before, change.From = before, &from
	if change.Name != before.Name {
		change.OldName = before.Name
	}
	published, _ := pl.store.Published(before.Current) // without them, every file counts as changed
	change.Differences = differences(pl.contents(before), next, published.Differences(sums))
	change.Warnings = append(change.Warnings, apiWarnings(pl.contents(before).OpenAI, next.OpenAI, change.version.Source)...)
	if before.Marketplace != "" && change.listing.Marketplace != before.Marketplace {
		change.Warnings = append(change.Warnings, fmt.Sprintf("it stops following the marketplace %s; its updates will come from %s",
			before.Marketplace, cmp.Or(change.listing.Marketplace, change.version.Source.String())))
	}
	if source := change.version.Source; moved(before, source) {
		change.Warnings = append(change.Warnings, fmt.Sprintf(
			"its source moves from %s to %s, which gets the plugin's data, secrets and approvals",
			before.Current.Source.Repository(), source.Repository()))
	}
}

func moved(p *store.Plugin, to store.Source) bool {
	return p.Current.Source.Repository() != to.Repository()
}

// noteData says whose data a new plugin would get, or could.
func (pl *planner) noteData(change *Change) {
	origin := change.version.Source.Origin()
	kept := pl.state.Kept(change.Name, origin)
	if kept != nil && kept.Origin != origin && pl.store.HasData(kept) {
		change.KeptDataFrom = kept.Origin
	}
	if (kept == nil || kept.Origin != origin) && pl.store.HasStrayData(pl.state, change.Name) {
		change.Warnings = append(change.Warnings, "it gets the files that already lie in "+pl.store.DataPath(change.Name)+"; move them away if they are another plugin's")
	}
}

func (pl *planner) noteEdits(change *Change) {
	edits, err := pl.store.Edits(change.before.Current)
	if err != nil {
		change.Warnings = append(change.Warnings, "the installed files could not be checked for edits: "+err.Error())
	}
	warn := func(text string, files []string) {
		if len(files) > 0 {
			change.Warnings = append(change.Warnings, text+": "+someOf(files))
		}
	}
	warn("this replaces files that were edited by hand, and keeps copies", edits.Changed)
	warn("this takes away files that were added to the package, and keeps copies", edits.Added)
	warn("this takes away files that were added to the package, and are too large to keep copies of", edits.Bulky)
}

// repair plans to put p's published files back.
func (pl *planner) repair(ctx context.Context, p *store.Plugin) (*Change, error) {
	c, err := pl.readExactly(ctx, placeOf(p, p.Current), p.Current.Digest, p.PinnedRef)
	if err != nil {
		return nil, err
	}
	change := pl.change(p, c)
	change.Action, change.version.Folder = ActionUpdate, ""
	pl.noteEdits(change)
	return change, nil
}
