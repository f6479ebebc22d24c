package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/migrate/internal/native"
	"github.com/plugrack/plugrack/plugins/words"
)

// Outcome is what Apply did.
type Outcome struct {
	Moved   []Item         `json:"moved"`
	Offered []Item         `json:"offered"`
	Left    []Left         `json:"left"` // the plan's, and what failed after it
	Notices []fault.Notice `json:"notices"`
}

// Apply carries out a plan, and closes it. What fails stays with its agent, is in the error, and does not stop the rest.
func (s *Service) Apply(ctx context.Context, plan *Plan) (Outcome, error) {
	outcome := Outcome{Moved: []Item{}, Offered: plan.Offered, Left: slices.Clone(plan.Left), Notices: []fault.Notice{}}
	if plan.Empty() {
		return outcome, nil
	}
	installed, err := plan.Install.Apply(ctx, install.ApplyOptions{})
	if err != nil && len(installed.Failed) == 0 {
		return outcome, err
	}
	state, err := s.extendInstalled(plan.Moves)
	if err != nil {
		return outcome, err
	}
	errs := parallel.Map(plan.Moves, func(m *Move) error {
		if i := slices.IndexFunc(installed.Failed, func(skip install.Skip) bool { return skip.Name == m.Name }); i >= 0 {
			return installed.Failed[i].Err
		}
		return s.furnish(ctx, state, m)
	})
	var natives []native.Copy
	var unfit []error
	for i, m := range plan.Moves {
		natives = append(natives, m.copies...)
		unfit = append(unfit, slices.Repeat(errs[i:i+1], len(m.copies))...)
	}
	kept, notices, err := s.takeOver(ctx, plan.agents, natives, unfit)
	outcome.record(natives, kept)
	outcome.Notices = slices.Concat(outcome.Notices, installed.Notices, notices, loginNotice(plan.Moves))
	return outcome, cmp.Or(failures(outcome.Left[len(plan.Left):]), err)
}

// extendInstalled hands the plugins that plugrack had already to the natives' agents. It returns the state after that.
func (s *Service) extendInstalled(moves []*Move) (*store.State, error) {
	if !slices.ContainsFunc(moves, func(m *Move) bool { return m.Installed }) {
		return s.store.Read()
	}
	var after *store.State
	err := s.store.Update(func(state *store.State) error {
		after = state
		for _, m := range moves {
			if p := state.Plugins[m.Name]; p != nil && m.Installed {
				m.extend(&p.Switches)
			}
		}
		return nil
	})
	return after, err
}

// furnish gives an installed plugin the values and data of its natives.
func (s *Service) furnish(ctx context.Context, state *store.State, m *Move) error {
	p, err := state.Plugin(m.Name)
	if err != nil {
		return err
	}
	var errs []error
	for _, key := range m.Options {
		errs = append(errs, s.vault.Set(p, key, m.values[key]))
	}
	if m.Data != "" {
		if err := copyData(ctx, m.Data, s.store.DataOf(p)); err != nil {
			errs = append(errs, fmt.Errorf("copy its data from %s: %w", m.Data, err))
		}
	}
	if m.contents.NPM != nil && !s.store.HasModules(p.Current) && slices.ContainsFunc(m.copies, runsWithModules) {
		errs = append(errs, fault.Damaged.Errorf("plugrack's copy lacks its npm packages").With(fault.Repair))
	}
	return errors.Join(errs...)
}

func runsWithModules(n native.Copy) bool {
	_, err := os.Stat(filepath.Join(n.Dir, manifest.ModulesDir))
	return !n.Off && n.Dir != "" && err == nil
}

// record sorts natives into those that have moved and those that are still on.
func (o *Outcome) record(natives []native.Copy, kept []error) {
	for i, n := range natives {
		last := len(o.Moved) - 1
		switch {
		case kept[i] != nil:
			o.Left = append(o.Left, leaveAll(natives[i:i+1], kept[i])...)
		case last >= 0 && o.Moved[last].Name == n.Name:
			o.Moved[last] = itemOf(append(o.Moved[last].copies, n))
		default:
			o.Moved = append(o.Moved, itemOf([]native.Copy{n}))
		}
	}
}

// loginNotice says that logins do not move: a token is issued to one client.
func loginNotice(moves []*Move) []fault.Notice {
	var remote []string
	for _, m := range moves {
		if !m.Off && !m.Installed && slices.ContainsFunc(m.contents.AllServers(), func(s manifest.Server) bool { return s.Transport != manifest.TransportStdio }) {
			remote = append(remote, m.Name)
		}
	}
	if len(remote) == 0 {
		return nil
	}
	return []fault.Notice{{Text: "an agent's logins do not move, so " + words.Some(remote) + " may need a new one", Fix: fault.Status.Of(remote[0])}}
}
