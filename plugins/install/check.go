package install

import (
	"context"
	"reflect"

	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/report"
)

// CheckUpdates refreshes the marketplaces of the named plugins, or of all, and plans their update.
// What it finds also shows in later reports. An entry that moved to another repository is
// followed only when it is named.
func (s *Service) CheckUpdates(ctx context.Context, names ...string) (*Plan, error) {
	records, err := s.store.Plugins(names...)
	if err != nil {
		return nil, err
	}
	pl, err := s.refreshFor(ctx, records)
	if err != nil {
		return nil, err
	}
	pl.named = len(names) > 0
	plan, steps := pl.plan(ctx, records)
	if ctx.Err() == nil {
		if err := s.recordChecks(records, steps); err != nil {
			plan.Close()
			return nil, err
		}
	}
	return pl.finish(ctx, plan)
}

// refreshFor refreshes the marketplaces that records follow, and returns a planner on the result.
func (s *Service) refreshFor(ctx context.Context, records []*store.Plugin) (updatePlanner, error) {
	state, err := s.store.Read()
	if err != nil {
		return updatePlanner{}, err
	}
	var followed []string
	for _, p := range records {
		if state.Marketplaces[p.Marketplace] != nil {
			followed = append(followed, p.Marketplace)
		}
	}
	unreachable := map[string]error{}
	if len(followed) > 0 {
		readings, err := s.catalog.Reread(ctx, followed...)
		if err != nil {
			return updatePlanner{}, err
		}
		for _, reading := range readings {
			unreachable[reading.Marketplace().Name] = reading.Err
		}
	}
	pl, err := s.planner()
	if err != nil {
		return updatePlanner{}, err
	}
	if state.Project != nil {
		pl.readFollowed(ctx, unreachable)
	}
	// Under another name, a project's plugin would lose its data.
	return updatePlanner{planner: pl, unreachable: unreachable, keepNames: state.Project != nil}, nil
}

func (s *Service) recordChecks(records []*store.Plugin, steps []step) error {
	checks := map[string]store.Check{} // by the folder of the version that was checked
	for i, checked := range steps {
		if check := checked.check(); !reflect.DeepEqual(check, records[i].Check) {
			checks[records[i].Current.Folder] = check
		}
	}
	if len(checks) == 0 {
		return nil
	}
	return s.store.Update(func(state *store.State) error {
		for _, p := range state.Plugins {
			if check, ok := checks[p.Current.Folder]; ok {
				p.Check = check
			}
		}
		return nil
	})
}

func (s step) check() store.Check {
	switch {
	case s.change != nil && s.change.To.Version == s.change.From.Version:
		return store.Check{Available: report.Revision{Commit: s.change.To.Commit, Digest: s.change.To.Digest}.String()}
	case s.change != nil:
		return store.Check{Available: s.change.To.String()}
	case s.skip.Kind == SkipFailed || s.skip.Kind == SkipUnlisted:
		return store.Check{Problem: s.skip.Reason.Cause, Fix: s.skip.Reason.Fix}
	}
	return store.Check{Available: s.skip.Available}
}
