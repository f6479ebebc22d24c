package migrate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/migrate/internal/native"
)

// Plan is what an import would do. Show it, then pass it to [Service.Apply], or Close it.
type Plan struct {
	// Install adds the marketplaces and plugins that plugrack lacks.
	Install *install.Plan `json:"install"`
	Moves   []*Move       `json:"moves"`
	Connect []string      `json:"connect"` // the agents that are not connected yet
	Offered []Item        `json:"offered"` // those that were not picked
	Left    []Left        `json:"left"`
	// Caveats say where the agents that it changes will lack the plugins.
	Caveats []string `json:"caveats"`

	agents []agent.Name // those that it changes
}

// Empty reports whether there is nothing to apply.
func (p *Plan) Empty() bool { return p.Install.Empty() && len(p.Moves)+len(p.Connect) == 0 }

// Err joins the errors of what could not be planned.
func (p *Plan) Err() error { return failures(p.Left) }

// Close lets go of the plan's files. Apply does so itself.
func (p *Plan) Close() { p.Install.Close() }

func failures(left []Left) error {
	var errs []error
	for _, l := range left {
		switch {
		case l.Kind == allSettings:
			errs = append(errs, fmt.Errorf("nothing is imported from %s: %w", l.Agent, l.err))
		case l.Failed:
			errs = append(errs, fmt.Errorf("the %s %s stays in %s: %w", l.Kind, l.Name, l.Agent, l.err))
		}
	}
	return errors.Join(errs...)
}

type planner struct {
	*Service
	survey   *Survey
	state    *store.State
	markets  map[marketKey]*market
	readings []catalog.Reading
	involved []agent.Name
	left     []Left
}

// Plan fetches the picked items side by side, with the agents' marketplaces. One that cannot move does not stop the rest.
func (s *Service) Plan(ctx context.Context, survey *Survey, picked func(Item) bool) (*Plan, error) {
	state, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	pl := &planner{
		Service: s, survey: survey, state: state, markets: map[marketKey]*market{},
		involved: slices.Clone(survey.named), left: append([]Left{}, survey.Left...),
	}
	plan := &Plan{Moves: []*Move{}, Connect: []string{}, Offered: []Item{}, Caveats: []string{}}
	var items []Item
	for _, item := range survey.Items {
		if picked(item) {
			items = append(items, item)
		} else {
			plan.Offered = append(plan.Offered, item)
		}
	}
	pl.readMarkets(ctx, items)
	moves := parallel.Map(items, func(item Item) *Move { return pl.move(ctx, item) })
	pl.keepDependencies(moves, plan.Offered)

	var adoptions []install.Adoption
	for _, m := range moves {
		pl.left = append(pl.left, m.left...)
		if len(m.copies) == 0 {
			m.candidate.Close()
			continue
		}
		pl.complete(m)
		plan.Moves = append(plan.Moves, m)
		if m.candidate != nil {
			adoptions = append(adoptions, install.Adoption{Candidate: m.candidate, Switches: m.switches, Warnings: m.Warnings})
		}
	}
	plan.Left = pl.left
	if err := pl.findAgents(plan); err != nil {
		return nil, err
	}
	plan.Install, err = s.install.PlanAdoptions(ctx, pl.readings, adoptions)
	if err != nil {
		return nil, err
	}
	return plan, nil
}

func (pl *planner) findAgents(plan *Plan) error {
	all, err := pl.agents.List()
	for _, a := range all {
		if name := agent.Name(a.Name); slices.Contains(pl.involved, name) {
			plan.agents = append(plan.agents, name)
			if !a.Connected {
				plan.Connect = append(plan.Connect, a.Name)
			}
			if caveat := name.Caveat(); caveat != "" {
				plan.Caveats = append(plan.Caveats, caveat)
			}
		}
	}
	return err
}

// keepDependencies leaves in an agent what its staying plugins depend on. It would drop them once that is off.
func (pl *planner) keepDependencies(moves []*Move, unpicked []Item) {
	var staying []native.Copy
	for _, item := range unpicked {
		staying = append(staying, item.copies...)
	}
	left := slices.Clone(pl.left)
	for _, m := range moves {
		left = append(left, m.left...)
	}
	for _, l := range left {
		staying = append(staying, l.native)
	}
	for i := 0; i < len(staying); i++ {
		user := staying[i]
		if user.Kind != native.Plugin || user.Off || user.Dir == "" {
			continue
		}
		for _, d := range manifest.Load(os.DirFS(user.Dir), manifest.Options{Name: user.Name}).Dependencies {
			for _, m := range moves {
				staying = append(staying, m.leaveIf(func(n native.Copy) error {
					if n.Agent == user.Agent && n.Name == d.Name && n.Kind == native.Plugin {
						return refuse("%s, which stays, depends on it", user.ID)
					}
					return nil
				})...)
			}
		}
	}
}
