package install

import (
	"context"
	"fmt"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Remove uninstalls a plugin. Its data, secrets and rules wait for its return unless purge is
// set, which also works on a plugin that was removed before. Displaced data is called
// name@origin, so that purging the new plugin twice leaves it alone.
func (s *Service) Remove(ctx context.Context, name string, purge bool) ([]fault.Notice, error) {
	notices, err := s.keepEditsOf(ctx, name)
	if err != nil {
		return nil, err
	}
	var removed *store.Plugin
	err = s.store.Update(func(state *store.State) error {
		p, err := state.Plugin(name)
		if err != nil && purge {
			return s.purgeRemoved(state, name, err)
		}
		if err != nil {
			return err
		}
		removed = p
		p.Purge = purge
		state.Remove(p)
		notices = append(notices, s.dependants(state, p)...)
		if !purge && s.store.HasData(&p.Identity) {
			text := fmt.Sprintf("its data stays in %s, and its secrets too", s.store.DataOf(p))
			notices = append(notices, fault.Notice{Text: text, Fix: fault.Purge.Of(p.Name)})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if removed == nil {
		return s.changed(ctx, change.LogOnly), nil
	}
	_ = s.board.Forget(removed.Name) // an install of this name forgets again
	return append(notices, s.changed(ctx, change.Prune|change.Sync, activity.Event{Plugin: removed.Name, Text: "removed"})...), nil
}

// keepEditsOf copies what the user has changed in a plugin's files, if it is installed.
func (s *Service) keepEditsOf(ctx context.Context, name string) ([]fault.Notice, error) {
	p, err := s.store.Plugin(name)
	if err != nil {
		return nil, nil //nolint:nilerr // the removal says what is wrong
	}
	return s.keepEdits(ctx, p)
}

func (s *Service) purgeRemoved(state *store.State, ref string, notInstalled error) error {
	name, origin, _ := strings.Cut(ref, "@")
	var others []string
	for _, kept := range state.Removed {
		switch {
		case kept.Name != name:
		case kept.Origin == origin || origin == "" && !kept.Displaced():
			kept.Purge = true
			return nil
		case s.store.HasData(kept):
			others = append(others, name+"@"+kept.Origin)
		}
	}
	if len(others) > 0 {
		return fault.Unknown.Errorf("%s is not installed", ref).With(fault.PurgeDisplaced, others...)
	}
	return notInstalled
}
