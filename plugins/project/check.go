package project

import (
	"cmp"
	"context"
	"errors"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Entry is what [Service.Check] found of one plugin.
type Entry struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Source  string `json:"source"`
	OK      bool   `json:"ok"`
	Error   string `json:"error"`
}

// Check fetches each entry of the lockfile, and sees that it has its digest and loads. It accepts, stores and runs nothing.
func (s *Service) Check(ctx context.Context) ([]Entry, error) {
	lock, err := s.lock()
	if err != nil {
		return nil, err
	}
	errs := parallel.Map(lock.Plugins, func(locked store.LockedPlugin) error { return s.check(ctx, locked) })
	entries := []Entry{}
	for i, locked := range lock.Plugins {
		from := cmp.Or(locked.Source.URL, locked.Source.Folder, string(locked.Source.Kind))
		entries = append(entries, Entry{Name: locked.Name, Version: locked.Version, Source: from, OK: errs[i] == nil, Error: fault.Explain(errs[i])})
		if errs[i] != nil {
			errs[i] = s.inEntry(locked, errs[i])
		}
	}
	return entries, errors.Join(errs...)
}

func (s *Service) check(ctx context.Context, locked store.LockedPlugin) error {
	at, err := install.PlaceInProject(s.checkout.Root, &locked)
	if err != nil {
		return err
	}
	c, err := s.offers.ReadExactly(ctx, at, locked.Digest, locked.PinnedRef)
	c.Close()
	return err
}
