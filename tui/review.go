package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
)

// A reviewChoice is one more answer to the review of a plan.
type reviewChoice func(*install.Plan) keys.Action

// planJob returns the job that makes a plan and offers its review.
func (f *installFlow) planJob(verb string, rows []shell.Row, makePlan func(context.Context) (*install.Plan, error), choices ...reviewChoice) *shell.Job {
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
		return func() tea.Cmd {
			histories := present.Histories{}
			review := f.review(plan, histories)
			for _, choice := range choices {
				review.Choices = append(review.Choices, choice(plan))
			}
			f.Offer(review, j)
			return f.fetchHistories(plan, histories, review)
		}, failed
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
	for _, skip := range skips {
		if skip.Available != "" {
			text += "; " + skip.Name + " has " + skip.Available + " available"
		}
	}
	return text + "."
}

// review is the dialog that asks for consent to a plan. Enter never gives it.
func (f *installFlow) review(plan *install.Plan, histories present.Histories) *shell.Dialog {
	var adopt bool
	answer := func(o install.ApplyOptions) func() tea.Cmd {
		return func() tea.Cmd {
			o.AdoptData = adopt
			return f.apply(plan, o)
		}
	}
	has := func(is func(*install.Change) bool) bool { return slices.ContainsFunc(plan.Changes, is) }
	installs := present.Installs(plan)
	adjustable := installs && !plan.Exact()
	d := f.NewDialog(present.Question(plan), f.reviewText(plan, histories),
		keys.Yes.As(strings.ToLower(present.Verb(plan)), "").Runs(answer(install.ApplyOptions{})),
		keys.YesOff.Runs(answer(install.ApplyOptions{Disabled: true})).Unless(!adjustable, "What is on stays on, and what is off stays off."),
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
	if len(plan.SkillChoices()) > 0 {
		d.Choices = append(d.Choices, f.someSkillsAction(plan))
	}
	return d
}

func (f *installFlow) reviewText(plan *install.Plan, histories present.Histories) shell.Layout {
	return func(width int) []string {
		lines := f.presenter(width).ReviewWith(plan, histories)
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
		var diffs []pluginDiff
		for _, change := range plan.Changes {
			diff, err := change.Diff()
			if err != nil {
				return shell.Effect(func() { f.Postpone(review) }), err
			}
			diffs = append(diffs, pluginDiff{change.Name, &change.Report, diff})
		}
		text := newDiffText(diffs...)
		return shell.Effect(func() {
			f.Postpone(review) // the user may leave the page by another way than Esc
			if f.Awaited(j) {
				page := newDiffPage(f.ui, review.Title, text)
				page.review = review
				f.Open(page)
			}
		}), nil
	}
	return f.Start(j)
}

// fetchHistories adds each update's commits to a review that is already open, until that is answered.
func (f *installFlow) fetchHistories(plan *install.Plan, histories present.Histories, review *shell.Dialog) tea.Cmd {
	ctx, cancel := context.WithCancel(f.Context())
	review.Accepted = cancel
	review.Declined = func() {
		cancel()
		plan.Close()
	}
	var updates []*install.Change
	for _, change := range plan.Changes {
		if change.HasHistory() {
			histories[change] = present.History{Pending: true}
			updates = append(updates, change)
		}
	}
	// One at a time, from the top of the review, so that many updates do not flood a host.
	var fetchFirst func(left []*install.Change) tea.Cmd
	fetchFirst = func(left []*install.Change) tea.Cmd {
		if len(left) == 0 || ctx.Err() != nil {
			return nil
		}
		return f.Command(func() shell.FollowUp {
			history, err := f.sets.own.History(ctx, left[0])
			return func() tea.Cmd {
				histories[left[0]] = present.History{History: history, Err: err}
				review.Redraw()
				return fetchFirst(left[1:])
			}
		})
	}
	return fetchFirst(updates)
}
