package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/style"
)

var (
	yesButOff   = choice{"o", "off", "yes, but leave it off"}
	yesAndTrust = choice{"t", "trust", "yes, and allow its tools; your agent may still ask"}
	showDiff    = choice{"d", "diff", "show the commits and the diff first"}
	showParts   = choice{"d", "diff", "read its commands, subagents, hooks and the like first"}
)

// A planner makes the plan of one command.
type planner func(context.Context) (*install.Plan, error)

// carryOut makes a plan, shows it, gets consent and applies it.
func (a *app) carryOut(ctx context.Context, makePlan planner, o install.ApplyOptions) error {
	if a.yes {
		ctx = install.Accepted(ctx)
	}
	plan, err := downloading(ctx, a, makePlan)
	if err != nil {
		return err
	}
	return a.reviewAndApply(ctx, plan, o)
}

func (a *app) reviewAndApply(ctx context.Context, plan *install.Plan, o install.ApplyOptions) error {
	defer plan.Close()
	if !plan.Empty() {
		a.err.print(a.err.Review(plan)...)
		err := a.consent(ctx, plan, &o)
		if errors.Is(err, errSomeSkills) {
			err = a.installSomeSkills(ctx, plan, o)
			return errors.Join(plan.Err(), err)
		}
		if err != nil {
			return errors.Join(plan.Err(), err)
		}
		a.err.print("")
	}
	return a.apply(ctx, plan, o)
}

func (a *app) apply(ctx context.Context, plan *install.Plan, o install.ApplyOptions) error {
	meter := a.busy()
	outcome, err := plan.Apply(ctx, o)
	meter.stop()
	// A script finds every failure in one list, whether it came before the review or after.
	skipped := []install.Skip{}
	for _, skip := range plan.Skipped {
		if skip.Kind == install.SkipFailed {
			outcome.Failed = append(outcome.Failed, skip)
		} else {
			skipped = append(skipped, skip)
		}
	}
	a.show(struct {
		install.Outcome
		Skipped []install.Skip `json:"skipped"`
	}{outcome, skipped}, func() { a.printOutcome(plan, outcome) })
	return errors.Join(plan.Err(), err)
}

// consent returns nil if the plan may be applied, and puts the user's answers in o.
func (a *app) consent(ctx context.Context, plan *install.Plan, o *install.ApplyOptions) error {
	anyChange := func(is func(*install.Change) bool) bool { return slices.ContainsFunc(plan.Changes, is) }
	if a.yes {
		return nil
	}
	choices := []choice{yes}
	if present.Installs(plan) && !o.Disabled && !plan.Exact() {
		choices = append(choices, yesButOff)
	}
	if !o.AllowTools && anyChange(func(c *install.Change) bool { return c.From == nil && len(c.Report.MCPServers) > 0 }) {
		choices = append(choices, yesAndTrust)
	}
	if anyChange(func(c *install.Change) bool { return c.From != nil }) {
		choices = append(choices, showDiff)
	} else if anyChange(func(c *install.Change) bool { return len(c.Report.OtherParts)+len(c.Report.Powers) > 0 }) {
		choices = append(choices, showParts)
	}
	if len(plan.SkillChoices()) > 0 {
		choices = append(choices, someSkills)
	}
	answer, err := a.choose(ctx, present.Question(plan), choices...)
	for answer == showDiff || answer == showParts {
		if err := a.printDiffs(ctx, plan); err != nil {
			return err
		}
		answer, err = a.choose(ctx, present.Question(plan), choices...)
	}
	switch {
	case err != nil:
		return err
	case answer == no:
		return errDeclined
	case answer == someSkills:
		return errSomeSkills
	}
	o.Disabled = o.Disabled || answer == yesButOff
	o.AllowTools = o.AllowTools || answer == yesAndTrust
	if !o.AdoptData && anyChange(func(c *install.Change) bool { return c.KeptDataFrom != "" }) {
		answer, err = a.choose(ctx, "Give it the data and secrets that its namesake left?", yes)
		o.AdoptData = answer == yes
	}
	return err
}

// printDiffs shows all of an update. Of a new plugin, which may be huge, it shows the parts that the review named.
func (a *app) printDiffs(ctx context.Context, plan *install.Plan) error {
	for _, change := range plan.Changes {
		diff, err := change.Diff()
		if err != nil {
			return err
		}
		if change.HasHistory() {
			meter := a.busy()
			history, err := a.manager.Install.History(ctx, change)
			meter.stop()
			a.err.print("", a.err.Title.Render(present.Title(change.Report)))
			a.err.print(a.err.Commits(present.History{History: history, Err: err})...)
		}
		roles := present.Roles(change.Report)
		for _, file := range diff {
			if change.From != nil || roles[file.Path].IsPart() {
				a.err.print("", a.err.Title.Render(style.Clean(change.Name+": "+file.Path)))
				a.err.print(a.err.Diff(file.Text)...)
			}
		}
	}
	return nil
}

func (a *app) printOutcome(plan *install.Plan, outcome install.Outcome) {
	a.printSkipped(plan)
	var unchecked bool
	for _, change := range outcome.Done {
		if change.Report.Enabled {
			a.succeed("%s %s", change.Name, change.Summary())
			unchecked = unchecked || len(change.Report.MCPServers) > 0 && change.Action != install.ActionSettings
		} else {
			a.succeed("%s %s; it is off until: plugrack enable %[1]s", change.Name, change.Summary())
		}
	}
	a.notify(outcome.Notices)
	if unchecked {
		a.hint("No server was started; plugrack status checks that they load.")
	}
}

// printSkipped leaves out the plugins that failed: the command's error names those.
func (a *app) printSkipped(plan *install.Plan) {
	if plan.Empty() && len(plan.Skipped) == 0 {
		a.hint("There is nothing to do.")
	}
	for _, skip := range plan.Skipped {
		if skip.Kind != install.SkipFailed {
			a.out.print(style.Clean(skip.Name + ": " + skip.Reason.String()))
		}
	}
}
