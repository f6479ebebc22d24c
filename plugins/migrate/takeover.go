package migrate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/alter"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/migrate/internal/native"
)

// takeOver connects agents, and turns each native copy off once its agent has the installed plugin of its name.
// So whenever it is cut short, an agent has at least one copy. One whose successor is unfit, for the
// reason at its index in unfit, stays on. It returns, for each, why it is still on, or nil.
func (s *Service) takeOver(ctx context.Context, agents []agent.Name, natives []native.Copy, unfit []error) (kept []error, _ []fault.Notice, _ error) {
	t := &takeover{journal: s.agents.Journal, board: s.board, agents: agents, natives: natives, kept: slices.Clone(unfit)}
	notices, err := s.agents.ConnectFor(ctx, agents, t)
	if !t.finished {
		return slices.Repeat([]error{err}, len(natives)), nil, err
	}
	return t.kept, notices, err
}

// A takeover is the [agent.Handover] of an import.
type takeover struct {
	journal  func(agent.Name) alter.Journal
	board    *activity.Board
	agents   []agent.Name
	natives  []native.Copy
	kept     []error // by native
	finished bool
}

// Finish turns off the native copies whose successors run.
func (t *takeover) Finish() {
	t.keepSharedSkills()

	// All are noted before any is made, since several agents may read one folder.
	noted := make([][]alter.Alteration, len(t.agents))
	for i, name := range t.agents {
		var err error
		noted[i], err = t.noteOff(name)
		t.keepAll(name, err)
	}
	for i, name := range t.agents {
		t.keepAll(name, t.journal(name).Apply(noted[i]))
		t.keepAll(name, t.restoreNames(name))
	}
	for i, n := range t.natives {
		if t.kept[i] == nil {
			t.board.Record(activity.Event{Plugin: n.Name, Agent: string(n.Agent), Text: fmt.Sprintf("took over the %s %s from %s", n.Kind, n.ID, n.Agent)})
		}
	}
	t.finished = true
}

// each visits the natives of an agent that nothing keeps on so far.
func (t *takeover) each(name agent.Name, visit func(i int, n native.Copy)) {
	for i, n := range t.natives {
		if n.Agent == name && t.kept[i] == nil {
			visit(i, n)
		}
	}
}

func (t *takeover) keepAll(name agent.Name, why error) {
	t.each(name, func(i int, _ native.Copy) { t.kept[i] = why })
}

// Delivered keeps on the native copies whose successors do not run.
func (t *takeover) Delivered(status agent.Status, err error) {
	name := status.Agent
	if err != nil {
		t.keepAll(name, err)
		return
	}
	t.each(name, func(i int, n native.Copy) {
		switch d := status.Delivery(n.Name); {
		case n.Off:
		case d.Problem.Exists():
			t.kept[i] = d.Problem.Err()
		case !d.Active() || status.TurnedOff(n.Name):
			t.kept[i] = fault.Disabled.Errorf("%s does not run plugrack's copy", name).With(fault.Info, n.Name)
		}
	})
}

// Prepare gives an agent the rules that the successors must run under, and frees the names that they will take.
func (t *takeover) Prepare(name agent.Name) error {
	var rules []alter.Alteration
	var leaving []string
	for _, n := range t.natives { // the agent gets an unfit successor too
		for _, rule := range n.Carry {
			rule.ForView = true
			if n.Agent == name {
				rules = append(rules, rule)
			}
		}
	}
	t.each(name, func(_ int, n native.Copy) {
		if n.Kind == native.Server {
			leaving = append(leaving, n.Name)
		}
		for _, off := range n.TurnOff {
			if off.MoveTo != "" {
				leaving = append(leaving, off.File)
			}
		}
	})
	if len(rules)+len(leaving) == 0 {
		return nil
	}
	noted, err := t.journal(name).Note(rules, func(entries *alter.Entries) { entries.Leaving = leaving })
	if err != nil {
		return err
	}
	return t.journal(name).Apply(noted)
}

// keepSharedSkills leaves a skill's folder in place unless all the agents that read it have the successor.
func (t *takeover) keepSharedSkills() {
	for i, n := range t.natives {
		for k, other := range t.natives {
			if n.Kind == native.Skill && other.Dir == n.Dir {
				t.kept[i] = cmp.Or(t.kept[i], t.kept[k])
			}
		}
	}
}

func (t *takeover) noteOff(name agent.Name) ([]alter.Alteration, error) {
	var off []alter.Alteration
	var ids []string
	t.each(name, func(_ int, n native.Copy) {
		off = append(off, n.TurnOff...)
		if n.Kind == native.Plugin {
			ids = append(ids, n.ID)
		}
	})
	return t.journal(name).Note(off, func(entries *alter.Entries) {
		for _, id := range ids {
			entries.Imported = store.WithMember(entries.Imported, id, true)
		}
	})
}

// restoreNames gives the servers and skills that have stayed their names back.
func (t *takeover) restoreNames(name agent.Name) error {
	if !slices.ContainsFunc(t.natives, func(n native.Copy) bool { return n.Agent == name && n.Kind != native.Plugin }) {
		return nil
	}
	return t.journal(name).Update(func(entries *alter.Entries) { entries.Leaving = nil })
}
