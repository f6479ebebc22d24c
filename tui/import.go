package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/migrate"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// importFlow takes over what the agents have of their own.
type importFlow struct {
	*ui
	service *migrate.Service
	loader  *loader
}

func (a *app) imports() importFlow { return importFlow{a.ui, a.manager.Import, a.loader} }

func (f importFlow) action() keys.Action { return keys.Import.Runs(f.survey) }

// offerOnStart looks for the agents' own plugins once the first frame is drawn.
func (f importFlow) offerOnStart() tea.Cmd {
	return f.Background(func(context.Context) (shell.FollowUp, error) {
		offer := f.offer()
		return shell.Effect(func() { f.importOffer = offer }), nil
	})
}

// offer words what could be imported, or is "".
func (f importFlow) offer() string {
	survey, err := f.service.Survey()
	if err != nil {
		return "" // the key reports it
	}
	count, agents := survey.Plugins()
	if count == 0 {
		return ""
	}
	return "Press " + keys.Import.Name() + " to import " + words.Count(count, "plugin") + " from " + words.List(agents, "and") + "."
}

// withImportOffer puts the offer, if there is one, above the lines of a first screen.
func (u *ui) withImportOffer(width, height int, page func(width, height int) []string) []string {
	if u.importOffer == "" {
		return page(width, height)
	}
	return append([]string{" " + u.Theme.Accent.Render(u.Theme.Cut(u.importOffer, width-1)), ""}, page(width, height-2)...)
}

func (f importFlow) survey() tea.Cmd {
	return f.Blocking(func(context.Context) (shell.FollowUp, error) {
		survey, err := f.service.Survey()
		if err != nil {
			return nil, err
		}
		return func() tea.Cmd {
			if len(survey.Items) == 0 {
				return f.plan(survey, nil)
			}
			f.Open(newImportPage(f, survey))
			return nil
		}, nil
	})
}

func (f importFlow) plan(survey *migrate.Survey, ticked map[string]bool) tea.Cmd {
	j := &shell.Job{Verb: "fetching what the agents have"}
	j.Do = func(ctx context.Context) (shell.FollowUp, error) {
		plan, err := f.service.Plan(ctx, survey, func(item migrate.Item) bool { return ticked[item.Name] })
		switch {
		case err != nil:
			return nil, err
		case !plan.Empty():
			return shell.Effect(func() { f.Offer(f.review(plan), j) }), nil
		case len(plan.Left) == 0:
			return f.Saying("There is nothing to import."), nil
		}
		return f.OfferPage("Nothing can be imported", j, func() { f.openLeft(plan.Left) }), nil
	}
	return f.Start(j)
}

func (f importFlow) openLeft(left []migrate.Left) {
	f.OpenText("Import", "", func(width int) []string { return f.presenter(width).Left(left) })
}

func (f importFlow) review(plan *migrate.Plan) *shell.Dialog {
	text := func(width int) []string {
		view := f.presenter(width)
		if len(plan.Left) == 0 {
			return view.Import(plan)
		}
		return slices.Concat(view.Import(plan), []string{""}, view.Left(plan.Left))
	}
	d := f.NewDialog(present.ImportQuestion(plan), text, keys.Yes.As("import", "").Runs(func() tea.Cmd { return f.apply(plan) }), keys.No)
	d.Declined = plan.Close
	return d
}

func (f importFlow) apply(plan *migrate.Plan) tea.Cmd {
	f.Show(keys.Installed)
	j := &shell.Job{Verb: "importing", Once: true}
	j.Do = func(ctx context.Context) (shell.FollowUp, error) {
		outcome, err := f.service.Apply(ctx, plan)
		offer := f.offer()
		return func() tea.Cmd {
			f.importOffer = offer
			var names []string
			for _, item := range outcome.Moved {
				names = append(names, item.Name)
			}
			if err == nil {
				f.tell(strings.TrimSpace("Imported "+present.CountItems(outcome.Moved)), outcome.Notices)
			}
			return f.loader.loadNamed(names...)
		}, err
	}
	return f.Start(j)
}

// importPage lets the user tick what moves in.
type importPage struct {
	importFlow
	found  *migrate.Survey
	list   *widget.List[migrate.Item]
	ticked map[string]bool // by name
}

func newImportPage(f importFlow, survey *migrate.Survey) *importPage {
	p := &importPage{f, survey, widget.NewList(func(item migrate.Item) string { return item.Name }), map[string]bool{}}
	p.list.Set(survey.Items)
	for _, item := range survey.Items {
		p.ticked[item.Name] = !item.Optional()
	}
	return p
}

func (p *importPage) Actions() []keys.Action {
	return slices.Concat([]keys.Action{
		keys.Open.As("review", "fetch what is ticked, and review it").Runs(func() tea.Cmd {
			p.Close(p)
			return p.plan(p.found, p.ticked)
		}),
		keys.Switch.As("tick", "take it along, or leave it").Does(func() {
			current, _ := p.list.Current()
			p.ticked[current.Name] = !p.ticked[current.Name]
			p.list.Move(1)
		}),
		p.BackAction(p),
	}, keys.Movement(p.list))
}

func (p *importPage) Caption(int) string {
	ticked := 0
	for _, item := range p.found.Items {
		if p.ticked[item.Name] {
			ticked++
		}
	}
	return p.Theme.Dim.Render(fmt.Sprintf("%d of %d ticked; the rest stays as it is", ticked, len(p.found.Items)))
}

func (p *importPage) Lines(width, height int) []string {
	t := p.Theme
	items := p.list.Items()
	columns := table{widest(items, func(item migrate.Item) string { return item.Name }, 14, width/2)}
	titles := map[migrate.Kind]string{
		migrate.KindPlugin: "Plugins", migrate.KindServer: "Servers that you added by hand", migrate.KindSkill: "Your own skills",
	}
	return append([]string{" " + t.Bold.Render("Import from your agents"), ""}, p.list.View(height-2, func(i int) widget.Row {
		item := items[i]
		var s rowStatus
		if p.ticked[item.Name] {
			s.mark = t.Good.Render(t.Check)
		}
		row := p.drawRow(lookOf(p.list, i), s, columns.line(t, style.Clean(item.Name), t.Dim.Render(present.ItemPlace(item))), width)
		if i == 0 || items[i-1].Kind != item.Kind {
			row.Above = p.heading(i == 0, titles[item.Kind], 0)
		}
		return row
	})...)
}
