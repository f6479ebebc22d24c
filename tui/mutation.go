package tui

import (
	"context"
	"errors"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
)

// A mutation changes the store at once, with no plan to review.
type mutation func(ctx context.Context) ([]plugins.Notice, error)

// change runs a mutation as a job, says done, and loads the plugins named in reload.
func (m *model) change(verb string, rows []row, done string, do mutation, reload ...string) tea.Cmd {
	return m.start(&job{verb: verb, rows: rows, do: func(ctx context.Context) (followUp, error) {
		notices, err := do(ctx)
		if err != nil {
			return nil, err
		}
		return func() tea.Cmd {
			m.tell(done, notices)
			return m.loadNamed(reload...)
		}, nil
	}})
}

// forEach makes one mutation of several. A failure does not stop the rest.
func forEach[T any](items []T, do func(context.Context, T) ([]plugins.Notice, error)) mutation {
	return func(ctx context.Context) (all []plugins.Notice, err error) {
		for _, item := range items {
			notices, failed := do(ctx, item)
			for _, n := range notices {
				if !slices.Contains(all, n) {
					all = append(all, n)
				}
			}
			err = errors.Join(err, failed)
		}
		return all, err
	}
}
