package install

import (
	"cmp"
	"context"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Options refine an install. All are optional.
type Options struct {
	Ref     string // a branch, tag or commit; a marketplace's entry is then pinned there
	Path    string // the plugin's folder inside a source
	As      string // the name to install under
	Catalog string // whose folder to take, where a marketplace's catalogs disagree
	// Skills are the only ones to take, by name or folder, beside any that were taken from there before.
	Skills []string
	// Link applies each later edit in the folder, with no review.
	Link bool
}

// PlanInstall fetches the targets side by side, with the plugins they depend
// on. One that fails is among the plan's Skipped, and does not stop the rest.
func (s *Service) PlanInstall(ctx context.Context, targets []string, o Options) (*Plan, error) {
	if o.As != "" {
		if len(targets) > 1 {
			return nil, fault.Invalid.Errorf("one name cannot stand for several plugins").With(fault.DropOption, "as")
		}
		if err := manifest.ValidName(o.As); err != nil {
			return nil, err
		}
	}
	pl, steps, err := s.installSteps(ctx, targets, o)
	if err != nil {
		return nil, err
	}
	plan := pl.newPlan()
	for _, planned := range steps {
		plan.addUnique(planned)
	}
	pl.addDependencies(ctx, plan)
	return pl.finish(ctx, plan)
}

func (pl *planner) installTarget(ctx context.Context, target string, o Options) step {
	at, err := pl.offers.Locate(pl.state, offer.Target{Text: target, Ref: o.Ref, Path: o.Path, Catalog: o.Catalog})
	if err != nil {
		return failed(target, err)
	}
	if err := pl.checkLinkable(at); o.Link && err != nil {
		return failed(target, err)
	}
	at.Name = cmp.Or(o.As, at.Name)
	at, atPin := pl.withSkills(at, o)
	c, err := pl.offers.Read(ctx, at, offer.ReadOptions{Have: at.InstalledIn(pl.state)})
	if err != nil {
		return failed(target, err)
	}
	if s := pl.besideWhole(c); s != nil {
		c.Close()
		return *s
	}
	installed := pl.state.PluginLike(c.Name)
	relinks := installed != nil && installed.Linked != o.Link && !installed.Pinned
	s := pl.installOrReplace(c, o.Ref != "" || atPin || relinks)
	if s.change != nil {
		s.change.request = request{target, o}
		s.change.link(o.Link)
	}
	switch {
	case s.change == nil || o.Ref == "":
	case at.Listing.Marketplace != "": // the next update would undo the ref, by following the catalog
		s.change.pin(o.Ref, pl.catalogRef(at.Listing))
	case s.change.before != nil && s.change.before.Pinned:
		s.change.pin(o.Ref, o.Ref)
	}
	return s
}

func (pl *planner) installOrReplace(c *offer.Candidate, despitePin bool) step {
	var s step
	switch p := pl.state.PluginLike(c.Name); {
	case p == nil || c.Contents.Refusal != "":
		return pl.move(nil, c)
	case !c.Succeeds(p):
		s = failed(c.Name, nameTaken(p, c.Listing))
	case c.Digest == p.Current.Digest && !despitePin && !c.Redirects(p) && len(pl.newValues(p, c)) == 0:
		s = skipped(p.Name, SkipCurrent, "already installed")
	case p.Pinned && !despitePin:
		s = pinnedSkip(p)
	default:
		return pl.move(p, c)
	}
	c.Close()
	return s
}

func nameTaken(p *store.Plugin, by store.Listing) error {
	err := fault.NameTaken.Errorf("its name is taken by %s from %s", p.Name, p.Current.Source)
	if p.Follows(by) {
		return err.With(fault.UpdateOrRename, p.Name)
	}
	return err.With(fault.RenamePlugin)
}

// catalogRef is the ref that an entry follows by itself.
func (pl *planner) catalogRef(listing store.Listing) string {
	at, _ := pl.offers.Locate(pl.state, offer.Target{Text: listing.Entry + "@" + listing.Marketplace, Catalog: listing.Catalog})
	return at.Source.Ref
}
