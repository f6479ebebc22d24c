package install

import (
	"context"
	"fmt"
	"slices"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/checkout"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// A projectSync is the part of a plan that makes a project's set exactly what its lockfile says.
type projectSync struct {
	lock *store.Lockfile
	// before is the set's Accepted as the plan was made.
	before string
	// gone are the plugins that the lockfile lacks, or has from another origin.
	gone []*store.Plugin
}

// PlanSync plans to make a project's set exactly that of its lockfile. Unlike a restore, it is all or nothing.
func (s *Service) PlanSync(ctx context.Context, lock *store.Lockfile) (*Plan, error) {
	pl, err := s.planner()
	if err != nil {
		return nil, err
	}
	plan := pl.newPlan()
	plan.add(planAll(ctx, pl, lock.Plugins, func(locked store.LockedPlugin) step { return pl.sync(ctx, locked) })...)
	if err := plan.Err(); err != nil {
		plan.Close()
		return nil, err
	}
	project := pl.state.Project
	sync := &projectSync{lock: lock, before: project.Accepted}
	for _, p := range pl.state.Installed() {
		listed := slices.ContainsFunc(lock.Plugins, func(locked store.LockedPlugin) bool { return locked.Name == p.Name })
		if change := plan.find(p.Name); !listed || change != nil && change.before == nil {
			sync.gone = append(sync.gone, p)
			plan.Others = append(plan.Others, Difference{Sign: Gone, What: "plugin", Detail: fmt.Sprintf("%s from %s", p.Name, p.Current.Source.Origin())})
		}
	}
	for _, name := range without(lock.Off, project.Off) {
		plan.Others = append(plan.Others, Difference{Sign: Changed, What: "turns off your own", Detail: name, Risky: true})
	}
	for _, name := range without(project.Off, lock.Off) {
		plan.Others = append(plan.Others, Difference{Sign: Changed, What: "turns on again your own", Detail: name})
	}
	for _, m := range lock.Marketplaces {
		if !slices.ContainsFunc(project.Marketplaces, func(had store.LockedMarketplace) bool { return had.Name == m.Name && had.Source == m.Source }) {
			detail := "the marketplace " + m.Name
			if m.Source.URL != "" {
				detail += " at " + m.Source.URL
			}
			plan.Others = append(plan.Others, Difference{Sign: Added, What: "gets updates from", Detail: detail})
		}
	}
	if !plan.Empty() || project.Accepted != lock.Digest() {
		plan.sync = sync
	}
	return pl.finish(ctx, plan)
}

func (pl *planner) sync(ctx context.Context, locked store.LockedPlugin) step {
	at, err := PlaceInProject(pl.store.Scope().Root, &locked)
	if err != nil {
		return failed(locked.Name, err)
	}
	p := pl.state.Plugins[locked.Name]
	if p != nil && p.Origin != at.Source.Origin() {
		p = nil
	}
	var change *Change
	if p != nil && p.Current.Digest == locked.Digest && (p.Current.Commit == locked.Commit || !at.Source.Git()) {
		change, err = pl.keepOrRepair(ctx, p)
	} else {
		change, err = pl.changeTo(ctx, p, at, locked)
	}
	if err != nil {
		return failed(locked.Name, err)
	}
	var had []store.Rule
	if p != nil {
		had = p.Rules
	}
	change.rules = locked.Rules
	rules := slices.Concat(ruleDifferences(Gone, locked.Name, without(had, locked.Rules)), ruleDifferences(Added, locked.Name, without(locked.Rules, had)))
	return asLocked(change, locked, rules)
}

// PlaceInProject checks an entry of the lockfile of the repository at root, and returns where it leads. It uses no network.
func PlaceInProject(root string, locked *store.LockedPlugin) (offer.Place, error) {
	at := offer.Place{Commit: locked.Commit, Name: locked.Name, Listing: locked.Listing, Entry: locked.Manifest}
	err := checkLocked(locked)
	switch {
	case err != nil:
	case len(locked.DirectServers) > 0:
		err = fault.Invalid.Errorf(`a project cannot take servers past the gateway's rules; remove "directServers"`)
	case locked.Source.Folder == "":
		at.Source, err = locked.Source.Admit()
	default:
		at.Source.Kind = locked.Source.Kind
		at.Source.Skills = locked.Source.Skills
		at.Source.Dir, err = checkout.At(root).Inside(locked.Source.Folder)
	}
	return at, err
}

func (ps *projectSync) commit(state *store.State, staged []*stagedChange, o ApplyOptions) error {
	if state.Project.Accepted != ps.before && state.Project.Accepted != ps.lock.Digest() {
		return errRaced
	}
	for _, p := range ps.gone {
		delete(state.Plugins, p.Name)
	}
	o.Disabled = false // the set is the lockfile's, switches and all
	for _, c := range staged {
		if c.err == nil {
			c.record, c.err = c.applyTo(state, o)
		}
		if c.err != nil {
			return fmt.Errorf("%s: %w", c.Name, c.err)
		}
		c.record.Rules = c.rules
	}
	state.Project.Off = ps.lock.Off
	state.Project.Marketplaces = ps.lock.Marketplaces
	state.Project.Accepted = ps.lock.Digest()
	return nil
}
