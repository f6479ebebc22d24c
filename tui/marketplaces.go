package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// marketplacesView lists the marketplaces that are added, and those that could
// be. With nothing added it is the first-run screen, and offers the agents too.
type marketplacesView struct {
	m    *model
	list *widget.List[marketItem]
}

type marketItem struct {
	row     row // named by its source until it is added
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
	{ownSource, "a git repository or a folder"},
}

func newMarketplacesView(m *model) *marketplacesView {
	return &marketplacesView{m, widget.NewList(func(item marketItem) string { return item.section + item.row.name })}
}

func (v *marketplacesView) refresh() tea.Cmd {
	store := v.m.store
	var items []marketItem
	for i, market := range store.marketplaces {
		items = append(items, marketItem{row{marketplaceRow, market.Name}, addedSection, "", &store.marketplaces[i]})
	}
	var offers []marketItem
	for _, s := range suggestions {
		if !slices.ContainsFunc(store.marketplaces, func(market catalog.Marketplace) bool { return comesFrom(market, s.source) }) {
			offers = append(offers, marketItem{row: row{sourceRow, s.source}, section: suggestedSection, about: s.about})
		}
	}
	for _, source := range v.m.jobs.names(sourceRow) {
		if at := (row{sourceRow, source}); !slices.ContainsFunc(offers, func(item marketItem) bool { return item.row == at }) {
			offers = append(offers, marketItem{row: at, section: suggestedSection})
		}
	}
	items = append(items, offers...)
	for _, a := range store.agents {
		if a.Found && !a.Connected {
			items = append(items, marketItem{row: row{agentRow, a.Name}, section: agentsSection, about: "hand your plugins to " + a.Title})
		}
	}
	v.list.Set(items)
	return nil
}

// comesFrom tells whether a marketplace is a suggested one, however its URL is spelt.
func comesFrom(market catalog.Marketplace, source string) bool {
	spelt := strings.TrimSuffix(strings.ToLower(market.Source), ".git")
	return spelt == source || strings.HasSuffix(spelt, "github.com/"+source) || strings.HasSuffix(spelt, "github.com:"+source)
}

func (v *marketplacesView) actions() []action {
	m := v.m
	current, _ := v.list.Current()
	var added []string
	var offers []row
	anyOff := false
	for _, item := range targets(v.list, v.list.Items()) {
		if item.market != nil {
			added, anyOff = append(added, item.market.Name), anyOff || !item.market.Enabled
		} else if !m.jobs.busy(item.row) {
			offers = append(offers, item.row)
		}
	}
	open := keyOpen.as("add", "add it, or connect the agent").runs(func() tea.Cmd { return m.accept(offers) }).
		unless(len(offers) == 0, current.row.name+stillBusy)
	switch {
	case len(offers) == 0 && current.market != nil:
		open = keyOpen.as("browse", "browse its plugins").does(func() { m.browseOnly(current.row.name) }).
			unless(!current.market.Enabled, "It is off; space turns it on.")
	case len(offers) == 1 && offers[0].kind == agentRow:
		open.label = "connect"
	}
	own := unlessAll(len(added) == 0, "It is not added yet; enter adds it.",
		keyGitLogin.runs(func() tea.Cmd { return m.handOver(m.refreshing(added)) }).
			unless(current.market == nil || !current.market.NeedsAuth, "It needs no login."),
		keyRetry.as("refresh", "refresh it").runs(func() tea.Cmd { return m.start(m.refreshing(added)) }),
		keySwitch.as("turn "+onOrOff(anyOff), "show or hide its plugins in Browse").
			runs(func() tea.Cmd { return m.switchMarketplaces(added, anyOff) }),
		keyRemove.as("remove", "remove it; its plugins stay installed").does(func() { m.askToRemoveMarketplaces(added) }),
		keyDiff.as("details", "show its source, commit and warnings").does(func() { m.openMarketplace(m.store.marketplace(added[0])) }),
		keyLog.does(func() { m.open(newLogView(m, added[0])) }).quiet(),
		keyCopy.as("copy", "copy its source").runs(func() tea.Cmd { return m.copyText("its source", m.store.marketplace(added[0]).Source) }).quiet())
	return slices.Concat(m.mishapActions(current.row), spending(m, v.list, open), spending(m, v.list, own...),
		[]action{keyAdd.as("add your own", "").does(m.askForMarketplace)},
		[]action{keySwitch.does(v.list.ToggleMark).as("mark", "mark a row that is not added yet").quiet()},
		listActions(v.list, v.list.Items()))
}

func (v *marketplacesView) standing(item marketItem) standing {
	m, market := v.m, item.market
	if s, ok := m.jobStanding(item.row); ok || market == nil {
		return s
	}
	switch {
	case !market.Enabled:
		return m.inState(activity.Off, off, "")
	case market.NeedsAuth:
		return m.wantsGitLogin(market.Error)
	case market.Error != "":
		return m.inState(activity.Failed, needsYou, "the last snapshot stays, because "+market.Error)
	}
	s := m.inState(activity.Ready, ready, "")
	if s.word = style.Age(market.Refreshed, m.now()); len(market.Warnings) > 0 {
		s.trouble = style.Count(len(market.Warnings), "warning") + "; d shows them"
	}
	return s
}

func (v *marketplacesView) lines(width, height int) []string {
	m, t, items := v.m, v.m.theme, v.list.Items()
	added, offers := items[:len(m.store.marketplaces)], items[len(m.store.marketplaces):]
	name := func(item marketItem) string { return item.row.name }
	columns, offerColumns := table{widest(added, name, len("MARKETPLACE"), width/3), 7, 14}, table{widest(offers, name, 1, width*3/5)}
	top := []string{columns.header(t, "MARKETPLACE", "PLUGINS", "REFRESHED", "SOURCE")}
	if len(added) == 0 {
		top = v.welcome(width, height)
	}
	return append(top, v.list.View(height-len(top), func(i int) widget.Row {
		item, s := items[i], v.standing(items[i])
		text := offerColumns.line(t, style.Clean(item.row.name), cmp.Or(s.word, t.Dim.Render(item.about)))
		if market := item.market; market != nil {
			text = columns.line(t, market.Name, fmt.Sprint(market.Entries), s.word, t.Dim.Render(sourceOf(market)))
		}
		drawn := m.drawRow(lookOf(v.list, i), s, text, width)
		if item.market == nil && (i == 0 || items[i-1].section != item.section) {
			drawn.Above = m.heading(i == 0, item.section, 0)
		}
		return drawn
	})...)
}

func (v *marketplacesView) welcome(width, height int) []string {
	if height < 14 {
		return nil
	}
	return slices.Concat([]string{" " + v.m.theme.Bold.Render("Welcome to plugrack")}, v.m.advice(width,
		"Install a plugin once, and use it in Claude Code, Codex and Copilot. Plugins come from marketplaces, and none is added until you say so: "+
			"press enter on one, or mark several with m first.")[1:], []string{""})
}

func (v *marketplacesView) caption(width int) string {
	var about string
	if current, _ := v.list.Current(); current.market != nil {
		about = v.m.theme.Dim.Render(style.Clean(current.market.Description))
	}
	return v.m.theme.Spread(about, v.m.markedNote(len(v.list.Marked(v.list.Items()))), width)
}

func sourceOf(market *catalog.Marketplace) string {
	if market.Ref == "" || strings.Contains(market.Source, market.Ref) {
		return style.Clean(market.Source)
	}
	return style.Clean(market.Source + "#" + market.Ref)
}
