package tui

import (
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// installedView lists the installed plugins, grouped by what they need.
type installedView struct {
	*filter
	m     *model
	all   []installedItem
	index *marketplace.Index // made when first needed
	list  *widget.List[installedItem]
}

type installedItem struct {
	name    string
	report  *plugins.Report // nil while it is on its way in, or failed to come
	group   group
	matched []int
}

func newInstalledView(m *model) *installedView {
	v := &installedView{m: m, list: widget.NewList(func(item installedItem) string { return item.name })}
	v.filter = newRankingFilter(m.theme, v.list, v.narrow)
	return v
}

func (v *installedView) refresh() tea.Cmd {
	m := v.m
	v.all, v.index = nil, nil
	for i := range m.store.installed {
		r := &m.store.installed[i]
		v.all = append(v.all, installedItem{name: r.Name, report: r})
	}
	for _, name := range m.jobs.names(pluginRow) {
		if _, shown := m.jobStanding(row{pluginRow, name}); shown && m.store.plugin(name) == nil {
			v.all = append(v.all, installedItem{name: name})
		}
	}
	for i, item := range v.all {
		v.all[i].group = v.standing(item).group
	}
	slices.SortStableFunc(v.all, func(a, b installedItem) int { return int(a.group - b.group) })
	v.narrow()
	return nil
}

// selectRow puts the cursor on a row that has only just come.
func (v *installedView) selectRow(name string) {
	v.refresh()
	v.list.Select(name)
}

func (v *installedView) narrow() {
	if v.query() == "" {
		v.list.Set(v.all)
		return
	}
	if v.index == nil {
		docs := make([]marketplace.Document, len(v.all))
		for i, item := range v.all {
			if docs[i].Name = item.name; item.report != nil {
				docs[i].Tags, docs[i].Description = item.report.Tags, item.report.Description
			}
		}
		v.index = marketplace.NewIndex(docs)
	}
	var found []installedItem
	for _, match := range v.index.Search(v.query()) {
		item := v.all[match.Index]
		item.matched = match.Positions
		found = append(found, item)
	}
	v.list.Set(found)
}

func (v *installedView) standing(item installedItem) standing {
	if item.report == nil {
		s, _ := v.m.jobStanding(row{pluginRow, item.name})
		return s
	}
	return v.m.pluginStanding(item.report)
}

func (v *installedView) actions() []action {
	if v.typing() {
		return v.typingActions(v.list)
	}
	m := v.m
	current, _ := v.list.Current()
	var reports []*plugins.Report
	for _, item := range targets(v.list, v.all) {
		if item.report != nil {
			reports = append(reports, item.report)
		}
	}
	own := spending(m, v.list, m.pluginActions(reports)...)
	// The filter is wanted more often than the keys after x, and the footer may not hold all.
	own = slices.Insert(own, slices.IndexFunc(own, func(a action) bool { return a.name() == keyRemove.name() })+1,
		v.startAction().unless(len(v.all) == 0, "There is nothing to filter yet."))
	return slices.Concat(
		m.mishapActions(row{pluginRow, current.name}),
		[]action{keyOpen.as("open", "show its parts, and load it").runs(func() tea.Cmd { return m.openPlugin(current.report) }).
			unless(current.report == nil, noPlugin)},
		own,
		[]action{
			m.updateAllAction(),
			m.installFromAction(""),
			keyInstall.unless(true, "2 browses the plugins that you can install; + installs from a source."),
		},
		listActions(v.list, v.all),
		[]action{v.clearAction()})
}

func (v *installedView) lines(width, height int) []string {
	m, t, items := v.m, v.m.theme, v.list.Items()
	switch {
	case len(v.all) == 0 && m.store.entryCount() > 0:
		return m.advice(width, "No plugin is installed yet.", "Press 2 to browse "+style.Count(m.store.entryCount(), "plugin")+", or + to install one from a repository, a folder or a URL.")
	case len(v.all) == 0:
		return m.advice(width, "No plugin is installed yet.", "Press 3 to add a marketplace, or + to install a plugin from a repository, a folder or a URL.")
	case len(items) == 0:
		return m.advice(width, "No installed plugin matches. Esc clears the filter.")
	}
	columns := v.columns(width)
	header := columns.header(t, "PLUGIN", "VERSION", "SKILLS", "MCP", "STATE", "AGENTS")
	return append([]string{header}, v.list.View(height-1, func(i int) widget.Row {
		item, s := items[i], v.standing(items[i])
		cells := []string{highlight(t, style.Clean(item.name), item.matched), "", "", "", s.word, ""}
		if r := item.report; r != nil {
			cells[1], cells[5] = t.Dim.Render(style.Clean(r.Revision().String())), m.agentsCell(r)
			cells[2], cells[3] = present.Counts(*r)
		}
		drawn := m.drawRow(lookOf(v.list, i), s, columns.line(t, cells...), width)
		if v.query() == "" && (i == 0 || items[i-1].group != item.group) {
			size := slices.IndexFunc(items[i:], func(other installedItem) bool { return other.group != item.group })
			if size < 0 {
				size = len(items) - i
			}
			drawn.Above = m.heading(i == 0, item.group.String(), size)
		}
		return drawn
	})...)
}

// columns gives up the agents, and then the counts, before it cuts a name or a state.
func (v *installedView) columns(width int) table {
	const version, skills, servers, state, agents = 7, 6, 3, 16, 14
	room := width - gutter - (version + 2) - (state + 2)
	name := widest(v.all, func(item installedItem) string { return item.name }, 14, min(room, 30))
	columns := table{name, version, 0, 0, state, 0}
	if room -= name; room >= skills+servers+4 {
		columns[2], columns[3], room = skills, servers, room-skills-servers-4
	}
	if room >= agents {
		columns[5], room = agents, room-agents-2
	}
	columns[4] += min(max(room, 0), 12)
	return columns
}

func (v *installedView) preview(width int) []string {
	current, _ := v.list.Current()
	if len(v.all) == 0 {
		return nil
	}
	if current.report == nil {
		return []string{}
	}
	return v.m.previewOf(current.report, width)
}

func (v *installedView) caption(width int) string {
	marked := v.m.markedNote(len(v.list.Marked(v.all)))
	text := v.line(width - style.Width(marked) - 2)
	if current, _ := v.list.Current(); text == "" && current.report != nil {
		text = v.m.theme.Dim.Render(v.m.lastSeen(current.report))
	}
	return v.m.theme.Spread(text, marked, width)
}

// lastSeen says who saw the state of a plugin's servers, and when.
func (m *model) lastSeen(r *plugins.Report) string {
	var seen time.Time
	var by string
	for _, server := range r.MCPServers {
		if len(server.RunningIn) > 0 {
			return style.Clean(server.Name + " is running in " + strings.Join(server.RunningIn, ", "))
		}
		if server.Seen.After(seen) {
			seen, by = server.Seen, server.SeenBy
		}
	}
	switch {
	case r.UpdateProblem != "":
		return "Cannot update: " + style.Clean(fault.Problem{Cause: r.UpdateProblem, Fix: r.UpdateFix}.Word(present.FixInKeys))
	case r.State == activity.Queued:
		return "Its servers have not been started yet; r loads them"
	case seen.IsZero():
		return "Installed " + style.Age(r.InstalledAt, m.now())
	case by == activity.ByCheck:
		return "Checked " + style.Age(seen, m.now())
	default:
		return "Seen by " + style.Clean(by) + " " + style.Age(seen, m.now())
	}
}
