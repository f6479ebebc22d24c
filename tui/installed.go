package tui

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// installedPage lists the installed plugins, grouped by what they need.
type installedPage struct {
	*filter
	*ui
	plugins  *pluginFlow
	installs *installFlow
	details  *detailFlow
	usage    *usageFlow

	all   []installedItem
	index *marketplace.Index // made when first needed
	list  *widget.List[installedItem]

	nameWidth int
}

type installedItem struct {
	name    string
	report  *plugins.Report // nil while it is on its way in, or failed to come
	group   group
	matched []int
}

func newInstalledPage(u *ui, plugins *pluginFlow, installs *installFlow, details *detailFlow, usage *usageFlow) *installedPage {
	p := &installedPage{ui: u, plugins: plugins, installs: installs, details: details, usage: usage, list: widget.NewList(func(item installedItem) string { return item.name })}
	p.filter = newRankingFilter(u.Theme, p.list, p.narrow)
	return p
}

func (p *installedPage) Refresh() tea.Cmd {
	p.all = nil
	p.index = nil
	for i := range p.store.installed {
		r := &p.store.installed[i]
		p.all = append(p.all, installedItem{name: r.Name, report: r})
	}
	for _, name := range p.Jobs.Names(pluginRow) {
		if _, shown := p.jobStatus(shell.Row{Kind: pluginRow, Name: name}); shown && p.store.plugin(name) == nil {
			p.all = append(p.all, installedItem{name: name})
		}
	}
	for i, item := range p.all {
		p.all[i].group = p.status(item).group
		if p.store.inProject(item.name) {
			p.all[i].group = ofProject
		}
	}
	p.nameWidth = widest(p.all, func(item installedItem) string { return item.name }, 14, 30)
	slices.SortStableFunc(p.all, p.usage.compare)
	p.narrow()
	return nil
}

// selectRow puts the cursor on a row that has only just come.
func (p *installedPage) selectRow(name string) {
	p.Refresh()
	if !p.list.Select(name) {
		p.Clear() // the filter hides it
		p.list.Select(name)
	}
}

func (p *installedPage) selectFirst() {
	if items := p.list.Items(); len(items) > 0 {
		p.list.Select(items[0].name)
	}
}

func (p *installedPage) narrow() {
	if p.query() == "" {
		p.list.Set(p.all)
		return
	}
	if p.index == nil {
		docs := make([]marketplace.Document, len(p.all))
		for i, item := range p.all {
			docs[i].Name = item.name
			if item.report != nil {
				docs[i].Tags = item.report.Tags
				docs[i].Description = item.report.Description
			}
		}
		p.index = marketplace.NewIndex(docs)
	}
	var found []installedItem
	for _, match := range p.index.Search(p.query()) {
		item := p.all[match.Index]
		item.matched = match.Positions
		found = append(found, item)
	}
	p.list.Set(found)
}

func (p *installedPage) status(item installedItem) rowStatus {
	if item.report == nil {
		s, _ := p.jobStatus(shell.Row{Kind: pluginRow, Name: item.name})
		return s
	}
	return p.pluginStatus(item.report)
}

func (p *installedPage) Actions() []keys.Action {
	if p.Typing() {
		return p.typingActions(p.list)
	}
	current, _ := p.list.Current()
	var reports []*plugins.Report
	for _, item := range targets(p.list, p.all) {
		if item.report != nil {
			reports = append(reports, item.report)
		}
	}
	own := clearingMarks(p.ui, p.list, p.plugins.pluginActions(reports)...)
	// The footer may not hold all keys, so those of the list go among the plugin's, by how often they are wanted.
	after := func(key keys.Action, more ...keys.Action) {
		own = slices.Insert(own, slices.IndexFunc(own, func(a keys.Action) bool { return a.Name() == key.Name() })+1, more...)
	}
	sort := p.usage.sortAction(p.Refresh, p.selectFirst)
	offUnused := p.usage.offUnusedAction(p.Refresh)
	after(keys.Remove, p.startAction().Unless(len(p.all) == 0, "There is nothing to filter yet."))
	if p.usage.order == byState {
		after(keys.Switch, sort)
		own = append(own, offUnused.Quiet())
	} else {
		own = slices.Insert(own, 0, sort, offUnused)
	}
	return slices.Concat(
		p.FailureActions(shell.Row{Kind: pluginRow, Name: current.name}),
		[]keys.Action{keys.Open.As("open", "show its parts, and load it").Runs(func() tea.Cmd { return p.details.openPlugin(current.report) }).
			Unless(current.report == nil, noPlugin)},
		own,
		[]keys.Action{
			p.installs.updateAllAction(),
			p.installs.installFromAction(""),
			keys.Install.Unless(true, "2 browses the plugins that you can install; + installs from a source."),
		},
		listActions(p.list, p.all),
		[]keys.Action{p.clearAction()})
}

func (p *installedPage) Lines(width, height int) []string {
	return p.withImportOffer(width, height, p.rows)
}

func (p *installedPage) rows(width, height int) []string {
	t := p.Theme
	items := p.list.Items()
	switch {
	case len(p.all) == 0 && p.store.entryCount() > 0:
		return p.emptyText(width, "No plugin is installed yet.", "Press 2 to browse "+words.Count(p.store.entryCount(), "plugin")+", or + to install one from a repository, a folder or a URL.")
	case len(p.all) == 0:
		return p.emptyText(width, "No plugin is installed yet.", "Press 3 to add a marketplace, or + to install a plugin from a repository, a folder or a URL.")
	case len(items) == 0:
		return p.emptyText(width, "No installed plugin matches. Esc clears the filter.")
	case p.usage.order != byState:
		return p.usageLines(width, height)
	}
	columns := p.columns(width)
	header := columns.header(t, "PLUGIN", "VERSION", "SKILLS", "MCP", "STATE", "AGENTS")
	return append([]string{header}, p.list.View(height-1, func(i int) widget.Row {
		item := items[i]
		s := p.status(items[i])
		cells := []string{highlight(t, style.Clean(item.name), item.matched), "", "", "", s.word, ""}
		if r := item.report; r != nil {
			cells[1] = t.Dim.Render(style.Clean(r.Revision().String()))
			cells[5] = p.agentsCell(r)
			cells[2], cells[3] = present.Counts(*r)
		}
		drawn := p.drawRow(lookOf(p.list, i), s, columns.line(t, cells...), width)
		if p.query() == "" && (i == 0 || items[i-1].group != item.group) {
			size := slices.IndexFunc(items[i:], func(other installedItem) bool { return other.group != item.group })
			if size < 0 {
				size = len(items) - i
			}
			drawn.Above = p.heading(i == 0, item.group.String(), size)
		}
		return drawn
	})...)
}

func (p *installedPage) usageLines(width, height int) []string {
	t := p.Theme
	columns := p.usage.table(p.nameWidth, width)
	head := []string{columns.header(t, columns.titles...), columns.header(t, p.usage.totals(columns)...)}
	return append(head, p.list.View(height-len(head), func(i int) widget.Row {
		item := p.list.Items()[i]
		cells := append([]string{highlight(t, style.Clean(item.name), item.matched)}, p.usage.cells(columns, item)...)
		return p.drawRow(lookOf(p.list, i), p.status(item), columns.line(t, cells...), width)
	})...)
}

// The widths of Installed's columns.
const (
	versionWidth = 7
	skillsWidth  = 6
	serversWidth = 3
	stateWidth   = 17
	agentsWidth  = 14
)

func (p *installedPage) ListWidth() int {
	return gutter + table{p.nameWidth, versionWidth, skillsWidth, serversWidth, stateWidth}.width() + agentsWidth
}

// columns gives up the agents, and then the counts, before it cuts a name or a state.
func (p *installedPage) columns(width int) table {
	room := width - gutter - table{versionWidth, stateWidth}.width()
	name := min(p.nameWidth, room)
	columns := table{name, versionWidth, 0, 0, stateWidth, 0}
	room -= name
	if counts := (table{skillsWidth, serversWidth}).width(); room >= counts {
		columns[2] = skillsWidth
		columns[3] = serversWidth
		room -= counts
	}
	if room >= agentsWidth {
		columns[5] = agentsWidth
		room -= agentsWidth + columnGap
	}
	columns[4] += min(max(room, 0), 12)
	return columns
}

func (p *installedPage) Preview(width int) []string {
	current, _ := p.list.Current()
	if len(p.all) == 0 {
		return nil
	}
	if current.report == nil {
		return []string{}
	}
	return p.previewOf(current.report, width)
}

func (p *installedPage) Caption(width int) string {
	marked := p.markedNote(len(p.list.Marked(p.all)))
	text := p.line(width - style.Width(marked) - 2)
	if current, _ := p.list.Current(); text == "" && current.report != nil {
		text = p.lastSeen(current.report)
		if p.usage.order != byState {
			text = p.usage.caption(current.name)
		}
		if marked == "" {
			return p.wrapCaption(text, width)
		}
		text = p.Theme.Dim.Render(text)
	}
	return p.Theme.Spread(text, marked, width)
}

// lastSeen says who saw the state of a plugin's servers, and when.
func (u *ui) lastSeen(r *plugins.Report) string {
	var seen time.Time
	var by string
	for _, server := range r.MCPServers {
		if presence := present.Presence(server); presence != "" {
			return style.Clean(server.Name + " is " + presence)
		}
		if server.Seen.After(seen) {
			seen = server.Seen
			by = server.SeenBy
		}
	}
	switch {
	case u.linkProblem(r) != "":
		return "The agents keep the last edit that loaded"
	case r.UpdateProblem != "":
		return "Cannot update: " + u.updateProblem(r)
	case r.State == activity.Queued:
		return "Its servers have not been started yet; r loads them"
	case seen.IsZero():
		return "Installed " + style.Age(r.InstalledAt, u.Now())
	case by == activity.ByCheck:
		return "Checked " + style.Age(seen, u.Now())
	default:
		return "Seen by " + style.Clean(by) + " " + style.Age(seen, u.Now())
	}
}
