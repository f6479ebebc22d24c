package install

import (
	"context"

	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// An Adoption is a plugin that an agent already runs, read from its source.
type Adoption struct {
	Candidate *offer.Candidate // the plan closes it
	Switches  func(*store.Switches)
	Warnings  []string
}

// PlanAdoptions plans to add these marketplaces and plugins, and nothing that those depend on: the agent has that.
// An installed plugin of the same name is replaced, so the caller must have seen that it is the same one.
func (s *Service) PlanAdoptions(ctx context.Context, readings []catalog.Reading, adoptions []Adoption) (*Plan, error) {
	pl, err := s.planner()
	if err != nil {
		return nil, err
	}
	plan := pl.newPlan()
	plan.readings = readings
	for _, reading := range readings {
		plan.Marketplaces = append(plan.Marketplaces, reading.Marketplace())
	}
	for _, a := range adoptions {
		change := pl.change(pl.state.Plugins[a.Candidate.Name], a.Candidate)
		change.switches = a.Switches
		change.Warnings = append(change.Warnings, a.Warnings...)
		plan.add(step{change: change})
	}
	return pl.finish(ctx, plan)
}
