package tui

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

// A row is a thing that work can be shown at.
type row struct {
	kind rowKind
	name string
}

type rowKind int

const (
	pluginRow rowKind = iota
	entryRow
	marketplaceRow
	sourceRow // a marketplace that is not added yet
	agentRow
)

func rowsOf(kind rowKind, names ...string) []row {
	rows := make([]row, len(names))
	for i, name := range names {
		rows[i] = row{kind, name}
	}
	return rows
}

// A job is work that the user can watch and cancel.
type job struct {
	verb string // "installing"
	rows []row
	do   work
	// A passive job changes nothing, so it holds up neither other keys nor quitting.
	passive bool
	// once is set if the work uses up what it holds, and so cannot be retried.
	once bool

	askedAt   int            // the count of keys when it was started
	displaced map[row]mishap // come back if it is cancelled
	cancel    context.CancelFunc
	mu        sync.Mutex
	downloads map[string]fetch.Progress
}

func (j *job) title() string {
	names := map[string]bool{}
	for _, r := range j.rows {
		name, _, _ := strings.Cut(r.name, "@")
		names[name] = true
	}
	switch len(names) {
	case 0:
		return j.verb
	case 1:
		return j.verb + " " + style.Clean(j.rows[0].name)
	default:
		return fmt.Sprint(j.verb, " ", len(names), " at once")
	}
}

// state is what the job's rows say: "fetching 64%, 1.2 MiB".
func (j *job) state() string { return strings.TrimSpace(j.verb + " " + j.progress()) }

func (j *job) report(p fetch.Progress) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.downloads[p.Origin] = p
}

// progress sums up the job's downloads: "64%, 1.2 MiB", or "" before the first.
func (j *job) progress() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	var sum fetch.Progress
	for _, p := range j.downloads {
		sum.Bytes, sum.Objects, sum.Total = sum.Bytes+p.Bytes, sum.Objects+p.Objects, sum.Total+p.Total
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

type jobs struct {
	running []*job
	failed  map[row]mishap
	version int // counts changes, for the views that group rows by them
}

// at returns the job that is running at a row, or nil. One that changes something comes first.
func (js *jobs) at(r row) (found *job) {
	for _, j := range js.running {
		if slices.Contains(j.rows, r) && (found == nil || found.passive) {
			found = j
		}
	}
	return found
}

func (js *jobs) busy(r row) bool {
	j := js.at(r)
	return j != nil && !j.passive
}

// names returns the rows of one kind that have a job or a mishap, sorted.
func (js *jobs) names(kind rowKind) (names []string) {
	note := func(r row) {
		if r.kind == kind {
			names = append(names, r.name)
		}
	}
	for _, j := range js.running {
		for _, r := range j.rows {
			note(r)
		}
	}
	for r := range js.failed {
		note(r)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (js *jobs) forget(rows ...row) {
	for _, r := range rows {
		delete(js.failed, r)
	}
	js.version++
}

// stopLoading cancels the passive jobs that have no other rows than these.
func (js *jobs) stopLoading(rows []row) {
	for _, j := range js.running {
		if j.passive && len(j.rows) > 0 && !slices.ContainsFunc(j.rows, func(r row) bool { return !slices.Contains(rows, r) }) {
			j.cancel()
		}
	}
}

// changing counts the jobs that quitting would cut short.
func (js *jobs) changing() (n int) {
	for _, j := range js.running {
		if !j.passive {
			n++
		}
	}
	return n
}

func (js *jobs) doing(verb string) bool {
	return slices.ContainsFunc(js.running, func(j *job) bool { return j.verb == verb })
}

func (js *jobs) cancelAll() {
	for _, j := range js.running {
		j.cancel()
	}
}

// start runs a job in the background.
func (m *model) start(j *job) tea.Cmd {
	ctx := m.begin(j)
	return m.command(func() followUp { return m.perform(ctx, j) })
}

func (m *model) begin(j *job) context.Context {
	ctx, cancel := context.WithCancel(m.workers.ctx)
	j.cancel, j.askedAt, j.downloads = cancel, m.keyCount, map[string]fetch.Progress{}
	j.displaced = map[row]mishap{}
	for _, r := range j.rows {
		// Looking at a row must not take away the error that the user came to read.
		if failed, ok := m.jobs.failed[r]; ok && (!j.passive || failed.job.passive) {
			j.displaced[r] = failed
			m.jobs.forget(r)
		}
	}
	m.jobs.version++
	m.jobs.running = append(m.jobs.running, j)
	return fetch.WithProgress(ctx, j.report)
}

func (m *model) perform(ctx context.Context, j *job) followUp {
	next, err := j.do(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Canceled
	}
	return m.finish(j, next, err)
}

// finish reads the store before the job leaves its rows, so that they go
// straight from the spinner to the result.
func (m *model) finish(j *job, next followUp, err error) followUp {
	show := m.reread()
	return func() (cmd tea.Cmd) {
		j.cancel()
		m.jobs.running = slices.DeleteFunc(m.jobs.running, func(other *job) bool { return other == j })
		m.jobs.version++
		show()
		if next != nil {
			cmd = next()
		}
		switch {
		case errors.Is(err, context.Canceled) && j.passive:
		case errors.Is(err, context.Canceled):
			maps.Copy(m.jobs.failed, j.displaced)
			m.refuse("Cancelled " + j.title() + ".")
		case err != nil:
			m.blame(j, err)
		}
		return cmd
	}
}
