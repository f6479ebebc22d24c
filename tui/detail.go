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
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// detailFlow opens a plugin's detail, from where all that can be done to it is one key away.
type detailFlow struct {
	*ui
	loader   *loader
	checks   *prechecks
	plugins  *pluginFlow
	installs *installFlow
	setups   *setupFlow
	agents   *agentFlow
	policies *policyFlow
	skills   *skillFlow
}

// detailPage is one plugin: the pre-check of an entry, and the load state once it is installed.
type detailPage struct {
	*detailFlow
	name    string         // of an installed plugin,
	entry   *catalog.Entry // or else the entry that was opened
	outline widget.Outline
	width   int // that the outline was laid out for
	more    bool
}

// pluginKey is the outline's key for the plugin as a whole.
const pluginKey = " "

func (f *detailFlow) openPlugin(r *plugins.Report) tea.Cmd {
	f.Open(&detailPage{detailFlow: f, name: r.Name})
	return f.loader.loadOpened(r)
}

func (f *detailFlow) openEntry(e *catalog.Entry) tea.Cmd {
	f.Open(&detailPage{detailFlow: f, entry: e})
	if r := f.checks.reportOf(e); r != nil {
		return f.loader.loadOpened(r)
	}
	return f.checks.read(e.Target())
}

// report returns nil while an entry is unread, and once a plugin is removed.
func (p *detailPage) report() *plugins.Report {
	if p.entry != nil {
		return p.checks.reportOf(p.entry)
	}
	return p.store.plugin(p.name)
}

func (p *detailPage) row() shell.Row {
	if p.entry != nil {
		return p.rowOfEntry(p.entry)
	}
	return shell.Row{Kind: pluginRow, Name: p.name}
}

func (p *detailPage) Refresh() tea.Cmd {
	if p.entry == nil && p.report() == nil {
		p.Close(p)
	}
	p.layOut(p.Width() - 1)
	return nil
}

func (p *detailPage) layOut(width int) {
	r := p.report()
	var lines []widget.Line
	addText := func(text ...string) {
		for _, line := range text {
			lines = append(lines, widget.Line{Text: line})
		}
	}
	if r != nil {
		lines = append(lines, widget.Line{Text: p.Theme.Bold.Render(present.Title(*r)), Key: pluginKey})
	} else if p.entry != nil {
		lines = append(lines, widget.Line{Text: p.Theme.Bold.Render(style.Clean(p.entry.Name)), Key: pluginKey})
	}
	if s, _ := p.jobStatus(p.row()); s.problem != "" {
		addText(style.Hang(s.mark+" ", style.Clean(s.problem), width-1)...)
	}
	if r != nil {
		lines = append(lines, p.presenter(width-1).Report(*r)...)
	} else if p.entry != nil {
		addText(p.Prose(p.entry.Description)(width - 1)...)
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

func (p *detailPage) Actions() []keys.Action {
	r := p.report()
	actions := []keys.Action{p.BackAction(p)}
	switch {
	case r != nil && r.Installed:
		actions = slices.Concat(p.partActions(r), actions, p.plugins.pluginActions([]*plugins.Report{r}))
	case p.entry != nil:
		actions = append([]keys.Action{p.installs.installAction([]*catalog.Entry{p.entry})}, actions...)
		if r != nil {
			skill, _ := p.part(r)
			actions = append(actions,
				keys.Open.As("read", "read the skill").Runs(func() tea.Cmd { return p.skills.openOfferedSkill(p.entry.Target(), skill) }).
					Unless(skill == nil, "Move to a skill to read it; a server's tools show once it is installed."),
				keys.Copy.Runs(func() tea.Cmd { return p.copyReport(r) }))
		}
	}
	return slices.Concat(p.FailureActions(p.row()), p.readActions(r), actions, keys.Movement(&p.outline))
}

// partActions come before the plugin's own, and take their keys.
func (p *detailPage) partActions(r *plugins.Report) []keys.Action {
	owner := []string{r.Name}
	ref := []string{p.outline.Key()}
	busy := p.Jobs.Busy(shell.Row{Kind: pluginRow, Name: r.Name})
	toggle := func(state activity.State) keys.Action {
		if !r.Enabled {
			return p.installs.switchAction(owner, owner, true).Unless(busy, r.Name+stillBusy)
		}
		a := p.installs.switchAction(owner, ref, state == activity.Off)
		return a.As(strings.Replace(a.Label, " ", " part ", 1), "turn this part on or off").Unless(busy, r.Name+stillBusy)
	}
	switch skill, server := p.part(r); {
	case skill != nil:
		return []keys.Action{keys.Open.As("read", "read the skill").Runs(func() tea.Cmd { return p.skills.openSkill(skill.Ref) }), toggle(skill.State)}
	case server != nil:
		scope := policy.Scope{Plugin: r.Name, Server: server.Name}
		remote := server.Transport == manifest.TransportHTTP || server.Transport == manifest.TransportSSE
		return []keys.Action{
			p.setups.setUpAction(r, server),
			keys.Open.As("tools", "list its tools, with their schemas and rules").Does(func() { p.policies.openTools(scope) }),
			toggle(server.State),
			p.policies.ruleAction(scope),
			keys.Direct.Runs(func() tea.Cmd { return p.agents.switchDirect(scope, !server.Direct) }).QuietIf(!server.Direct && server.State != activity.NeedsAuth).
				Unless(!remote, "Only a remote MCP server can be reached directly."),
			p.loader.eagerAction(r.Name, server),
			p.setups.logoutAction(r, server),
		}
	}
	return []keys.Action{
		keys.Open.Unless(true, "Move to a part to open it."),
		p.policies.ruleAction(policy.Scope{Plugin: r.Name}).Quiet().Unless(len(r.MCPServers) == 0, "It has no server, and so no tools."),
	}
}

func (p *detailPage) Lines(width, height int) []string {
	if width != p.width {
		p.layOut(width)
	}
	t := p.Theme
	var visible []widget.Line
	visible, p.more = p.outline.View(height)
	lines := make([]string, len(visible))
	for i, line := range visible {
		text := strings.TrimPrefix(line.Text, "  ")
		current := line.Key != "" && line.Key == p.outline.Key()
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
	s, ok := p.jobStatus(p.row())
	if r != nil && r.Installed {
		s = p.pluginStatus(r)
		ok = true
	} else if j := p.Jobs.At(p.row()); j != nil {
		s = p.busyStatus(j.State())
		ok = true
	}
	if r == nil || ok && s.group == working {
		return s.mark + " " + s.word
	}
	return p.presenter(0).Verdict(*r)
}

func (p *detailPage) Caption(width int) string {
	t := p.Theme
	place := p.Tab().Key.Label
	more := ""
	if p.more {
		more = t.Dim.Render("more below")
	}
	if r := p.report(); r != nil {
		place += " " + t.Arrow + " " + style.Clean(r.Name)
	}
	return t.Spread(t.Dim.Render(place), more, width)
}

// readActions open the file, or the advice, that the line under the cursor stands for.
func (p *detailPage) readActions(r *plugins.Report) []keys.Action {
	if r == nil {
		return nil
	}
	if p.outline.Key() == present.AdviceKey {
		return []keys.Action{keys.Open.As("read", "list the notes").Does(func() {
			p.OpenText("Notes for the author of "+r.Name, "", func(width int) []string { return p.presenter(width).Advice(*r) })
		})}
	}
	file, ok := present.FileOf(p.outline.Key())
	if !ok {
		return nil
	}
	return []keys.Action{keys.Open.As("read", "read the file").Runs(func() tea.Cmd { return p.openFile(r, file) })}
}

// openFile may take a download, if the plugin is not installed.
func (p *detailPage) openFile(r *plugins.Report, file string) tea.Cmd {
	target := r.Name
	if !r.Installed {
		target = p.entry.Target()
	}
	title := r.Name + ": " + file
	j := &shell.Job{Verb: "reading", Passive: true}
	j.Do = func(ctx context.Context) (shell.FollowUp, error) {
		text, err := p.checks.service.Text(ctx, target, file)
		if err != nil {
			return nil, err
		}
		return p.OfferPage(title, j, func() { p.OpenFile(title, text) }), nil
	}
	return p.Start(j)
}
