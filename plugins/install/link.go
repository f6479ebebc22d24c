package install

import (
	"context"
	"errors"
	"slices"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// checkLinkable says why the plugin at a place cannot follow its edits, if it cannot.
func (pl *planner) checkLinkable(at offer.Place) error {
	switch {
	case pl.state.Project != nil:
		return fault.Invalid.Errorf("a project's set holds fixed versions; link it in your own set")
	case !at.Source.IsFolder() || at.Listing.Marketplace != "":
		return fault.Invalid.Errorf("only a folder of yours can be linked; clone it, and name it as ./folder")
	}
	return nil
}

// link makes a change start or end the following of its folder.
func (c *Change) link(linked bool) {
	c.Linked = linked
	switch {
	case linked:
		c.warn("each edit in %s will reach the agents with no further review, new servers and hooks too", c.version.Source)
	case c.before != nil && c.before.Linked:
		c.warn("it stops following the edits in its folder")
	}
}

// FollowLinks updates each linked plugin whose folder has changed, and reports whether there was one. The user
// consented when linking it. That covers no other plugin, so a new dependency is not installed.
// A plugin whose edit does not load stays as it is, and its report says why.
func (s *Service) FollowLinks(ctx context.Context) (updated bool, err error) {
	pl, err := s.planner()
	if err != nil {
		return false, err
	}
	records := slices.DeleteFunc(pl.state.Installed(), func(p *store.Plugin) bool { return p.FollowedFolder() == "" })
	plan := pl.newPlan()
	defer plan.Close()
	var settled []*store.Plugin
	var steps []step
	for _, p := range records {
		planned := pl.followEdit(ctx, p)
		plan.add(planned)
		if planned.change == nil {
			settled = append(settled, p)
			steps = append(steps, planned)
		}
	}
	if err := errors.Join(ctx.Err(), s.recordChecks(settled, steps)); err != nil {
		return false, err
	}
	outcome, err := plan.Apply(ctx, ApplyOptions{})
	return len(outcome.Done) > 0, err
}

// followEdit plans the update of a linked plugin, unless it would lose a part to a new error, as a file half written does.
func (pl *planner) followEdit(ctx context.Context, p *store.Plugin) step {
	planned := updatePlanner{planner: pl}.update(ctx, p)
	if planned.change == nil {
		return planned
	}
	for _, d := range planned.change.contents.Diagnostics {
		known := func(old manifest.Diagnostic) bool {
			return old.Severity == d.Severity && old.Code == d.Code && old.Path == d.Path
		}
		if d.Severity == manifest.SeverityError && !slices.ContainsFunc(pl.contents.Of(p).Diagnostics, known) {
			planned.change.close()
			return failed(p.Name, fault.Invalid.Errorf("its last edit does not load: %s", d))
		}
	}
	return planned
}
