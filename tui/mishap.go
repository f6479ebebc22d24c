package tui

import (
	"errors"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/install"
)

// A mishap is a failed job, which stays at its row until the row is worked on again.
type mishap struct {
	job *job
	err error
}

func (f mishap) needsAuth() bool { return !f.job.once && errors.Is(f.err, fetch.ErrAuth) }

// mishapActions are the keys of a row whose last job failed. They come before the row's own.
func (m *model) mishapActions(r row) []action {
	failed, ok := m.jobs.failed[r]
	if !ok {
		return nil
	}
	j := failed.job
	var actions []action
	if failed.needsAuth() {
		actions = append(actions, keyGitLogin.runs(func() tea.Cmd { return m.handOver(j) }))
	}
	if !j.once {
		actions = append(actions, keyRetry.as("retry", "try again").runs(func() tea.Cmd { return m.start(j) }))
	}
	return append(actions, keyBack.as("dismiss", "dismiss the error").does(func() { m.jobs.forget(r) }))
}

// blame reports a failure, and leaves it at the rows that it belongs to.
func (m *model) blame(j *job, err error) {
	m.complain(err)
	var skips skipErrors
	several := errors.As(err, &skips) && len(j.rows) > 1
	for _, r := range j.rows {
		if several {
			err = skips.of(r.name)
		}
		if err != nil {
			m.jobs.failed[r] = mishap{j, err}
		}
	}
}

// skipErrors are the plugins that a plan left out.
type skipErrors []install.Skip

// failedSkips returns the failures among skips as one error, or nil.
func failedSkips(skips []install.Skip) error {
	failed := slices.DeleteFunc(slices.Clone(skips), func(s install.Skip) bool { return s.Err == nil })
	if len(failed) == 0 {
		return nil
	}
	return skipErrors(failed)
}

func (skips skipErrors) Error() string { return install.Failures(skips).Error() }

func (skips skipErrors) Unwrap() error { return install.Failures(skips) }

// of returns the error of a plugin, named with or without its marketplace.
func (skips skipErrors) of(target string) error {
	for _, skip := range skips {
		if skip.Name == target || strings.HasPrefix(target, skip.Name+"@") {
			return skip.Err
		}
	}
	return nil
}
