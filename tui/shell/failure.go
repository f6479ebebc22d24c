package shell

import (
	"errors"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/tui/keys"
)

// A Failure is a failed job, which stays at its row until the row is worked on again.
type Failure struct {
	Err error
	job *Job
}

// RowErrors is the error of a job that failed at some of its rows only.
type RowErrors interface {
	error
	// At returns the error of the row with this name, or nil.
	At(name string) error
}

// NeedsAuth reports whether the job may succeed if git can ask for a password.
func (f Failure) NeedsAuth() bool { return !f.job.Once && errors.Is(f.Err, fetch.ErrAuth) }

// FailureActions are the keys of a row whose last job failed. They come before the row's own.
func (s *Shell) FailureActions(r Row) []keys.Action {
	failed, ok := s.Jobs.failed[r]
	if !ok {
		return nil
	}
	j := failed.job
	var actions []keys.Action
	if failed.NeedsAuth() {
		actions = append(actions, keys.GitLogin.Runs(func() tea.Cmd { return s.HandOver(j) }))
	}
	if !j.Once {
		actions = append(actions, keys.Retry.As("retry", "try again").Runs(func() tea.Cmd { return s.Start(j) }))
	}
	return append(actions, keys.Back.As("dismiss", "dismiss the error").Does(func() { s.Jobs.Forget(r) }))
}

// recordFailure reports a failure, and leaves it at the rows that it belongs to.
func (s *Shell) recordFailure(j *Job, err error) {
	s.Fail(err)
	rowErrors, apart := errors.AsType[RowErrors](err)
	for _, r := range j.Rows {
		if apart && len(j.Rows) > 1 {
			err = rowErrors.At(r.Name)
		}
		if err != nil {
			s.Jobs.failed[r] = Failure{Err: err, job: j}
		}
	}
}
