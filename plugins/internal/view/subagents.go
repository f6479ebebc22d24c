package view

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// claudeModels are the names that only Claude Code turns into a model's.
var claudeModels = []string{"sonnet", "opus", "haiku", "fable", "inherit"}

func (b *builder) addSubagent(p prompt) error {
	b.removeServers(p.document, p.name)
	switch {
	case b.Dialect.ExportSubagent != nil:
		return b.exportSubagent(p)
	case p.forCopilot && !b.isCopilots():
		toClaude(p)
	case !p.forCopilot && b.isCopilots() && slices.Contains(claudeModels, strings.ToLower(p.text("model"))):
		p.remove("model")
	}
	if prefix := b.Dialect.GrantPrefix; prefix != nil {
		tools := p.words("tools")
		renamed := make([]string, len(tools))
		for i, tool := range tools {
			renamed[i] = b.renameTools(tool, toolNaming{prefix: prefix, all: "*"})
		}
		if !slices.Equal(tools, renamed) {
			p.setList("tools", renamed)
		}
	}
	return b.putDocument(p.place, p.source, p.document)
}

func (b *builder) removeServers(d *document, name string) {
	copilots := d.remove("mcp-servers")
	claudes := d.remove("mcpServers")
	if copilots || claudes {
		b.note("agent %s goes without its own servers, which would bypass the gateway", name)
	}
}

// removeUnreadServers covers the subagents that the agent may find though they were not meant for it.
func (b *builder) removeUnreadServers() {
	for _, site := range b.Package.ServerSites {
		if _, done := b.overlay[site.Path]; done || site.Kind != manifest.SiteAgent {
			continue
		}
		d, err := b.readDocument(site.Path)
		if err == nil {
			d.remove(site.Field)
			err = b.putDocument(site.Path, site.Path, d)
		}
		if err != nil {
			b.leaveOut(site.Path)
		}
	}
}

func (b *builder) exportSubagent(p prompt) error {
	if p.text("description") == "" || strings.TrimSpace(p.body) == "" {
		b.note("agent %s is left out: %s needs its description and its instructions", p.name, b.Dialect.Title)
		return nil
	}
	if p.forCopilot {
		toClaude(p)
	}
	name := manifest.MakeName(cmp.Or(p.text("name"), p.name))
	file := name + ".toml"
	if slices.Contains(b.Subagents, file) {
		b.note("of two agents called %s, the first is used", name)
		return nil
	}
	tools := p.words("tools")
	if len(tools) > 0 {
		b.note("%s cannot limit a subagent to some tools; one that may not write gets a read-only sandbox", b.Dialect.Title)
	}
	data, err := b.Dialect.ExportSubagent(Subagent{
		Name: b.Name + ":" + name, Description: p.text("description"), Instructions: b.translate(p.body),
		ReadOnly: len(tools) > 0 && !slices.ContainsFunc(tools, writes),
	})
	b.overlay[path.Join(SubagentDir, file)] = data
	b.Subagents = append(b.Subagents, file)
	return err
}

func writes(tool string) bool {
	return tool == "*" || strings.HasPrefix(tool, "Bash") || strings.Contains(tool, "Edit") || strings.HasPrefix(tool, "Write")
}

// toClaude puts a Copilot agent in Claude's terms.
func toClaude(p prompt) {
	p.remove("model") // by a name that Claude does not know
	if p.index("description") >= 0 {
		p.set("name", manifest.MakeName(p.name))
	}
	if tools := p.words("tools"); slices.Contains(tools, "*") {
		p.remove("tools")
	} else if p.index("tools") >= 0 {
		p.set("tools", strings.Join(claudeTools(tools), ", "))
	}
}

// claudeTools translates the tools that a Copilot agent is limited to. To Claude an empty list
// means all tools, so an agent with none that it knows may only read.
func claudeTools(copilots []string) []string {
	var tools []string
	for _, tool := range copilots {
		set, _, _ := strings.Cut(strings.ToLower(tool), "/")
		switch set {
		case "read", "view":
			tools = append(tools, "Read")
		case "search", "codebase", "grep", "glob":
			tools = append(tools, "Read", "Grep", "Glob")
		case "edit", "editfiles", "write":
			tools = append(tools, "Read", "Edit", "Write")
		case "execute", "shell", "bash", "runcommands", "runinterminal":
			tools = append(tools, "Bash")
		case "web", "fetch", "webfetch", "websearch":
			tools = append(tools, "WebFetch", "WebSearch")
		}
	}
	slices.Sort(tools)
	if len(tools) == 0 {
		return []string{"Read"}
	}
	return slices.Compact(tools)
}
