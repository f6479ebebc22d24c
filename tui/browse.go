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
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// browseView lists what the enabled marketplaces offer.
type browseView struct {
	*filter
	m       *model
	catalog *offerings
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

func newBrowseView(m *model) *browseView {
	v := &browseView{m: m, list: widget.NewList(func(item browseItem) string { return item.Target() })}
	v.filter = newRankingFilter(m.theme, v.list, v.narrow)
	return v
}

func (v *browseView) refresh() tea.Cmd {
	if v.catalog == v.m.store.catalog {
		return nil
	}
	v.catalog = v.m.store.catalog
	v.all = make([]browseItem, len(v.catalog.entries))
	for i := range v.all {
		v.all[i].Entry = &v.catalog.entries[i]
	}
	v.nameWidth = widest(v.all, func(item browseItem) string { return item.Name }, len("PLUGIN"), 30)
	v.marketplaceWidth = widest(v.all, func(item browseItem) string { return item.Marketplace }, len("MARKETPLACE"), 23)
	if market := v.m.store.marketplace(v.marketplace); market == nil || !market.Enabled {
		v.marketplace = ""
	}
	if v.catalog.err != nil {
		v.m.complain(v.catalog.err)
	}
	v.narrow()
	return nil
}

func (v *browseView) narrow() {
	if v.catalog == nil {
		return
	}
	matches := v.catalog.index.Search(v.query())
	found := make([]browseItem, 0, len(matches))
	for _, match := range matches {
		e := v.all[match.Index].Entry
		if (v.marketplace == "" || e.Marketplace == v.marketplace) && (v.category == "" || strings.EqualFold(e.Category, v.category)) &&
			(!v.usableOnly || e.Reason == "") {
			found = append(found, browseItem{e, match.Positions})
		}
	}
	v.list.Set(found)
}

// showOnly lifts every filter but that by marketplace, where "" means all.
func (v *browseView) showOnly(marketplace string) {
	v.marketplace, v.category, v.usableOnly = marketplace, "", false
	v.clear()
	v.narrow()
}

func (v *browseView) narrowedTo() []string {
	usable := ""
	if v.usableOnly {
		usable = "usable here"
	}
	return slices.DeleteFunc([]string{v.marketplace, style.Clean(v.category), usable}, func(s string) bool { return s == "" })
}

func (v *browseView) actions() []action {
	if v.typing() {
		return v.typingActions(v.list)
	}
	m := v.m
	current, has := v.list.Current()
	var entries []*catalog.Entry
	var reports []*plugins.Report
	for _, item := range targets(v.list, v.all) {
		entries = append(entries, item.Entry)
		if r := m.store.installedFrom(item.Entry); r != nil {
			reports = append(reports, r)
		}
	}
	var mishaps []action
	var failed string // an entry whose name is taken can be installed under another
	if has {
		if mishaps = m.mishapActions(m.rowOfEntry(current.Entry)); mishaps != nil {
			failed = current.Target()
		}
	}
	own := m.pluginActions(reports)
	for i := range own {
		own[i] = own[i].quietIf(own[i].name() != keySetUp.name() || len(reports) == 0 || !reports[0].State.NeedsUser())
	}
	return slices.Concat(mishaps,
		spending(m, v.list, m.installAction(entries)),
		spending(m, v.list, unlessAll(has && len(reports) == 0, "It is not installed; i installs it.", own...)...),
		[]action{keyOpen.as("open", "show all that it holds").runs(func() tea.Cmd { return m.openEntry(current.Entry) }).unless(!has, noPlugin)},
		[]action{m.connectAction().quietIf(len(m.store.connectedAgents()) > 0)},
		unlessAll(m.store.entryCount() == 0, "There is nothing to filter yet; 3 adds a marketplace.",
			v.startAction(),
			keyMarketplace.does(func() {
				v.pickFrom("Marketplace", &v.marketplace, func(e *catalog.Entry) string { return e.Marketplace })
			}),
			keyCategory.does(func() {
				v.pickFrom("Category", &v.category, func(e *catalog.Entry) string { return strings.ToLower(e.Category) })
			}),
			keyUsable.does(func() {
				v.usableOnly = !v.usableOnly
				v.narrow()
			})),
		[]action{m.installFromAction(failed), m.updateAllAction().quiet()},
		listActions(v.list, v.all),
		[]action{v.clearAction(), keyBack.as("show all", "show all marketplaces and categories").does(func() { v.showOnly("") }).
			unless(len(v.narrowedTo()) == 0, nothingBehind)})
}

// pickFrom lets the user set a filter to one of the values that entries have.
func (v *browseView) pickFrom(title string, chosen *string, value func(*catalog.Entry) string) {
	counts := map[string]int{}
	for _, item := range v.all {
		counts[value(item.Entry)]++
	}
	delete(counts, "")
	options := []option{{value: "", label: "all", note: style.Count(len(v.all), "plugin")}}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		options = append(options, option{name, name, style.Count(counts[name], "plugin")})
	}
	v.m.pick(title, options, *chosen, func(value string) tea.Cmd {
		*chosen = value
		v.narrow()
		return nil
	})
}

func (v *browseView) lines(width, height int) []string {
	m, t, items := v.m, v.m.theme, v.list.Items()
	switch {
	case v.catalog == nil:
		return m.advice(width, "Reading the marketplaces"+t.Ellipsis)
	case len(v.all) == 0:
		return m.advice(width, "No marketplace offers a plugin yet.", "Press 3 to add one, or to turn one on.")
	case len(items) == 0:
		return m.advice(width, "No plugin matches. Esc clears the filter; R refreshes the marketplaces.")
	}
	columns := table{min(v.nameWidth, width*3/8), min(v.marketplaceWidth, max(width/5, 15))}
	if v.marketplace != "" || len(m.store.marketplaces) == 1 {
		columns[1] = 0
	}
	header := columns.header(t, "PLUGIN", "MARKETPLACE", "DESCRIPTION")
	if only := v.narrowedTo(); len(only) > 0 {
		header = t.Spread(header, t.Warn.Render("only "+strings.Join(only, ", ")), width)
	}
	return append([]string{header}, v.list.View(height-1, func(i int) widget.Row {
		item, s := items[i], m.entryStanding(items[i].Entry)
		name, look := highlight(t, style.Clean(item.Name), item.matched), t.Plain
		if s.group == off && s.word == "" {
			name, look = t.Dim.Render(style.Clean(item.Name)), t.Dim
		}
		about := highlightWords(t, t.Cut(style.Clean(item.Description), width-columns[0]), v.query(), look)
		if s.word != "" {
			about = s.word
		}
		text := columns.line(t, name, t.Dim.Render(item.Marketplace), about)
		return m.drawRow(lookOf(v.list, i), s, text, width)
	})...)
}

func (v *browseView) preview(width int) []string {
	m := v.m
	item, ok := v.list.Current()
	if !ok {
		return nil
	}
	if r := m.reportOf(item.Entry); r != nil {
		return m.previewOf(r, width)
	}
	title := m.theme.Bold.Render(style.Clean(item.Name + " " + cmp.Or(item.Version, style.ShortCommit(item.Commit))))
	return append([]string{title}, m.prose(item.Description, fault.Problem{Cause: item.Reason, Fix: item.Fix}.Word(present.FixInKeys), m.unread(item.Entry))(width)...)
}

func (v *browseView) caption(width int) string {
	m, t := v.m, v.m.theme
	place := fmt.Sprintf("%d/%d", min(v.list.Index()+1, len(v.list.Items())), len(v.list.Items()))
	right := strings.TrimSpace(m.markedNote(len(v.list.Marked(v.all))) + "  " + t.Dim.Render(place))
	left := v.line(width - style.Width(right) - 2)
	if item, ok := v.list.Current(); ok && !v.typing() {
		if left != "" {
			left = t.Accent.Render("/") + " " + v.query() + "   "
		}
		if m.width < previewFrom {
			left += t.Dim.Render(m.contentsOf(item.Entry))
		}
	}
	return t.Spread(left, right, width)
}
