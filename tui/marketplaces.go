package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// marketplacesPage lists the marketplaces that are added, and those that could
// be. With nothing added it is the first-run screen, and offers the agents too.
type marketplacesPage struct {
	*ui
	markets *marketFlow
	openLog func(marketplace string)
	list    *widget.List[marketItem]
}

type marketItem struct {
	row     shell.Row // named by its source until it is added
	section string
	about   string
	market  *catalog.Marketplace // nil until it is added
}

const (
	addedSection     = "Added"
	suggestedSection = "Marketplaces to add"
	agentsSection    = "Agents found here"
	ownSource        = "your own"
)

var suggestions = []struct{ source, about string }{
	{catalog.ExampleSource, "a tour that works with no network"},
	{"anthropics/claude-plugins-official", "Anthropic's, for Claude Code"},
	{"openai/plugins", "OpenAI's, for Codex"},
	{"github/awesome-copilot", "GitHub's, for Copilot"},
	{ownSource, "a git repository, a folder or a URL"},
}

func newMarketplacesPage(u *ui, markets *marketFlow, openLog func(string)) *marketplacesPage {
	return &marketplacesPage{u, markets, openLog, widget.NewList(func(item marketItem) string { return item.section + item.row.Name })}
}

func (p *marketplacesPage) Refresh() tea.Cmd {
	store := p.store
	var items []marketItem
	for i, market := range store.marketplaces {
		items = append(items, marketItem{shell.Row{Kind: marketplaceRow, Name: market.Name}, addedSection, "", &store.marketplaces[i]})
	}
	var offers []marketItem
	for _, s := range suggestions {
		if !slices.ContainsFunc(store.marketplaces, func(market catalog.Marketplace) bool { return hasSource(market, s.source) }) {
			offers = append(offers, marketItem{row: shell.Row{Kind: sourceRow, Name: s.source}, section: suggestedSection, about: s.about})
		}
	}
	for _, source := range p.Jobs.Names(sourceRow) {
		if at := (shell.Row{Kind: sourceRow, Name: source}); !slices.ContainsFunc(offers, func(item marketItem) bool { return item.row == at }) {
			offers = append(offers, marketItem{row: at, section: suggestedSection})
		}
	}
	items = append(items, offers...)
	for _, a := range store.agents {
		if a.Found && !a.Connected {
			items = append(items, marketItem{row: shell.Row{Kind: agentRow, Name: a.Name}, section: agentsSection, about: "hand your plugins to " + a.Title})
		}
	}
	p.list.Set(items)
	return nil
}

// hasSource tells whether a marketplace is a suggested one, however its URL is spelt.
func hasSource(market catalog.Marketplace, source string) bool {
	spelt := strings.TrimSuffix(strings.ToLower(market.Source), ".git")
	return spelt == source || strings.HasSuffix(spelt, "github.com/"+source) || strings.HasSuffix(spelt, "github.com:"+source)
}

func (p *marketplacesPage) Actions() []keys.Action {
	current, _ := p.list.Current()
	var added []string
	var offers []shell.Row
	anyOff := false
	for _, item := range targets(p.list, p.list.Items()) {
		if item.market != nil {
			added = append(added, item.market.Name)
			anyOff = anyOff || !item.market.Enabled
		} else if !p.Jobs.Busy(item.row) {
			offers = append(offers, item.row)
		}
	}
	open := keys.Open.As("add", "add it, or connect the agent").Runs(func() tea.Cmd { return p.markets.accept(offers) }).
		Unless(len(offers) == 0, current.row.Name+stillBusy)
	switch {
	case len(offers) == 0 && current.market != nil:
		open = keys.Open.As("browse", "browse its plugins").Does(func() { p.markets.browseOnly(current.row.Name) }).
			Unless(!current.market.Enabled, "It is off; space turns it on.")
	case len(offers) == 1 && offers[0].Kind == agentRow:
		open.Label = "connect"
	}
	own := keys.UnlessAll(len(added) == 0, "It is not added yet; enter adds it.",
		keys.GitLogin.Runs(func() tea.Cmd { return p.HandOver(p.markets.refreshJob(added)) }).
			Unless(current.market == nil || !current.market.NeedsAuth, "It needs no login."),
		keys.Retry.As("refresh", "refresh it").Runs(func() tea.Cmd { return p.Start(p.markets.refreshJob(added)) }),
		keys.Switch.As("turn "+onOrOff(anyOff), "show or hide its plugins in Browse").
			Runs(func() tea.Cmd { return p.markets.switchMarketplaces(added, anyOff) }),
		keys.Remove.As("remove", "remove it; its plugins stay installed").Does(func() { p.markets.askToRemoveMarketplaces(added) }),
		keys.Diff.As("details", "show its source, commit and warnings").Does(func() { p.openMarketplace(p.store.marketplace(added[0])) }),
		keys.Log.Does(func() { p.openLog(added[0]) }).Quiet(),
		keys.Copy.As("copy", "copy its source").Runs(func() tea.Cmd { return p.CopyText("its source", p.store.marketplace(added[0]).Source) }).Quiet())
	return slices.Concat(p.FailureActions(current.row), clearingMarks(p.ui, p.list, open), clearingMarks(p.ui, p.list, own...),
		[]keys.Action{keys.Add.As("add your own", "").Does(p.markets.askForMarketplace)},
		[]keys.Action{keys.Switch.Does(p.list.ToggleMark).As("mark", "mark a row that is not added yet").Quiet()},
		listActions(p.list, p.list.Items()))
}

func (p *marketplacesPage) status(item marketItem) rowStatus {
	market := item.market
	if s, ok := p.jobStatus(item.row); ok || market == nil {
		return s
	}
	switch {
	case !market.Enabled:
		return p.stateStatus(activity.Off, off, "")
	case market.NeedsAuth:
		return p.gitLoginStatus(market.Error)
	case market.Error != "":
		return p.stateStatus(activity.Failed, needsYou, "the last snapshot stays, because "+market.Error)
	}
	s := p.stateStatus(activity.Ready, ready, "")
	s.word = style.Age(market.Refreshed, p.Now())
	if len(market.Warnings) > 0 {
		s.problem = words.Count(len(market.Warnings), "warning") + "; " + keys.Diff.Name() + " shows them"
	}
	return s
}

func (p *marketplacesPage) Lines(width, height int) []string {
	return p.withImportOffer(width, height, p.rows)
}

func (p *marketplacesPage) rows(width, height int) []string {
	t := p.Theme
	items := p.list.Items()
	added := items[:len(p.store.marketplaces)]
	offers := items[len(p.store.marketplaces):]
	name := func(item marketItem) string { return item.row.Name }
	columns := table{widest(added, name, len("MARKETPLACE"), width/3), 7, 14}
	offerColumns := table{widest(offers, name, 1, width*3/5)}
	top := []string{columns.header(t, "MARKETPLACE", "PLUGINS", "REFRESHED", "SOURCE")}
	if len(added) == 0 {
		top = p.welcome(width, height)
	}
	return append(top, p.list.View(height-len(top), func(i int) widget.Row {
		item := items[i]
		s := p.status(items[i])
		text := offerColumns.line(t, style.Clean(item.row.Name), cmp.Or(s.word, t.Dim.Render(item.about)))
		if market := item.market; market != nil {
			text = columns.line(t, market.Name, fmt.Sprint(market.Entries), s.word, t.Dim.Render(sourceOf(market)))
		}
		drawn := p.drawRow(lookOf(p.list, i), s, text, width)
		if item.market == nil && (i == 0 || items[i-1].section != item.section) {
			drawn.Above = p.heading(i == 0, item.section, 0)
		}
		return drawn
	})...)
}

func (p *marketplacesPage) welcome(width, height int) []string {
	if height < 14 {
		return nil
	}
	return slices.Concat([]string{" " + p.Theme.Bold.Render("Welcome to plugrack")}, p.emptyText(width,
		"Install a plugin once, and use it in all your coding agents. Plugins come from marketplaces, and none is added until you say so: "+
			"press enter on one, or mark several with m first.")[1:], []string{""})
}

func (p *marketplacesPage) Caption(width int) string {
	var about string
	if current, _ := p.list.Current(); current.market != nil {
		about = p.Theme.Dim.Render(style.Clean(current.market.Description))
	}
	return p.Theme.Spread(about, p.markedNote(len(p.list.Marked(p.list.Items()))), width)
}

func sourceOf(market *catalog.Marketplace) string {
	if market.Ref == "" || strings.Contains(market.Source, market.Ref) {
		return style.Clean(market.Source)
	}
	return style.Clean(market.Source + "#" + market.Ref)
}

// selectRow puts the cursor on a row that has only just come.
func (p *marketplacesPage) selectRow(key string) {
	p.Refresh()
	p.list.Select(key)
}
