package plugins

import (
	"context"
	"errors"
	"fmt"

	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// InstallOptions refine an install. All are optional.
type InstallOptions struct {
	Ref     string // a branch, tag or commit; a marketplace's entry is then pinned there
	Path    string // the plugin's folder inside a source
	As      string // the name to install under
	Catalog string // whose folder to take, where a marketplace's catalogs disagree
}

// PlanInstall fetches the targets side by side, with the plugins they depend
// on. One that fails is among the plan's Skipped, and does not stop the rest.
func (m *Manager) PlanInstall(ctx context.Context, targets []string, o InstallOptions) (*Plan, error) {
	if o.As != "" {
		if len(targets) > 1 {
			return nil, errors.New("--as names one plugin; install the others apart")
		}
		if err := manifest.ValidName(o.As); err != nil {
			return nil, err
		}
	}
	pl, err := m.planner()
	if err != nil {
		return nil, err
	}
	plan := newPlan()
	for _, s := range planEach(ctx, m, targets, func(target string) step { return pl.installTarget(ctx, target, o) }) {
		plan.addUnique(s)
	}
	pl.addDependencies(ctx, plan)
	return finish(ctx, plan)
}

func (pl *planner) installTarget(ctx context.Context, target string, o InstallOptions) step {
	at, err := pl.locate(pl.state, target, o)
	if err != nil {
		return failed(target, err)
	}
	c, err := pl.read(ctx, at, readOptions{have: installedFrom(pl.state, at)})
	if err != nil {
		return failed(target, err)
	}
	s := pl.installOrReplace(c, o.Ref != "")
	switch {
	case s.change == nil || o.Ref == "":
	case at.listing.Marketplace != "": // the next update would undo the ref, by following the catalog
		s.change.pin(o.Ref, pl.catalogRef(at.listing))
	case s.change.before != nil && s.change.before.Pinned:
		s.change.pin(o.Ref, o.Ref)
	}
	return s
}

func (pl *planner) installOrReplace(c *candidate, despitePin bool) step {
	p := pl.state.PluginLike(c.name)
	switch {
	case p == nil || c.contents.Refusal != "":
		return pl.move(nil, c)
	case !c.succeeds(p):
		c.close()
		return failed(c.name, nameTaken(p, c.listing))
	case c.digest == p.Current.Digest && !despitePin && !c.redirects(p):
		c.close()
		return skipped(p.Name, SkipCurrent, "already installed")
	case p.Pinned && !despitePin:
		c.close()
		return pinnedSkip(p)
	}
	return pl.move(p, c)
}

func nameTaken(p *store.Plugin, by store.Listing) error {
	cure := "remove that"
	if p.Follows(by) {
		cure = "review the move with plugrack update " + p.Name
	}
	cause := fmt.Sprintf("its name is taken by %s from %s", p.Name, p.Current.Source)
	return Advice{cause, CureRename, cure + ", or give this one another name with --as"}
}

// catalogRef is the ref that an entry follows by itself.
func (pl *planner) catalogRef(listing store.Listing) string {
	at, _ := pl.locate(pl.state, listing.Entry+"@"+listing.Marketplace, InstallOptions{Catalog: listing.Catalog})
	return at.source.Ref
}
