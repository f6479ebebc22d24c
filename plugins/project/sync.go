package project

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/internal/checkout"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Source is a place that a project's lockfile would have plugrack fetch from.
type Source struct {
	Plugin string `json:"plugin"`
	Source string `json:"source"`
	Commit string `json:"commit,omitempty"`
}

// NewSources returns the entries of the lockfile that come from where no accepted plugin of this project does.
// Fetching them for their review uses the user's network and logins, so the user agrees to that first. It uses no network.
func (s *Service) NewSources() ([]Source, error) {
	lock, err := s.lock()
	if err != nil {
		return nil, err
	}
	accepted, err := s.store.Plugins()
	if err != nil {
		return nil, err
	}
	var sources []Source
	for _, locked := range lock.Plugins {
		at, err := install.PlaceInProject(s.checkout.Root, &locked)
		if err != nil {
			return nil, s.inEntry(locked, err)
		}
		known := slices.ContainsFunc(accepted, func(p *store.Plugin) bool { return !p.MovesTo(at.Source) })
		if at.Source.URL != "" && !known {
			sources = append(sources, Source{Plugin: locked.Name, Source: at.Source.String(), Commit: locked.Commit})
		}
	}
	return sources, nil
}

func (s *Service) inEntry(locked store.LockedPlugin, err error) error {
	return fmt.Errorf("%s: %s: %w", checkout.LockName, locked.Name, err)
}

// PlanSync plans to make exactly the lockfile's set hold here. The plan holds only what differs from the accepted set;
// if that is nothing, it has used no network. Apply even an empty one.
func (s *Service) PlanSync(ctx context.Context) (*install.Plan, error) {
	lock, err := s.lock()
	if err != nil {
		return nil, err
	}
	plan, err := s.install(s.store.Scope(), s.changed).PlanSync(ctx, lock)
	if err != nil {
		return nil, errors.Join(err, fmt.Errorf("%s is not accepted, and nothing has changed", s.checkout.LockPath()))
	}
	return plan, nil
}
