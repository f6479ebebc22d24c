package tui

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// toolsPage lists the tools that a server last listed, with their rules. It starts nothing.
type toolsPage struct {
	*listing[policy.ServerTool]
	server policy.Scope
}

func (m *model) openTools(server policy.Scope) {
	read := func() ([]policy.ServerTool, error) { return m.manager.Policy.ServerTools(server.Plugin, server.Server) }
	m.open(&toolsPage{newListing(m, read,
		func(tool policy.ServerTool) string { return tool.Name },
		func(tool policy.ServerTool) string { return tool.Name + " " + tool.Description }), server})
}

func (p *toolsPage) actions() []action {
	if p.typing() {
		return p.typingActions(p.list)
	}
	m := p.m
	current, has := p.list.Current()
	var scopes []policy.Scope
	for _, tool := range targets(p.list, p.all) {
		scopes = append(scopes, policy.Scope{Plugin: p.server.Plugin, Server: p.server.Server, Tool: tool.Name})
	}
	return slices.Concat(unlessAll(!has, "No tool is under the cursor.",
		keyOpen.as("schema", "show its description and schema").does(func() { m.openText(current.Name, schemaOf(current), m.toolText(current)) }),
		spending(m, p.list, m.ruleAction(scopes...))[0],
	), []action{p.startAction()}, listActions(p.list, p.all), []action{p.clearAction(), m.backAction(p)})
}

func schemaOf(tool policy.ServerTool) string {
	var schema bytes.Buffer
	if json.Indent(&schema, tool.InputSchema, "", "  ") != nil {
		return "It has no schema."
	}
	return schema.String()
}

func (m *model) toolText(tool policy.ServerTool) layout {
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
	if len(tools) == 0 {
		return p.emptyLines(title, "It has listed no tools. They show here once the server is ready.", width)
	}
	columns := table{widest(p.all, func(tool policy.ServerTool) string { return tool.Name }, 4, width*2/5), 5, 9}
	lines := []string{title, columns.header(t, "TOOL", "RULE", "CLAIMS", "DESCRIPTION")}
	return append(lines, p.list.View(height-len(lines), func(i int) widget.Row {
		tool, claim := tools[i], ""
		if tool.ReadOnly {
			claim = t.Dim.Render("read-only")
		}
		s := standing{mark: t.Warn.Render("?"), word: t.Warn.Render(string(tool.Rule))}
		switch tool.Rule {
		case policy.Allow:
			s = standing{mark: t.Good.Render(t.Check), word: t.Good.Render(string(tool.Rule))}
		case policy.Deny:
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
