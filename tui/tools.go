package tui

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// toolsPage lists the tools that a server last listed, with their rules. It starts nothing.
type toolsPage struct {
	*listing[policy.ServerTool]
	server   policy.Scope
	policies *policyFlow
}

func (f *policyFlow) openTools(server policy.Scope) {
	read := func() ([]policy.ServerTool, error) { return f.service.ServerTools(server.Plugin, server.Server) }
	f.Open(&toolsPage{newListing(f.ui, read,
		func(tool policy.ServerTool) string { return tool.Name },
		func(tool policy.ServerTool) string { return tool.Name + " " + tool.Description }), server, f})
}

func (p *toolsPage) Actions() []keys.Action {
	if p.Typing() {
		return p.typingActions(p.list)
	}
	current, has := p.list.Current()
	var scopes []policy.Scope
	for _, tool := range targets(p.list, p.all) {
		scopes = append(scopes, policy.Scope{Plugin: p.server.Plugin, Server: p.server.Server, Tool: tool.Name})
	}
	return slices.Concat(keys.UnlessAll(!has, "No tool is under the cursor.",
		keys.Open.As("schema", "show its description and schema").Does(func() { p.OpenText(current.Name, schemaOf(current), p.toolText(current)) }),
		clearingMarks(p.ui, p.list, p.policies.ruleAction(scopes...))[0],
	), []keys.Action{p.startAction()}, listActions(p.list, p.all), []keys.Action{p.clearAction(), p.BackAction(p)})
}

func schemaOf(tool policy.ServerTool) string {
	var schema bytes.Buffer
	if json.Indent(&schema, tool.InputSchema, "", "  ") != nil {
		return "It has no schema."
	}
	return schema.String()
}

func ruleText(d policy.Decision) string {
	if d.Basis == policy.ByDefault {
		return "the agent's prompt; other clients ask"
	}
	return string(d.Rule) + ", by " + string(d.Basis)
}

func (u *ui) toolText(tool policy.ServerTool) shell.Layout {
	return func(width int) []string {
		claim := "may change things"
		if tool.ReadOnly {
			claim = "read-only, which nothing checks"
		}
		return slices.Concat(
			u.presenter(width).Fields("Claims", claim, "Rule", ruleText(tool.Decision)), []string{""},
			shell.Verbatim(tool.Description)(width), []string{"", u.Theme.Title.Render("Arguments")},
			shell.Verbatim(schemaOf(tool))(width))
	}
}

func (p *toolsPage) Lines(width, height int) []string {
	t := p.Theme
	tools := p.list.Items()
	title := " " + t.Bold.Render("Tools of "+style.Clean(p.server.String()))
	if len(tools) == 0 {
		return p.emptyLines(title, "It has listed no tools. They show here once the server is ready.", width)
	}
	columns := table{widest(p.all, func(tool policy.ServerTool) string { return tool.Name }, 4, width*2/5), 5, 9}
	lines := []string{title, columns.header(t, "TOOL", "RULE", "CLAIMS", "DESCRIPTION")}
	return append(lines, p.list.View(height-len(lines), func(i int) widget.Row {
		tool := tools[i]
		claim := ""
		if tool.ReadOnly {
			claim = t.Dim.Render("read-only")
		}
		s := rowStatus{mark: t.Warn.Render("?"), word: t.Warn.Render(string(tool.Rule))}
		switch {
		case tool.Basis == policy.ByDefault:
			s.word = t.Warn.Render("agent")
		case tool.Rule == policy.Allow:
			s = rowStatus{mark: t.Good.Render(t.Check), word: t.Good.Render(string(tool.Rule))}
		case tool.Rule == policy.Deny:
			s = rowStatus{mark: t.Bad.Render(t.Cross), word: t.Bad.Render(string(tool.Rule))}
		}
		name := highlightWords(t, style.Clean(tool.Name), p.query(), t.Plain)
		return p.drawRow(lookOf(p.list, i), s, columns.line(t, name, s.word, claim, style.Clean(tool.Description)), width)
	})...)
}

func (p *toolsPage) Preview(width int) []string {
	tool, ok := p.list.Current()
	if !ok {
		return nil
	}
	return append([]string{p.Theme.Bold.Render(style.Clean(tool.Name))}, p.toolText(tool)(width)...)
}

func (p *toolsPage) Caption(width int) string {
	t := p.Theme
	marked := p.markedNote(len(p.list.Marked(p.all)))
	text := p.line(width - style.Width(marked) - 2)
	if tool, ok := p.list.Current(); ok && text == "" {
		text = t.Dim.Render(ruleText(tool.Decision))
	}
	return t.Spread(text, marked, width)
}

func (p *toolsPage) ListWidth() int { return 66 }
