package tui

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/gateway"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// toolsPage lists the tools that a server last listed, with their rules. It starts nothing.
type toolsPage struct {
	*filter
	m      *model
	server gateway.Scope
	all    []plugins.ServerTool
	read   bool
	list   *widget.List[plugins.ServerTool]
}

func (m *model) openTools(server gateway.Scope) {
	p := &toolsPage{m: m, server: server, list: widget.NewList(func(tool plugins.ServerTool) string { return tool.Name })}
	p.filter = newFilter(m.theme, "name or description", p.narrow)
	m.open(p)
}

func (p *toolsPage) refresh() tea.Cmd {
	return p.m.background(func(context.Context) (followUp, error) {
		tools, err := p.m.manager.ServerTools(p.server.Plugin, p.server.Server)
		return func() tea.Cmd {
			p.all, p.read = tools, true
			return p.narrow()
		}, err
	})
}

func (p *toolsPage) narrow() tea.Cmd {
	p.list.Set(slices.DeleteFunc(slices.Clone(p.all), func(tool plugins.ServerTool) bool {
		return !hasWords(tool.Name+" "+tool.Description, p.query())
	}))
	return nil
}

func (p *toolsPage) actions() []action {
	if p.typing() {
		return p.typingActions(p.list)
	}
	m := p.m
	current, has := p.list.Current()
	var scopes []gateway.Scope
	for _, tool := range targets(p.list, p.all) {
		scopes = append(scopes, gateway.Scope{Plugin: p.server.Plugin, Server: p.server.Server, Tool: tool.Name})
	}
	return slices.Concat(unlessAll(!has, "No tool is under the cursor.",
		keyOpen.as("schema", "show its description and schema").does(func() { m.openText(current.Name, schemaOf(current), m.toolText(current)) }),
		spending(p.list, m.ruleAction(scopes...))[0],
	), []action{p.startAction()}, listActions(p.list, p.all), []action{p.clearAction(), m.backAction(p)})
}

func schemaOf(tool plugins.ServerTool) string {
	var schema bytes.Buffer
	if json.Indent(&schema, tool.InputSchema, "", "  ") != nil {
		return "It has no schema."
	}
	return schema.String()
}

func (m *model) toolText(tool plugins.ServerTool) layout {
	return func(width int) []string {
		claim := "may change things"
		if tool.ReadOnly {
			claim = "read-only, which nothing checks"
		}
		return slices.Concat(
			m.presenter(width).Fields("Claims", claim, "Rule", string(tool.Rule)+", by "+string(tool.Basis)), []string{""},
			verbatim(tool.Description)(width), []string{"", m.theme.Title.Render("Arguments")},
			verbatim(schemaOf(tool))(width))
	}
}

func (p *toolsPage) lines(width, height int) []string {
	m, t, tools := p.m, p.m.theme, p.list.Items()
	title := " " + t.Bold.Render("Tools of "+style.Clean(p.server.String()))
	switch {
	case !p.read:
		return []string{title}
	case len(p.all) == 0:
		return append([]string{title}, m.advice(width, "It has listed no tools. They show here once the server is ready.")...)
	}
	columns := table{widest(p.all, func(tool plugins.ServerTool) string { return tool.Name }, 4, width*2/5), 5, 9}
	lines := []string{title, columns.header(t, "TOOL", "RULE", "CLAIMS", "DESCRIPTION")}
	return append(lines, p.list.View(height-len(lines), func(i int) widget.Row {
		tool, claim := tools[i], ""
		if tool.ReadOnly {
			claim = t.Dim.Render("read-only")
		}
		s := standing{mark: t.Warn.Render("?"), word: t.Warn.Render(string(tool.Rule))}
		switch tool.Rule {
		case gateway.Allow:
			s = standing{mark: t.Good.Render(t.Check), word: t.Good.Render(string(tool.Rule))}
		case gateway.Deny:
			s = standing{mark: t.Bad.Render(t.Cross), word: t.Bad.Render(string(tool.Rule))}
		}
		name := highlightWords(t, style.Clean(tool.Name), p.query(), t.Plain)
		return m.drawRow(lookOf(p.list, i), s, columns.line(t, name, s.word, claim, style.Clean(tool.Description)), width)
	})...)
}

func (p *toolsPage) preview(width int) []string {
	tool, ok := p.list.Current()
	if !ok {
		return nil
	}
	return append([]string{p.m.theme.Bold.Render(style.Clean(tool.Name))}, p.m.toolText(tool)(width)...)
}

func (p *toolsPage) caption(width int) string {
	t, marked := p.m.theme, p.m.markedNote(len(p.list.Marked(p.all)))
	text := p.line(width - style.Width(marked) - 2)
	if tool, ok := p.list.Current(); ok && text == "" {
		text = t.Dim.Render(string(tool.Rule) + ", by " + string(tool.Basis))
	}
	return t.Spread(text, marked, width)
}

// ruleAction sets the rule of plugins, servers or tools. It holds at once in running gateways.
func (m *model) ruleAction(scopes ...gateway.Scope) action {
	return keyRule.runs(func() tea.Cmd {
		return m.promptly(func(context.Context) (followUp, error) {
			rules, err := m.manager.Rules(scopes[0].Plugin)
			current := gateway.Inherit
			if entry := find(rules, func(e *gateway.Entry) bool { return e.Scope == scopes[0] }); entry != nil {
				current = entry.Rule
			}
			return effect(func() { m.pickRule(scopes, current) }), err
		})
	})
}

func (m *model) pickRule(scopes []gateway.Scope, current gateway.Rule) {
	which := scopes[0].String()
	if len(scopes) > 1 {
		which = style.Count(len(scopes), "tool")
	}
	m.pick("Calls to "+which, []option{
		{string(gateway.Allow), "allow", "run them; the agent's own prompt still applies"},
		{string(gateway.Ask), "ask", "wait for your answer each time"},
		{string(gateway.Deny), "deny", "refuse them"},
		{string(gateway.Inherit), "default", "follow the wider rule; with none, ask unless read-only"},
	}, string(current), func(rule string) tea.Cmd {
		return m.change("setting the rule", nil, "The rule for "+which+" is now "+rule+".", func(context.Context) (all []plugins.Notice, err error) {
			for _, scope := range scopes {
				notices, failed := m.manager.SetRule(scope, gateway.Rule(rule))
				all, err = append(all, notices...), errors.Join(err, failed)
			}
			return all, err
		})
	})
}
