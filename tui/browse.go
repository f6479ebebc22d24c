package tui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// browsePage lists what the enabled marketplaces offer.
type browsePage struct {
	*filter
	*ui
	checks   *prechecks
	plugins  *pluginFlow
	installs *installFlow
	agents   *agentFlow
	details  *detailFlow

	catalog *catalogState
	all     []browseItem
	list    *widget.List[browseItem]

	marketplace, category string // "" for all
	usableOnly            bool

	nameWidth, marketplaceWidth int
}

type browseItem struct {
	*catalog.Entry
	matched []int
}

func newBrowsePage(u *ui, checks *prechecks, plugins *pluginFlow, installs *installFlow, agents *agentFlow, details *detailFlow) *browsePage {
	p := &browsePage{ui: u, checks: checks, plugins: plugins, installs: installs, agents: agents, details: details}
	p.list = widget.NewList(func(item browseItem) string { return item.Target() })
	p.filter = newRankingFilter(u.Theme, p.list, p.narrow)
	return p
}

func (p *browsePage) Refresh() tea.Cmd {
	if p.catalog == p.store.catalog {
		return nil
	}
	p.catalog = p.store.catalog
	p.all = make([]browseItem, len(p.catalog.entries))
	for i := range p.all {
		p.all[i].Entry = &p.catalog.entries[i]
	}
	p.nameWidth = widest(p.all, func(item browseItem) string { return item.Name }, len("PLUGIN"), 30)
	p.marketplaceWidth = widest(p.all, func(item browseItem) string { return item.Marketplace }, len("MARKETPLACE"), 23)
	if market := p.store.marketplace(p.marketplace); market == nil || !market.Enabled {
		p.marketplace = ""
	}
	if p.catalog.err != nil {
		p.Fail(p.catalog.err)
	}
	p.narrow()
	return nil
}

func (p *browsePage) narrow() {
	if p.catalog == nil {
		return
	}
	matches := p.catalog.index.Search(p.query())
	found := make([]browseItem, 0, len(matches))
	for _, match := range matches {
		e := p.all[match.Index].Entry
		if (p.marketplace == "" || e.Marketplace == p.marketplace) && (p.category == "" || strings.EqualFold(e.Category, p.category)) &&
			(!p.usableOnly || e.Reason == "") {
			found = append(found, browseItem{e, match.Positions})
		}
	}
	p.list.Set(found)
}

// showOnly lifts every filter but that by marketplace, where "" means all.
func (p *browsePage) showOnly(marketplace string) {
	p.marketplace = marketplace
	p.category = ""
	p.usableOnly = false
	p.Clear()
	p.narrow()
}

func (p *browsePage) narrowedTo() []string {
	usable := ""
	if p.usableOnly {
		usable = "usable here"
	}
	return slices.DeleteFunc([]string{p.marketplace, style.Clean(p.category), usable}, func(s string) bool { return s == "" })
}

func (p *browsePage) Actions() []keys.Action {
	if p.Typing() {
		return p.typingActions(p.list)
	}
	current, has := p.list.Current()
	var entries []*catalog.Entry
	var reports []*plugins.Report
	for _, item := range targets(p.list, p.all) {
		entries = append(entries, item.Entry)
		if r := p.store.installedFrom(item.Entry); r != nil {
			reports = append(reports, r)
		}
	}
	var failures []keys.Action
	var failed string // an entry whose name is taken can be installed under another
	if has {
		failures = p.FailureActions(p.rowOfEntry(current.Entry))
		if failures != nil {
			failed = current.Target()
		}
	}
	own := p.plugins.pluginActions(reports)
	for i := range own {
		own[i] = own[i].QuietIf(own[i].Name() != keys.SetUp.Name() || len(reports) == 0 || !reports[0].State.NeedsUser())
	}
	return slices.Concat(failures,
		clearingMarks(p.ui, p.list, p.installs.installAction(entries)),
		clearingMarks(p.ui, p.list, keys.UnlessAll(has && len(reports) == 0, "It is not installed; i installs it.", own...)...),
		[]keys.Action{keys.Open.As("open", "show all that it holds").Runs(func() tea.Cmd { return p.details.openEntry(current.Entry) }).Unless(!has, noPlugin)},
		[]keys.Action{p.agents.connectAction().QuietIf(len(p.store.connectedAgents()) > 0)},
		keys.UnlessAll(p.store.entryCount() == 0, "There is nothing to filter yet; 3 adds a marketplace.",
			p.startAction(),
			keys.Marketplace.Does(func() {
				p.pickFrom("Marketplace", &p.marketplace, func(e *catalog.Entry) string { return e.Marketplace })
			}),
			keys.Category.Does(func() {
				p.pickFrom("Category", &p.category, func(e *catalog.Entry) string { return strings.ToLower(e.Category) })
			}),
			keys.Usable.Does(func() {
				p.usableOnly = !p.usableOnly
				p.narrow()
			})),
		[]keys.Action{p.installs.installFromAction(failed), p.installs.updateAllAction().Quiet()},
		listActions(p.list, p.all),
		[]keys.Action{p.clearAction(), keys.Back.As("show all", "show all marketplaces and categories").Does(func() { p.showOnly("") }).
			Unless(len(p.narrowedTo()) == 0, nothingBehind)})
}

// pickFrom lets the user set a filter to one of the values that entries have.
func (p *browsePage) pickFrom(title string, chosen *string, value func(*catalog.Entry) string) {
	counts := map[string]int{}
	for _, item := range p.all {
		counts[value(item.Entry)]++
	}
	delete(counts, "")
	options := []option{{value: "", label: "all", note: words.Count(len(p.all), "plugin")}}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		options = append(options, option{name, name, words.Count(counts[name], "plugin")})
	}
	p.pick(title, options, *chosen, func(value string) tea.Cmd {
		*chosen = value
		p.narrow()
		return nil
	})
}

func (p *browsePage) Lines(width, height int) []string {
	t := p.Theme
	items := p.list.Items()
	switch {
	case p.catalog == nil:
		return p.emptyText(width, "Reading the marketplaces"+t.Ellipsis)
	case len(p.all) == 0:
		return p.emptyText(width, "No marketplace offers a plugin yet.", "Press 3 to add one, or to turn one on.")
	case len(items) == 0:
		return p.emptyText(width, "No plugin matches. Esc clears the filter; R refreshes the marketplaces.")
	}
	columns := table{min(p.nameWidth, width*3/8), min(p.marketplaceWidth, max(width/5, 15))}
	if p.marketplace != "" || len(p.store.marketplaces) == 1 {
		columns[1] = 0
	}
	header := columns.header(t, "PLUGIN", "MARKETPLACE", "DESCRIPTION")
	if only := p.narrowedTo(); len(only) > 0 {
		header = t.Spread(header, t.Warn.Render("only "+strings.Join(only, ", ")), width)
	}
	return append([]string{header}, p.list.View(height-1, func(i int) widget.Row {
		item := items[i]
		s := p.checks.entryStatus(items[i].Entry)
		name := highlight(t, style.Clean(item.Name), item.matched)
		look := t.Plain
		if s.group == off && s.word == "" {
			name = t.Dim.Render(style.Clean(item.Name))
			look = t.Dim
		}
		about := highlightWords(t, t.Cut(style.Clean(item.Description), width-columns[0]), p.query(), look)
		if s.word != "" {
			about = s.word
		}
		text := columns.line(t, name, t.Dim.Render(item.Marketplace), about)
		return p.drawRow(lookOf(p.list, i), s, text, width)
	})...)
}

func (p *browsePage) Preview(width int) []string {
	item, ok := p.list.Current()
	if !ok {
		return nil
	}
	if r := p.checks.reportOf(item.Entry); r != nil {
		return p.previewOf(r, width)
	}
	title := p.Theme.Bold.Render(style.Clean(item.Name + " " + cmp.Or(item.Version, report.ShortCommit(item.Commit))))
	return append([]string{title}, p.Prose(item.Description, fault.Problem{Cause: item.Reason, Fix: item.Fix}.Word(p.wordFix), p.checks.whyUnread(item.Entry))(width)...)
}

func (p *browsePage) Caption(width int) string {
	t := p.Theme
	place := fmt.Sprintf("%d/%d", min(p.list.Index()+1, len(p.list.Items())), len(p.list.Items()))
	right := strings.TrimSpace(p.markedNote(len(p.list.Marked(p.all))) + "  " + t.Dim.Render(place))
	left := p.line(width - style.Width(right) - 2)
	if item, ok := p.list.Current(); ok && !p.Typing() {
		if left != "" {
			left = t.Accent.Render("/") + " " + p.query() + "   "
		}
		if p.Width() < shell.PreviewFrom {
			left += t.Dim.Render(p.checks.contentsOf(item.Entry))
		}
	}
	return t.Spread(left, right, width)
}

// restingOn returns the entry under the cursor, unless it is installed or a job is reading it.
func (p *browsePage) restingOn() string {
	item, ok := p.list.Current()
	if !ok || p.Front() != shell.Page(p) || p.store.installedFrom(item.Entry) != nil || p.Jobs.At(shell.Row{Kind: entryRow, Name: item.Target()}) != nil {
		return ""
	}
	return item.Target()
}
