package shell

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/tui/style"
)

// A Row is a thing that work can be shown at.
type Row struct {
	Kind RowKind
	Name string
}

// RowKind tells apart rows that have one name.
type RowKind int

// RowsOf returns a row for each name.
func RowsOf(kind RowKind, names ...string) []Row {
	rows := make([]Row, len(names))
	for i, name := range names {
		rows[i] = Row{kind, name}
	}
	return rows
}

// A Job is work that the user can watch and cancel.
type Job struct {
	Verb string // "installing"
	Rows []Row
	Do   Work
	// A passive job changes nothing, so it holds up neither other keys nor quitting.
	Passive bool
	// Once is set if the work uses up what it holds, and so cannot be retried.
	Once bool

	askedAt   int             // the count of keys when it was started
	displaced map[Row]Failure // come back if it is cancelled
	stop      context.CancelFunc
	mu        sync.Mutex
	downloads map[string]fetch.Progress
}

func (j *Job) title() string {
	names := map[string]bool{}
	for _, r := range j.Rows {
		name, _, _ := strings.Cut(r.Name, "@")
		names[name] = true
	}
	switch len(names) {
	case 0:
		return j.Verb
	case 1:
		return j.Verb + " " + style.Clean(j.Rows[0].Name)
	default:
		return fmt.Sprint(j.Verb, " ", len(names), " at once")
	}
}

// State is what the job's rows say: "fetching 64%, 1.2 MiB".
func (j *Job) State() string { return strings.TrimSpace(j.Verb + " " + j.progress()) }

func (j *Job) report(p fetch.Progress) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.downloads[p.Origin] = p
}

// progress sums up the job's downloads: "64%, 1.2 MiB", or "" before the first.
func (j *Job) progress() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	var sum fetch.Progress
	for _, p := range j.downloads {
		sum.Bytes = sum.Bytes + p.Bytes
		sum.Objects = sum.Objects + p.Objects
		sum.Total = sum.Total + p.Total
	}
	switch {
	case sum.Bytes == 0:
		return ""
	case sum.Total == 0:
		return style.Size(sum.Bytes)
	default:
		return fmt.Sprintf("%d%%, %s", 100*sum.Objects/sum.Total, style.Size(sum.Bytes))
	}
}

// Jobs are the jobs that are running, and those that failed.
type Jobs struct {
	running []*Job
	failed  map[Row]Failure
	version int // counts changes, for the pages that group rows by them
}

// At returns the job that is running at a row, or nil. One that changes something comes first.
func (js *Jobs) At(r Row) (found *Job) {
	for _, j := range js.running {
		if slices.Contains(j.Rows, r) && (found == nil || found.Passive) {
			found = j
		}
	}
	return found
}

// Busy reports whether a job is changing a row.
func (js *Jobs) Busy(r Row) bool {
	j := js.At(r)
	return j != nil && !j.Passive
}

// Names returns the rows of one kind that have a job or a failure, sorted.
func (js *Jobs) Names(kind RowKind) (names []string) {
	note := func(r Row) {
		if r.Kind == kind {
			names = append(names, r.Name)
		}
	}
	for _, j := range js.running {
		for _, r := range j.Rows {
			note(r)
		}
	}
	for r := range js.failed {
		note(r)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Forget drops the failures at some rows.
func (js *Jobs) Forget(rows ...Row) {
	for _, r := range rows {
		delete(js.failed, r)
	}
	js.version++
}

// CancelPassive cancels the passive jobs that have no other rows than these.
func (js *Jobs) CancelPassive(rows []Row) {
	for _, j := range js.running {
		if j.Passive && len(j.Rows) > 0 && !slices.ContainsFunc(j.Rows, func(r Row) bool { return !slices.Contains(rows, r) }) {
			j.Cancel()
		}
	}
}

// changing reports whether quitting would cut a change short.
func (js *Jobs) changing() bool {
	return slices.ContainsFunc(js.running, func(j *Job) bool { return !j.Passive })
}

// Doing reports whether a job with this verb is running.
func (js *Jobs) Doing(verb string) bool {
	return slices.ContainsFunc(js.running, func(j *Job) bool { return j.Verb == verb })
}

func (js *Jobs) cancelAll() {
	for _, j := range js.running {
		j.Cancel()
	}
}

// Start runs a job in the background.
func (s *Shell) Start(j *Job) tea.Cmd {
	_, cmd := s.StartWatched(j)
	return cmd
}

// StartWatched is Start that also returns a context which ends with the job.
func (s *Shell) StartWatched(j *Job) (context.Context, tea.Cmd) {
	ctx := s.begin(j)
	return ctx, s.Command(func() FollowUp { return s.perform(ctx, j) })
}

// Cancel stops a job that was started.
func (j *Job) Cancel() { j.stop() }

func (s *Shell) begin(j *Job) context.Context {
	ctx, cancel := context.WithCancel(s.workers.ctx)
	j.stop = cancel
	j.askedAt = s.keyCount
	j.downloads = map[string]fetch.Progress{}
	j.displaced = map[Row]Failure{}
	for _, r := range j.Rows {
		// Looking at a row must not take away the error that the user came to read.
		if failed, ok := s.Jobs.failed[r]; ok && (!j.Passive || failed.job.Passive) {
			j.displaced[r] = failed
			s.Jobs.Forget(r)
		}
	}
	s.Jobs.version++
	s.Jobs.running = append(s.Jobs.running, j)
	return fetch.WithProgress(ctx, j.report)
}

func (s *Shell) perform(ctx context.Context, j *Job) FollowUp {
	next, err := j.Do(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Canceled
	}
	return s.finish(j, next, err)
}

// finish reads the store before the job leaves its rows, so that they go
// straight from the spinner to the result.
func (s *Shell) finish(j *Job, next FollowUp, err error) FollowUp {
	show := s.app.Reload()
	return func() (cmd tea.Cmd) {
		j.Cancel()
		s.Jobs.running = slices.DeleteFunc(s.Jobs.running, func(other *Job) bool { return other == j })
		s.Jobs.version++
		show()
		if next != nil {
			cmd = next()
		}
		switch {
		case errors.Is(err, context.Canceled) && j.Passive:
		case errors.Is(err, context.Canceled):
			maps.Copy(s.Jobs.failed, j.displaced)
			s.Warn("Cancelled " + j.title() + ".")
		case err != nil:
			s.recordFailure(j, err)
		}
		return cmd
	}
}

// Failure returns the failure at a row, if there is one.
func (js *Jobs) Failure(r Row) (Failure, bool) {
	failure, ok := js.failed[r]
	return failure, ok
}

// Idle reports whether no job is running and none has failed.
func (js *Jobs) Idle() bool { return len(js.running)+len(js.failed) == 0 }
