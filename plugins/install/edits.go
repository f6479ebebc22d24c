package install

import (
	"context"
	"fmt"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/words"
)

// keepEdits copies what the user has changed in the files of p's current version, before it is left.
func (s *Service) keepEdits(ctx context.Context, p *store.Plugin) ([]fault.Notice, error) {
	edits, _ := s.store.Edits(p.Current) // files that cannot be read cannot be copied either
	dir, err := s.store.KeepEdits(ctx, p.Current, edits)
	if dir == "" {
		return nil, err
	}
	return []fault.Notice{{Text: fmt.Sprintf("your edits to %s are in %s", p.Name, dir)}}, nil
}

func (pl *planner) noteEdits(change *Change) {
	edits, err := pl.store.Edits(change.before.Current)
	if err != nil {
		change.warn("the installed files could not be checked for edits: %v", err)
	}
	warn := func(text string, files []string) {
		if len(files) > 0 {
			change.warn("%s: %s", text, words.Some(files))
		}
	}
	warn("this replaces files that were edited by hand, and keeps copies", edits.Changed)
	warn("this takes away files that were added to the package, and keeps copies", edits.Added)
}

func (s *Service) keepAllEdits(ctx context.Context, plugins []*store.Plugin) ([]fault.Notice, error) {
	all := []fault.Notice{}
	for _, p := range plugins {
		notices, err := s.keepEdits(ctx, p)
		if err != nil {
			return all, err
		}
		all = append(all, notices...)
	}
	return all, nil
}

// KeepEdits copies what the user has changed in the files of the whole set, before that is dropped.
func (s *Service) KeepEdits(ctx context.Context) ([]fault.Notice, error) {
	plugins, _ := s.store.Plugins() // a set that cannot be read can still be dropped
	return s.keepAllEdits(ctx, plugins)
}
