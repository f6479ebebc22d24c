package install

import (
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
)

// Plan is what an install, update, pin, rollback or restore would do. Show it,
// then Apply it, or Close it.
type Plan struct {
	Changes []*Change `json:"changes"`
	// Marketplaces are those that a restore adds.
	Marketplaces []catalog.Marketplace `json:"marketplaces,omitempty"`
	// Skipped are the plugins that stay as they are, each with the reason.
	Skipped []Skip `json:"skipped"`
	// Project is the root of the repository whose set it changes, or "" for the user's.
	Project string `json:"project,omitempty"`
	// Others are what a project's sync changes beside its plugins' files: plugins that go, and the user's own that are turned off or on.
	Others []Difference `json:"others,omitempty"`

	service  *Service // of the set that it is for
	readings []catalog.Reading
	sync     *projectSync
}

func (pl *planner) newPlan() *Plan {
	return &Plan{Changes: []*Change{}, Skipped: []Skip{}, service: pl.service}
}

// Empty reports whether there is nothing to apply.
func (p *Plan) Empty() bool { return len(p.Changes)+len(p.Marketplaces)+len(p.Others) == 0 }

// Exact reports whether the plan must be applied as it is, with no plugin left off.
func (p *Plan) Exact() bool { return p.sync != nil }

// Err joins the errors of the plugins that could not be planned.
func (p *Plan) Err() error { return Failures(p.Skipped) }

// Close lets go of the plan's files. Apply does so itself.
func (p *Plan) Close() {
	for _, c := range p.Changes {
		c.close()
	}
}

// A step is the planning of one plugin: a change, or else why there is none.
type step struct {
	change *Change
	skip   Skip
}

func (p *Plan) add(steps ...step) {
	for _, s := range steps {
		if s.change != nil {
			p.Changes = append(p.Changes, s.change)
		} else {
			p.Skipped = append(p.Skipped, s.skip)
		}
	}
}

// addUnique adds s unless the plan already gives its name to a plugin.
func (p *Plan) addUnique(s step) {
	if s.change == nil || p.find(s.change.Name) == nil {
		p.add(s)
		return
	}
	s.change.close()
	this := s.change.version
	other := p.find(s.change.Name)
	if other.version.Source != this.Source || other.version.Digest != this.Digest {
		err := fault.NameTaken.Errorf("%s has the same name as %s", this.Source, other.version.Source)
		p.add(failed(other.Name, err.With(fault.InstallApart)))
	}
}

func (p *Plan) find(name string) *Change {
	if i := slices.IndexFunc(p.Changes, func(c *Change) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return p.Changes[i]
	}
	return nil
}
