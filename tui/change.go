package tui

import (
	"context"
	"errors"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/tui/shell"
)

// A mutation changes the store at once, with no plan to review.
type mutation func(ctx context.Context) ([]fault.Notice, error)

// change runs a mutation as a job, and then says done.
func (u *ui) change(verb string, rows []shell.Row, done string, do mutation) tea.Cmd {
	return u.changeThen(verb, rows, done, do, func() tea.Cmd { return nil })
}

// changeAndLoad is change that then loads the named plugins.
func (l *loader) changeAndLoad(verb string, rows []shell.Row, done string, do mutation, names ...string) tea.Cmd {
	return l.changeThen(verb, rows, done, do, func() tea.Cmd { return l.loadNamed(names...) })
}

func (u *ui) changeThen(verb string, rows []shell.Row, done string, do mutation, then shell.FollowUp) tea.Cmd {
	return u.Start(&shell.Job{Verb: verb, Rows: rows, Do: func(ctx context.Context) (shell.FollowUp, error) {
		notices, err := do(ctx)
		if err != nil {
			return nil, err
		}
		return func() tea.Cmd {
			u.tell(done, notices)
			return then()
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
