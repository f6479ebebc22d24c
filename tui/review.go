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
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
)

// planJob returns the job that makes a plan and offers its review.
func (f *installFlow) planJob(verb string, rows []shell.Row, makePlan func(context.Context) (*install.Plan, error)) *shell.Job {
	j := &shell.Job{Verb: verb, Rows: rows}
	j.Do = func(ctx context.Context) (shell.FollowUp, error) {
		plan, err := makePlan(ctx)
		if err != nil {
			return nil, err
		}
		failed := failedSkips(plan.Skipped)
		if plan.Empty() {
			return shell.Effect(func() { f.Say(f.whyUnchanged(plan.Skipped)) }), failed
		}
		return shell.Effect(func() { f.Offer(f.review(plan), j) }), failed
	}
	return j
}

func (u *ui) whyUnchanged(skips []install.Skip) string {
	switch len(skips) {
	case 0:
		return "There is nothing to change."
	case 1:
		return skips[0].Name + ": " + skips[0].Reason.Word(u.wordFix)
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
func (f *installFlow) review(plan *install.Plan) *shell.Dialog {
	var adopt bool
	answer := func(o install.ApplyOptions) func() tea.Cmd {
		return func() tea.Cmd {
			o.AdoptData = adopt
			return f.apply(plan, o)
		}
	}
	has := func(is func(*install.Change) bool) bool { return slices.ContainsFunc(plan.Changes, is) }
	installs := present.Installs(plan)
	d := f.NewDialog(present.Question(plan), f.reviewText(plan),
		keys.Yes.As(strings.ToLower(present.Verb(plan)), "").Runs(answer(install.ApplyOptions{})),
		keys.YesOff.Runs(answer(install.ApplyOptions{Disabled: true})).Unless(!installs, "What is on stays on, and what is off stays off."),
		keys.YesTrust.Runs(answer(install.ApplyOptions{AllowTools: true})).
			Unless(!installs || !has(func(c *install.Change) bool { return len(c.Report.MCPServers) > 0 }), "This brings no new plugin with tools."),
		keys.No)
	d.Declined = plan.Close
	d.Extras = []keys.Action{keys.Diff.As("show diff", "").Runs(func() tea.Cmd { return f.diffPlan(plan, d) })}
	if installs {
		d.Extras[0].Label = "read the files"
	}
	if has(func(c *install.Change) bool { return c.KeptDataFrom != "" }) {
		d.Extras = append(d.Extras, keys.Adopt.Does(func() { adopt = !adopt }))
		d.Footnote = func() string {
			if adopt {
				return f.Theme.Warn.Render("It will get its namesake's data and secrets.")
			}
			return "It will start with no data and no secrets."
		}
	}
	if len(plan.Changes) == 1 && installs && len(plan.Changes[0].Report.Alternatives) > 0 {
		d.Choices = append(d.Choices, f.catalogAction(plan.Changes[0].Report, plan.Close))
	}
	return d
}

func (f *installFlow) reviewText(plan *install.Plan) shell.Layout {
	return func(width int) []string {
		lines := f.presenter(width).Review(plan)
		for _, skip := range plan.Skipped {
			if skip.Kind != install.SkipCurrent {
				lines = append(lines, style.Hang(f.Theme.Warn.Render("!")+" ", style.Clean(skip.Name+" is left out: "+skip.Reason.Word(f.wordFix)), width)...)
			}
		}
		if slices.ContainsFunc(plan.Changes, isUpdate) {
			lines = append(lines, "", f.Theme.Dim.Render("The version before stays on disk; z rolls back."))
		}
		return lines
	}
}

func isUpdate(c *install.Change) bool { return c.Action == install.ActionUpdate }

// diffPlan shows a plan's files in place of its review, which comes back on Esc.
func (f *installFlow) diffPlan(plan *install.Plan, review *shell.Dialog) tea.Cmd {
	f.Withdraw(review)
	j := &shell.Job{Verb: "comparing the files", Passive: true}
	j.Do = func(context.Context) (shell.FollowUp, error) {
		var diff strings.Builder
		for _, change := range plan.Changes {
			text, err := change.Diff()
			if err != nil {
				return shell.Effect(func() { f.Postpone(review) }), err
			}
			diff.WriteString(text)
		}
		return shell.Effect(func() {
			f.Postpone(review) // the user may leave the page by another way than Esc
			if f.Awaited(j) {
				f.OpenDiff(review.Title, diff.String()).Review = review
			}
		}), nil
	}
	return f.Start(j)
}

// apply carries out a plan, and then loads the plugins that are on.
func (f *installFlow) apply(plan *install.Plan, o install.ApplyOptions) tea.Cmd {
	j := &shell.Job{Verb: "switching", Once: true}
	if present.Installs(plan) {
		j.Verb = "installing"
	}
	for _, change := range plan.Changes {
		j.Rows = append(j.Rows, shell.Row{Kind: pluginRow, Name: change.Name})
		if r := change.Report; change.Action == install.ActionInstall && r.Marketplace != "" {
			j.Rows = append(j.Rows, shell.Row{Kind: entryRow, Name: r.Entry + "@" + r.Marketplace})
		}
	}
	j.Do = func(ctx context.Context) (shell.FollowUp, error) {
		outcome, err := f.service.Apply(ctx, plan, o)
		if len(outcome.Failed) > 0 {
			err = failedSkips(outcome.Failed)
		}
		return func() tea.Cmd { return f.applied(outcome) }, err
	}
	return f.Start(j)
}

func (f *installFlow) applied(outcome install.Outcome) tea.Cmd {
	var moved []string
	for _, change := range outcome.Done {
		if change.Action != install.ActionSettings {
			moved = append(moved, change.Name)
		}
	}
	if len(moved) == 1 {
		f.selectRow(moved[0])
	}
	notices := outcome.Notices
	if slices.ContainsFunc(outcome.Done, isUpdate) {
		notices = append(notices, fault.Notice{Text: "z rolls back"})
	}
	f.tell(whatWasDone(outcome.Done), notices)
	return f.loader.loadNamed(moved...)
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
		others = []string{words.Count(len(others), "plugin") + " changed"}
	}
	if len(installs) > 0 {
		others = slices.Insert(others, 0, "Installed "+nameOrCount(installs, "plugin"))
	}
	return cmp.Or(strings.Join(others, "; "), "No plugin changed")
}
