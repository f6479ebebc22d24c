package install

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
)

// A request is what the user asked to install.
type request struct {
	target  string
	options Options
}

// SkillChoices lists the skills that could be installed in place of the whole plan. It is empty
// unless the plan installs one whole plugin, with its dependencies, and there is something to leave out.
func (p *Plan) SkillChoices() []report.Skill {
	c := p.requested()
	if c == nil || c.Action != ActionInstall || c.version.Source.Skills != "" ||
		len(c.Report.Skills)+len(c.Report.MCPServers)+len(c.Report.OtherParts) < 2 {
		return nil
	}
	return c.Report.Skills
}

// requested returns the one change that the user asked for by a target, or nil.
func (p *Plan) requested() *Change {
	asked := slices.DeleteFunc(slices.Clone(p.Changes), func(c *Change) bool { return c.RequiredBy != "" })
	if len(asked) != 1 || asked[0].request.target == "" {
		return nil
	}
	return asked[0]
}

// PlanSkills plans to install only these of a plan's SkillChoices, in its project if it has one. That plan may be closed.
func (s *Service) PlanSkills(ctx context.Context, whole *Plan, skills []report.Skill) (*Plan, error) {
	c := whole.requested()
	if c == nil || len(skills) == 0 {
		return nil, fault.Invalid.Errorf("no skill is chosen")
	}
	o := c.request.options
	o.As = c.Name
	for _, skill := range skills {
		o.Skills = append(o.Skills, skill.Path)
	}
	if whole.Project != "" {
		s = whole.service
	}
	return s.PlanInstall(ctx, []string{c.request.target}, o)
}

// withSkills joins the skills that o names to those installed from the same place, which stay one plugin.
// If o names none, that plugin becomes whole. It also reports whether the place is where the plugin is pinned.
func (pl *planner) withSkills(at offer.Place, o Options) (joined offer.Place, atPin bool) {
	p := pl.skillsFrom(at)
	if p != nil {
		at.Name = p.Name
	}
	switch {
	case len(o.Skills) == 0:
		return at, false
	case p == nil:
		at.Name = cmp.Or(at.Name, pl.nameForSkills(at))
		return at.WithSkills("", o.Skills...), false
	case p.Pinned && o.Ref == "":
		return offer.PlaceOf(p).WithSkills(p.Current.Source.Skills, o.Skills...), true
	case at.Listing.Marketplace == "":
		at.Source.Ref = cmp.Or(at.Source.Ref, p.Current.Source.Ref)
	}
	return at.WithSkills(p.Current.Source.Skills, o.Skills...), false
}

// skillsFrom returns the plugin that has some of the skills at a place, or nil.
func (pl *planner) skillsFrom(at offer.Place) *store.Plugin {
	for _, p := range pl.state.Installed() {
		if p.Current.Source.Skills != "" && p.Origin == at.Source.Origin() && (at.Name == "" || at.Name == p.Name) {
			return p
		}
	}
	return nil
}

// nameForSkills adds the owner to a repository's name that is taken, since so many are called "skills".
func (pl *planner) nameForSkills(at offer.Place) string {
	name := manifest.MakeName(at.Source.BaseName())
	if pl.state.PluginLike(name) == nil {
		return name
	}
	return manifest.MakeName(path.Base(path.Dir(at.Source.Origin())) + " " + name)
}

// besideWhole keeps some skills from doubling, or replacing, a whole plugin from the same place. It is nil if they do neither.
func (pl *planner) besideWhole(c *offer.Candidate) *step {
	if c.Source.Skills == "" {
		return nil
	}
	for _, p := range pl.state.Installed() {
		if p.Current.Source.Skills != "" || !c.Succeeds(p) && p.Origin != c.Source.Origin() {
			continue
		}
		lacks := func(wanted manifest.Skill) bool {
			return !slices.ContainsFunc(pl.contents.Of(p).Skills, func(has manifest.Skill) bool { return has.Name == wanted.Name })
		}
		switch {
		case len(c.Contents.Skills) > 0 && !slices.ContainsFunc(c.Contents.Skills, lacks):
			return new(skipped(p.Name, SkipCurrent, "already installed whole, with each skill that you named"))
		case p.Name == c.Name:
			return new(failed(c.Name, nameTaken(p, store.Listing{})))
		}
	}
	return nil
}
