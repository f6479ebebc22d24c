package tui

import (
	"context"
	"errors"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/fault"
)

// A mutation changes the store at once, with no plan to review.
type mutation func(ctx context.Context) ([]fault.Notice, error)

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
func forEach[T any](items []T, do func(context.Context, T) ([]fault.Notice, error)) mutation {
	return func(ctx context.Context) (all []fault.Notice, err error) {
		for _, item := range items {
			notices, failed := do(ctx, item)
			for _, n := range notices {
				if !slices.ContainsFunc(all, func(other fault.Notice) bool { return other.Text == n.Text }) {
					all = append(all, n)
				}
			}
			err = errors.Join(err, failed)
		}
		return all, err
	}
}
