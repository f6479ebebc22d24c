package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/style"
)

// planning returns the job that makes a plan and offers its review.
func (m *model) planning(verb string, rows []row, makePlan func(context.Context) (*install.Plan, error)) *job {
	j := &job{verb: verb, rows: rows}
	j.do = func(ctx context.Context) (followUp, error) {
		plan, err := makePlan(ctx)
		if err != nil {
			return nil, err
		}
		failed := failedSkips(plan.Skipped)
		if plan.Empty() {
			return m.says(whyUnchanged(plan.Skipped)), failed
		}
		return effect(func() { m.offer(m.review(plan), j.askedAt) }), failed
	}
	return j
}

func whyUnchanged(skips []install.Skip) string {
	switch len(skips) {
	case 0:
		return "There is nothing to change."
	case 1:
		return skips[0].Name + ": " + skips[0].Reason.Word(present.FixInKeys)
	}
	counts := map[install.SkipKind]int{}
	for _, skip := range skips {
		counts[skip.Kind]++
	}
	text := fmt.Sprintf("Nothing to change: %d up to date", counts[install.SkipCurrent])
	for _, kind := range []install.SkipKind{install.SkipPinned, install.SkipUnlisted} {
		if counts[kind] > 0 {
			text += fmt.Sprintf(", %d %s", counts[kind], kind)
		}
	}
	return text + "."
}

// review is the dialog that asks for consent to a plan. Enter never gives it.
func (m *model) review(plan *install.Plan) *dialog {
	var adopt bool
	answer := func(o install.ApplyOptions) func() tea.Cmd {
		return func() tea.Cmd {
			o.AdoptData = adopt
			return m.apply(plan, o)
		}
	}
	has := func(is func(*install.Change) bool) bool { return slices.ContainsFunc(plan.Changes, is) }
	installs := present.Installs(plan)
	d := m.newDialog(present.Question(plan), m.reviewText(plan),
		keyYes.as(strings.ToLower(present.Verb(plan)), "").runs(answer(install.ApplyOptions{})),
		keyYesOff.runs(answer(install.ApplyOptions{Disabled: true})).unless(!installs, "What is on stays on, and what is off stays off."),
		keyYesTrust.runs(answer(install.ApplyOptions{AllowTools: true})).
			unless(!installs || !has(func(c *install.Change) bool { return len(c.Report.MCPServers) > 0 }), "This brings no new plugin with tools."),
		keyNo)
	d.declined = plan.Close
	d.extras = []action{keyDiff.as("show diff", "").runs(func() tea.Cmd { return m.diffPlan(plan, d) })}
	if installs {
		d.extras[0].label = "read the files"
	}
	if has(func(c *install.Change) bool { return c.KeptDataFrom != "" }) {
		d.extras = append(d.extras, keyAdopt.does(func() { adopt = !adopt }))
		d.footnote = func() string {
			if adopt {
				return m.theme.Warn.Render("It will get its namesake's data and secrets.")
			}
			return "It will start with no data and no secrets."
		}
	}
	if len(plan.Changes) == 1 && installs && len(plan.Changes[0].Report.Alternatives) > 0 {
		d.choices = append(d.choices, m.catalogAction(plan.Changes[0].Report, plan.Close))
	}
	return d
}

func (m *model) reviewText(plan *install.Plan) layout {
	return func(width int) []string {
		lines := m.presenter(width).Review(plan)
		for _, skip := range plan.Skipped {
			if skip.Kind != install.SkipCurrent {
				lines = append(lines, style.Hang(m.theme.Warn.Render("!")+" ", style.Clean(skip.Name+" is left out: "+skip.Reason.Word(present.FixInKeys)), width)...)
			}
		}
		if slices.ContainsFunc(plan.Changes, isUpdate) {
			lines = append(lines, "", m.theme.Dim.Render("The version before stays on disk; z rolls back."))
		}
		return lines
	}
}

func isUpdate(c *install.Change) bool { return c.Action == install.ActionUpdate }

// diffPlan shows a plan's files in place of its review, which comes back on Esc.
func (m *model) diffPlan(plan *install.Plan, review *dialog) tea.Cmd {
	m.dialog = nil
	askedAt := m.keyCount
	return m.start(&job{verb: "comparing the files", passive: true, do: func(context.Context) (followUp, error) {
		var diff strings.Builder
		for _, change := range plan.Changes {
			text, err := change.Diff()
			if err != nil {
				return effect(func() { m.offered = append(m.offered, review) }), err
			}
			diff.WriteString(text)
		}
		return effect(func() {
			// It waits on the status line, should the user leave the page by another way.
			if m.offered = append(m.offered, review); !m.awaited(askedAt) {
				return
			}
			m.openDiff(review.title, diff.String()).review = review
		}), nil
	}})
}

// apply carries out a plan, and then loads the plugins that are on.
func (m *model) apply(plan *install.Plan, o install.ApplyOptions) tea.Cmd {
	j := &job{verb: "switching", once: true}
	if present.Installs(plan) {
		j.verb = "installing"
	}
	for _, change := range plan.Changes {
		j.rows = append(j.rows, row{pluginRow, change.Name})
		if r := change.Report; change.Action == install.ActionInstall && r.Marketplace != "" {
			j.rows = append(j.rows, row{entryRow, r.Entry + "@" + r.Marketplace})
		}
	}
	j.do = func(ctx context.Context) (followUp, error) {
		outcome, err := m.manager.Install.Apply(ctx, plan, o)
		if len(outcome.Failed) > 0 {
			err = failedSkips(outcome.Failed)
		}
		return func() tea.Cmd { return m.applied(outcome) }, err
	}
	return m.start(j)
}

func (m *model) applied(outcome install.Outcome) tea.Cmd {
	var moved []string
	for _, change := range outcome.Done {
		if change.Action != install.ActionSettings {
			moved = append(moved, change.Name)
		}
	}
	if len(moved) == 1 {
		m.installed.selectRow(moved[0])
	}
	notices := outcome.Notices
	if slices.ContainsFunc(outcome.Done, isUpdate) {
		notices = append(notices, fault.Notice{Text: "z rolls back"})
	}
	m.tell(whatWasDone(outcome.Done), notices)
	return m.loadNamed(moved...)
}

func whatWasDone(changes []*install.Change) string {
	var installs, others []string
	for _, change := range changes {
		if change.Action == install.ActionInstall {
			installs = append(installs, change.Name+" "+change.To.String())
		} else {
			others = append(others, change.Name+": "+change.Summary())
		}
	}
	if len(others) > 2 {
		others = []string{style.Count(len(others), "plugin") + " changed"}
	}
	if len(installs) > 0 {
		others = slices.Insert(others, 0, "Installed "+listed(installs, "plugin"))
	}
	return cmp.Or(strings.Join(others, "; "), "No plugin changed")
}
