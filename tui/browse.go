package tui

import (
	"maps"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/catalog"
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
	itemOf  []int             // for each of the catalog's entries
	chosen  map[string]string // the marketplace, by name, where the user took one of several
	list    *widget.List[browseItem]

	marketplace, category string // "" for all
	usableOnly            bool

	nameWidth, marketplaceWidth int
	shortNames                  map[string]string
}

func newBrowsePage(u *ui, checks *prechecks, plugins *pluginFlow, installs *installFlow, agents *agentFlow, details *detailFlow) *browsePage {
	p := &browsePage{ui: u, checks: checks, plugins: plugins, installs: installs, agents: agents, details: details}
	p.list = widget.NewList(browseItem.name)
	p.chosen = map[string]string{}
	p.filter = newRankingFilter(u.Theme, p.list, p.narrow)
	return p
}

func (p *browsePage) Refresh() tea.Cmd {
	if p.catalog == p.store.catalog {
		return nil
	}
	p.catalog = p.store.catalog
	p.all, p.itemOf = groupByName(p.catalog.entries)
	p.shortNames = shortNames(p.store.marketplaces)
	p.nameWidth = widest(p.all, browseItem.name, len("PLUGIN"), 24)
	p.marketplaceWidth = widest(p.store.marketplaces, func(m catalog.Marketplace) string { return p.shortNames[m.Name] }, len("FROM"), 16)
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
	isHidden := func(e *catalog.Entry) bool {
		return p.marketplace != "" && e.Marketplace != p.marketplace ||
			p.category != "" && !strings.EqualFold(e.Category, p.category) ||
			p.usableOnly && e.Reason != ""
	}
	matches := p.catalog.index.Search(p.query())
	found := make([]browseItem, 0, len(matches))
	listed := make([]bool, len(p.all))
	for _, match := range matches {
		e := &p.catalog.entries[match.Index]
		i := p.itemOf[match.Index]
		if listed[i] || isHidden(e) {
			continue
		}
		listed[i] = true
		item := browseItem{offers: p.all[i].offers, best: e, matched: match.Positions}
		if slices.ContainsFunc(item.offers, isHidden) {
			item.offers = slices.DeleteFunc(slices.Clone(item.offers), isHidden)
		}
		found = append(found, item)
	}
	p.list.Set(found)
}

func (p *browsePage) offer(item browseItem) *catalog.Entry { return item.offer(p.chosen[item.name()]) }

// current returns the entry under the cursor.
func (p *browsePage) current() (*catalog.Entry, bool) {
	item, ok := p.list.Current()
	if !ok {
		return nil, false
	}
	return p.offer(item), true
}

// namesakeActions choose among the offers of the row under the cursor.
func (p *browsePage) namesakeActions() []keys.Action {
	item, ok := p.list.Current()
	if !ok {
		return nil
	}
	choose := func(step int) {
		count := len(item.offers)
		p.chosen[item.name()] = item.offers[(slices.Index(item.offers, p.offer(item))+step+count)%count].Marketplace
	}
	return append(keys.UnlessAll(len(item.offers) == 1, "No other marketplace has a plugin of this name.",
		keys.NextOffer.Does(func() { choose(1) }),
		keys.LastOffer.Does(func() { choose(-1) }),
	), keys.Mark.Does(func() {
		choose(0) // or another filter would change what the mark stands for
		p.list.ToggleMark()
	}))
}

// showOnly lifts every filter but that by marketplace, where "" means all.
func (p *browsePage) showOnly(marketplace string) {
	p.marketplace = marketplace
	p.category = ""
	p.usableOnly = false
	p.Clear()
	p.narrow()
	p.list.Move(-keys.Farthest)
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
	current, has := p.current()
	var entries []*catalog.Entry
	var reports []*plugins.Report
	for _, item := range targets(p.list, p.all) {
		e := p.offer(item)
		entries = append(entries, e)
		if r := p.store.installedFrom(e); r != nil {
			reports = append(reports, r)
		}
	}
	var failures []keys.Action
	var failed string // an entry whose name is taken can be installed under another
	if has {
		failures = p.FailureActions(p.rowOfEntry(current))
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
		[]keys.Action{keys.Open.As("open", "show all that it holds").Runs(func() tea.Cmd { return p.details.openEntry(current) }).Unless(!has, noPlugin)},
		p.namesakeActions(),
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
	if p.catalog == nil {
		p.Warn("The marketplaces are still being read.")
		return
	}
	counts := map[string]int{}
	entries := p.catalog.entries
	for i := range entries {
		counts[value(&entries[i])]++
	}
	delete(counts, "")
	options := []option{{value: "", label: "all", note: words.Count(len(entries), "plugin")}}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		options = append(options, option{name, name, words.Count(counts[name], "plugin")})
	}
	p.pick(title, options, *chosen, func(value string) tea.Cmd {
		*chosen = value
		p.narrow()
		return nil
	})
}

// restingOn returns the entry under the cursor, unless it is installed or a job is reading it.
func (p *browsePage) restingOn() string {
	e, ok := p.current()
	if !ok || p.Front() != shell.Page(p) || p.store.installedFrom(e) != nil || p.Jobs.At(shell.Row{Kind: entryRow, Name: e.Target()}) != nil {
		return ""
	}
	return e.Target()
}
