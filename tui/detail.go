package tui

import (
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// detailPage is one plugin: the pre-check of an entry, and the load state once it is installed.
type detailPage struct {
	m       *model
	name    string         // of an installed plugin,
	entry   *catalog.Entry // or else the entry that was opened
	outline widget.Outline
	width   int // that the outline was laid out for
	more    bool
}

// pluginKey is the outline's key for the plugin as a whole.
const pluginKey = " "

func (m *model) openPlugin(r *plugins.Report) tea.Cmd {
	m.open(&detailPage{m: m, name: r.Name})
	return m.look(r)
}

func (m *model) openEntry(e *catalog.Entry) tea.Cmd {
	m.open(&detailPage{m: m, entry: e})
	target := e.Target()
	if r := m.reportOf(e); r != nil {
		return m.look(r)
	}
	if m.jobs.at(row{entryRow, target}) != nil {
		return nil
	}
	return m.start(&job{verb: "reading", rows: rowsOf(entryRow, target), passive: true, do: func(ctx context.Context) (followUp, error) {
		report, err := m.manager.Reports.Info(ctx, target, report.Options{})
		if err != nil {
			return nil, err
		}
		return effect(func() { m.checks.keep(target, &precheck{report: report}) }), nil
	}})
}

// report returns nil while an entry is unread, and once a plugin is removed.
func (p *detailPage) report() *plugins.Report {
	if p.entry != nil {
		return p.m.reportOf(p.entry)
	}
	return p.m.store.plugin(p.name)
}

func (p *detailPage) row() row {
	if p.entry != nil {
		return p.m.rowOfEntry(p.entry)
	}
	return row{pluginRow, p.name}
}

func (p *detailPage) refresh() tea.Cmd {
	if p.entry == nil && p.report() == nil {
		p.m.close(p)
	}
	p.layOut(p.m.width - 1)
	return nil
}

func (p *detailPage) layOut(width int) {
	m, r := p.m, p.report()
	var lines []widget.Line
	addText := func(text ...string) {
		for _, line := range text {
			lines = append(lines, widget.Line{Text: line})
		}
	}
	if r != nil {
		lines = append(lines, widget.Line{Text: m.theme.Bold.Render(present.Title(*r)), Key: pluginKey})
	} else if p.entry != nil {
		lines = append(lines, widget.Line{Text: m.theme.Bold.Render(style.Clean(p.entry.Name)), Key: pluginKey})
	}
	if s, _ := m.jobStanding(p.row()); s.trouble != "" {
		addText(style.Hang(s.mark+" ", style.Clean(s.trouble), width-1)...)
	}
	if r != nil {
		lines = append(lines, m.presenter(width-1).Report(*r)...)
	} else if p.entry != nil {
		addText(m.prose(p.entry.Description)(width - 1)...)
	}
	p.width = width
	p.outline.Set(lines)
}

// part returns the skill or the server under the cursor; neither, on the plugin's own line.
func (p *detailPage) part(r *plugins.Report) (*report.Skill, *report.Server) {
	key := p.outline.Key()
	return find(r.Skills, func(s *report.Skill) bool { return s.Ref == key }),
		find(r.MCPServers, func(s *report.Server) bool { return r.Name+"/"+s.Name == key })
}

func (p *detailPage) actions() []action {
	m, r := p.m, p.report()
	actions := []action{m.backAction(p)}
	switch {
	case r != nil && r.Installed:
		actions = slices.Concat(p.partActions(r), actions, m.pluginActions([]*plugins.Report{r}))
	case p.entry != nil:
		actions = append([]action{m.installAction([]*catalog.Entry{p.entry})}, actions...)
		if r != nil {
			skill, _ := p.part(r)
			actions = append(actions,
				keyOpen.as("read", "read the skill").runs(func() tea.Cmd { return m.openOfferedSkill(p.entry.Target(), skill) }).
					unless(skill == nil, "Move to a skill to read it; a server's tools show once it is installed."),
				keyCopy.runs(func() tea.Cmd { return m.copyReport(r) }))
		}
	}
	return slices.Concat(m.mishapActions(p.row()), actions, movement(&p.outline))
}

// partActions come before the plugin's own, and take their keys.
func (p *detailPage) partActions(r *plugins.Report) []action {
	m, owner, ref := p.m, []string{r.Name}, []string{p.outline.Key()}
	busy := m.jobs.busy(row{pluginRow, r.Name})
	toggle := func(state activity.State) action {
		if !r.Enabled {
			return m.switchAction(owner, owner, true).unless(busy, r.Name+stillBusy)
		}
		a := m.switchAction(owner, ref, state == activity.Off)
		return a.as(strings.Replace(a.label, " ", " part ", 1), "turn this part on or off").unless(busy, r.Name+stillBusy)
	}
	switch skill, server := p.part(r); {
	case skill != nil:
		return []action{keyOpen.as("read", "read the skill").runs(func() tea.Cmd { return m.openSkill(skill.Ref) }), toggle(skill.State)}
	case server != nil:
		scope := policy.Scope{Plugin: r.Name, Server: server.Name}
		remote := server.Transport == manifest.TransportHTTP || server.Transport == manifest.TransportSSE
		return []action{
			m.setUpAction(r, server),
			keyOpen.as("tools", "list its tools, with their schemas and rules").does(func() { m.openTools(scope) }),
			toggle(server.State),
			m.ruleAction(scope),
			keyDirect.runs(func() tea.Cmd { return m.switchDirect(scope, !server.Direct) }).quietIf(!server.Direct && server.State != activity.NeedsAuth).
				unless(!remote, "Only a remote MCP server can be reached directly."),
			m.logoutAction(r, server),
		}
	}
	return []action{
		keyOpen.unless(true, "Move to a skill or a server to open it."),
		m.ruleAction(policy.Scope{Plugin: r.Name}).quiet().unless(len(r.MCPServers) == 0, "It has no server, and so no tools."),
	}
}

func (p *detailPage) lines(width, height int) []string {
	if width != p.width {
		p.layOut(width)
	}
	t := p.m.theme
	var visible []widget.Line
	visible, p.more = p.outline.View(height)
	lines := make([]string, len(visible))
	for i, line := range visible {
		text, current := strings.TrimPrefix(line.Text, "  "), line.Key != "" && line.Key == p.outline.Key()
		switch {
		case line.Key == pluginKey && current:
			lines[i] = t.Spread(" "+t.Accent.Render(t.Cursor)+" "+t.Selected.Render(ansi.Strip(text)), p.verdict(), width)
		case line.Key == pluginKey:
			lines[i] = t.Spread("   "+text, p.verdict(), width)
		case current:
			mark, rest, _ := strings.Cut(text, " ")
			lines[i] = " " + t.Accent.Render(t.Cursor) + " " + mark + " " + t.Selected.Render(style.Pad(ansi.Strip(rest), width-gutter))
		default:
			lines[i] = " " + line.Text
		}
	}
	return lines
}

func (p *detailPage) verdict() string {
	r := p.report()
	s, ok := p.m.jobStanding(p.row())
	if r != nil && r.Installed {
		s, ok = p.m.pluginStanding(r), true
	} else if j := p.m.jobs.at(p.row()); j != nil {
		s, ok = p.m.spinningAt(j.state()), true
	}
	if r == nil || ok && s.group == working {
		return s.mark + " " + s.word
	}
	return p.m.presenter(0).Verdict(*r)
}

func (p *detailPage) caption(width int) string {
	t, place, more := p.m.theme, keyTabs[p.m.tab].label, ""
	if p.more {
		more = t.Dim.Render("more below")
	}
	if r := p.report(); r != nil {
		place += " " + t.Arrow + " " + style.Clean(r.Name)
	}
	return t.Spread(t.Dim.Render(place), more, width)
}
