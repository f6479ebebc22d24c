package install

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// ApplyOptions are the user's answers to a plan.
type ApplyOptions struct {
	// Disabled leaves the plugins that are installed anew turned off.
	Disabled bool
	// AllowTools leaves the plugins' tool calls to each agent's own prompt.
	AllowTools bool
	// AdoptData gives a new plugin the data and secrets that Change.KeptDataFrom names.
	AdoptData bool
}

// Outcome is what Apply did.
type Outcome struct {
	Done    []*Change      `json:"done"`
	Failed  []Skip         `json:"failed"`
	Notices []fault.Notice `json:"notices"`
}

// Apply carries out the plan, in the set that it was made for, and closes it. Its plugins are written side by side
// and switch in one atomic step; one that fails stays as it was, is in the
// error, and does not stop the rest. No server is started.
func (p *Plan) Apply(ctx context.Context, o ApplyOptions) (Outcome, error) {
	s := p.service
	outcome := Outcome{Done: []*Change{}, Failed: []Skip{}, Notices: []fault.Notice{}}
	if p.Empty() && p.sync == nil {
		return outcome, nil
	}
	started := time.Now()
	s.store.Tidy() // the disk may need the room
	staged := parallel.Map(p.Changes, func(c *Change) *stagedChange { return s.stage(ctx, c) })
	err := ctx.Err()
	if err == nil && p.sync != nil {
		outcome.Notices, err = s.keepAllEdits(ctx, p.sync.gone)
	}
	if err == nil {
		err = s.store.Update(func(state *store.State) error { return s.commit(state, p, staged, o) })
	}
	p.Close()
	s.store.Tidy() // of what was staged in vain
	if err != nil {
		return outcome, err
	}

	effect := change.Prune | change.Sync
	var events []activity.Event
	for _, c := range staged {
		events = append(events, c.event(time.Since(started)))
		if c.err != nil {
			outcome.Failed = append(outcome.Failed, failed(c.Name, c.err).skip)
			continue
		}
		outcome.Notices = append(outcome.Notices, s.conclude(c, o)...)
		if c.Action == ActionInstall {
			effect |= change.Offer
		}
		if c.Linked {
			effect |= change.Watch
		}
	}
	if p.sync != nil {
		events = append(events, activity.Event{Level: activity.OK, Text: "accepted the plugins of " + p.Project})
	}
	outcome.Notices = append(outcome.Notices, s.changed(ctx, effect, events...)...)
	outcome.Done = s.reportDone(staged)
	return outcome, Failures(outcome.Failed)
}

func (c *stagedChange) event(took time.Duration) activity.Event {
	if c.err != nil {
		return activity.Event{Level: activity.Error, Plugin: c.Name, Text: fmt.Sprintf("%s failed: %s", c.Action, fault.Explain(c.err))}
	}
	return activity.Event{Level: activity.OK, Plugin: c.Name, Text: c.Summary(), Took: took}
}

// conclude does what follows from one committed change.
func (s *Service) conclude(c *stagedChange, o ApplyOptions) []fault.Notice {
	if c.candidate != nil {
		c.candidate.Tree.Release()
	}
	var errs []error
	if c.OldName != "" {
		errs = append(errs, s.board.Forget(c.OldName))
	}
	if c.Action != ActionSettings {
		errs = append(errs, s.board.Forget(c.Name))
	}
	if o.AllowTools {
		errs = append(errs, s.policy.AllowAll(c.record))
	}
	if err := errors.Join(errs...); err != nil {
		return append(c.notices, fault.Warnings(fmt.Errorf("%s: %w", c.Name, err))...)
	}
	return c.notices
}

// reportDone returns the committed changes, each with the report of the plugin as it is now.
func (s *Service) reportDone(staged []*stagedChange) []*Change {
	reports, err := s.reports.Builder()
	done := []*Change{}
	for _, c := range staged {
		if c.err != nil {
			continue
		}
		applied := *c.Change
		if err == nil { // else the pre-check stands; the change itself is made
			applied.Report = reports.Installed(c.record, c.contents)
		}
		done = append(done, &applied)
	}
	return done
}
