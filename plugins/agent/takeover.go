package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// TakeOver connects agents, and turns each native off once its agent has the installed plugin of its name.
// So whenever it is cut short, an agent has at least one copy. A native whose successor is unfit, for the
// reason at its index in unfit, stays on. It returns, for each native, why it is still on, or nil.
func (s *Service) TakeOver(ctx context.Context, agents []Name, natives []Native, unfit []error) (kept []error, _ []fault.Notice, _ error) {
	t := &takeover{hub: s.hub, natives: natives, kept: slices.Clone(unfit)}
	outcomes, err := t.run(ctx, agents)
	if err != nil {
		for i := range t.kept {
			t.kept[i] = err
		}
		return t.kept, nil, err
	}
	for i, n := range natives {
		if t.kept[i] == nil {
			s.board.Record(activity.Event{Plugin: n.Name, Agent: string(n.Agent), Text: fmt.Sprintf("took over the %s %s from %s", n.Kind, n.ID, n.Agent)})
		}
	}
	notices, err := s.concludeSync(outcomes...)
	return t.kept, notices, err
}

// afterGivingBack follows a disconnect that has undone j.
func (s *Service) afterGivingBack(ctx context.Context, name Name, j journal) []fault.Notice {
	if len(j.Alterations) == 0 {
		return nil
	}
	notices := []fault.Notice{{Text: string(name) + " has its own copies again, with the data that they had"}}
	// Another agent may read a skill's folder that has come back, and must not have it twice.
	if slices.ContainsFunc(j.Alterations, func(a alteration) bool { return a.MoveTo != "" }) {
		notices = append(notices, s.SyncAfterChange(ctx)...)
	}
	return notices
}

type takeover struct {
	hub     *hub
	natives []Native
	kept    []error // by native
}

func (t *takeover) run(ctx context.Context, agents []Name) ([]outcome, error) {
	unlock, err := t.hub.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	sets, setsErr := t.hub.options.Sets()
	if setsErr != nil && !errors.Is(setsErr, errNoState) {
		return nil, setsErr
	}
	outcomes := parallel.Map(agents, func(name Name) outcome { return t.deliver(ctx, name, sets, setsErr) })
	t.keepSharedSkills()

	// All are noted before any is made, since several agents may read one folder.
	noted := make([][]alteration, len(agents))
	for i, name := range agents {
		noted[i], err = t.noteOff(name)
		t.keepAll(name, err)
	}
	for i, name := range agents {
		t.keepAll(name, t.hub.carryOut(name, noted[i]))
		t.keepAll(name, t.finish(name))
	}
	return outcomes, nil
}

// each visits the natives of an agent that nothing keeps on so far.
func (t *takeover) each(name Name, visit func(i int, n Native)) {
	for i, n := range t.natives {
		if n.Agent == name && t.kept[i] == nil {
			visit(i, n)
		}
	}
}

func (t *takeover) keepAll(name Name, why error) {
	t.each(name, func(i int, _ Native) { t.kept[i] = why })
}

// deliver gives an agent its views, after the rules that they must run under.
func (t *takeover) deliver(ctx context.Context, name Name, sets []Set, setsErr error) outcome {
	r, err := t.hub.recordToConnect(name)
	if err == nil {
		err = t.hub.writeRecord(r) // or a disconnect would not undo what follows
	}
	if err == nil {
		err = t.carry(name)
	}
	if err != nil {
		t.keepAll(name, err)
		return outcome{Agent: name, Err: err}
	}
	done := t.hub.newSession(r).run(ctx, sets, setsErr)
	status := t.hub.status(name)
	t.each(name, func(i int, n Native) {
		switch d := status.Delivery(n.Name); {
		case n.Off:
		case d.Error != "":
			t.kept[i] = errors.New(d.Error)
		case !d.Active() || status.TurnedOff(n.Name):
			t.kept[i] = fault.Disabled.Errorf("%s does not run plugrack's copy", name).With(fault.Info, n.Name)
		}
	})
	return done
}

func (t *takeover) carry(name Name) error {
	var rules []alteration
	var leaving []string
	for _, n := range t.natives { // the agent gets an unfit successor too
		for _, rule := range n.carry {
			rule.ForView = true
			if n.Agent == name {
				rules = append(rules, rule)
			}
		}
	}
	t.each(name, func(_ int, n Native) {
		if n.Kind == NativeServer {
			leaving = append(leaving, n.Name)
		}
		for _, off := range n.off {
			if off.MoveTo != "" {
				leaving = append(leaving, off.File)
			}
		}
	})
	if len(rules)+len(leaving) == 0 {
		return nil
	}
	noted, err := t.hub.note(name, rules, func(j *journal) { j.Leaving = leaving })
	if err != nil {
		return err
	}
	return t.hub.carryOut(name, noted)
}

// keepSharedSkills leaves a skill's folder in place unless all the agents that read it have the successor.
func (t *takeover) keepSharedSkills() {
	for i, n := range t.natives {
		for k, other := range t.natives {
			if n.Kind == NativeSkill && other.Dir == n.Dir {
				t.kept[i] = cmp.Or(t.kept[i], t.kept[k])
			}
		}
	}
}

func (t *takeover) noteOff(name Name) ([]alteration, error) {
	var off []alteration
	var ids []string
	t.each(name, func(_ int, n Native) {
		off = append(off, n.off...)
		if n.Kind == NativePlugin {
			ids = append(ids, n.ID)
		}
	})
	return t.hub.note(name, off, func(j *journal) {
		for _, id := range ids {
			j.Imported = store.WithMember(j.Imported, id, true)
		}
	})
}

// finish gives the servers and skills that have stayed their names back.
func (t *takeover) finish(name Name) error {
	if !slices.ContainsFunc(t.natives, func(n Native) bool { return n.Agent == name && n.Kind != NativePlugin }) {
		return nil
	}
	_, err := t.hub.note(name, nil, func(j *journal) { j.Leaving = nil })
	return err
}

// turnOff switches off a native copy, for the user or in the project at workDir, until the agent is disconnected.
func (h *hub) turnOff(ctx context.Context, home Home, workDir string, native NativeCopy) error {
	off, err := home.Agent.profile().route.switchOff(home, workDir, native)
	if err != nil {
		return err
	}
	unlock, err := h.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	noted, err := h.note(home.Agent, []alteration{off}, func(*journal) {})
	if err != nil {
		return err
	}
	return h.carryOut(home.Agent, noted)
}
