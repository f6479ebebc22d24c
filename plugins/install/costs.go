package install

import (
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/words"
)

// members returns the plugins that the plan changes, as they will be in the set of project, which is nil for the user's.
func (p *Plan) members(project *store.Project) []report.Member {
	members := make([]report.Member, len(p.Changes))
	for i, c := range p.Changes {
		next := &store.Plugin{Identity: store.Identity{Name: c.Name}, Listing: c.listing, Switches: c.nextSwitches(), Current: c.version, Project: project}
		members[i] = report.Member{Record: next, Contents: c.contents}
	}
	return members
}

func (c *Change) warnOfLosses() {
	for _, cost := range c.Report.Costs {
		c.Warnings = append(c.Warnings, cost.Losses(words.Some)...)
	}
}
