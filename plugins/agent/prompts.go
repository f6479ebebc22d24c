package agent

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// A prompt is a command, an agent or an output style.
type prompt struct {
	*document
	name       string // may hold folders, which Claude makes a namespace of
	forCopilot bool
}

// addPrompts puts commands, agents and output styles in their default folders, wherever the package has them.
func (b *builder) addPrompts() error {
	for _, kind := range []struct {
		manifest.PartKind
		add func(prompt) error
	}{
		{manifest.PartCommands, b.addCommand},
		{manifest.PartAgents, b.addAgent},
		{manifest.PartOutputStyles, func(p prompt) error { return b.writeDocument("output-styles/"+p.flatName()+".md", p.document) }},
	} {
		for _, p := range b.prompts(kind.PartKind) {
			if err := kind.add(p); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p prompt) flatName() string { return strings.ReplaceAll(p.name, "/", "-") }

// prompts reads all of one kind. Of namesakes written for different agents, it takes this agent's.
func (b *builder) prompts(kind manifest.PartKind) []prompt {
	byName := map[string]prompt{}
	for _, part := range b.parts(kind) {
		for _, p := range slices.Concat(b.filePrompts(part), b.inlinePrompts(part)) {
			earlier, taken := byName[p.flatName()]
			if taken && earlier.forCopilot == p.forCopilot && earlier.body != p.body {
				b.note("of two %s called %s, the first is used", kind, p.name)
			}
			if !taken || earlier.forCopilot != p.forCopilot && p.forCopilot == (b.agent == Copilot) {
				byName[p.flatName()] = p
			}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b prompt) int { return cmp.Compare(a.name, b.name) })
}

func (b *builder) filePrompts(part manifest.Part) []prompt {
	var prompts []prompt
	for _, file := range part.Files {
		d, err := b.readDocument(file)
		if err != nil {
			b.note("%s is left out: %v", file, err)
			continue
		}
		name, inFolder := strings.CutPrefix(file, part.Path+"/")
		if !inFolder {
			name = path.Base(file)
		}
		name, copilots := strings.CutSuffix(strings.TrimSuffix(name, path.Ext(name)), ".agent")
		copilots = copilots || b.plugin.Package.Format == manifest.FormatCopilot || strings.HasPrefix(file, "com.github.copilot/")
		prompts = append(prompts, prompt{d, strings.TrimSuffix(name, ".prompt"), copilots})
	}
	return prompts
}

// inlinePrompts reads Claude's other way to declare commands: a map of name to file or text.
func (b *builder) inlinePrompts(part manifest.Part) []prompt {
	var inline map[string]struct{ Source, Content, Description, ArgumentHint string }
	if len(part.Inline) > 0 && json.Unmarshal(part.Inline, &inline) != nil {
		b.note("the %s in its manifest are left out: they are no map of name to source or content", part.Kind)
		return nil
	}
	var prompts []prompt
	for _, name := range slices.Sorted(maps.Keys(inline)) {
		entry := inline[name]
		d, err := parseDocument(entry.Content)
		if entry.Source != "" {
			d, err = b.readDocument(path.Clean(entry.Source))
		}
		if err != nil {
			b.note("%s is left out: %v", name, err)
			continue
		}
		if entry.Description != "" {
			d.set("description", entry.Description)
		}
		if entry.ArgumentHint != "" {
			d.set("argument-hint", entry.ArgumentHint)
		}
		prompts = append(prompts, prompt{document: d, name: manifest.MakeName(name)})
	}
	return prompts
}

func (b *builder) addCommand(p prompt) error {
	switch b.agent {
	case Codex:
		return b.addCommandAsSkill(p)
	case Copilot: // it looks in no sub-folder
		p.name = p.flatName()
	}
	return b.writeDocument("commands/"+p.name+".md", p.document)
}

// addCommandAsSkill does what Codex would, but also for the commands that take arguments, which it skips.
func (b *builder) addCommandAsSkill(p prompt) error {
	name := manifest.MakeName(p.name)
	for slices.Contains(b.skills, path.Join(skillsDir, name)) ||
		slices.ContainsFunc(b.plugin.Package.Skills, func(s manifest.Skill) bool { return s.Name == name }) {
		name += "-command"
	}
	dir := path.Join(skillsDir, name)
	b.skills = append(b.skills, dir)

	skill, _ := parseDocument("")
	skill.describe(name, cmp.Or(p.text("description"), "Runs the command /"+p.flatName()+"."))
	if skill.body = p.body; strings.Contains(p.body, "$ARGUMENTS") {
		skill.body = "\n`$ARGUMENTS` below stands for what the user asked for with this skill.\n" + p.body
	}
	if p.text("disable-model-invocation") == "true" {
		if err := b.write(path.Join(dir, "agents/openai.yaml"), []byte("policy:\n  allow_implicit_invocation: false\n")); err != nil {
			return err
		}
	}
	return b.writeDocument(path.Join(dir, skillFile), skill)
}

func (b *builder) addAgent(p prompt) error {
	if copilots, claudes := p.remove("mcp-servers"), p.remove("mcpServers"); copilots || claudes {
		b.note("agent %s goes without its own servers, which would bypass the gateway", p.name)
	}
	if p.forCopilot && b.agent == Claude {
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
	if p.forCopilot && b.agent == Copilot {
		p.name += ".agent"
	}
	return b.writeDocument("agents/"+p.flatName()+".md", p.document)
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
	if slices.Sort(tools); len(tools) == 0 {
		return []string{"Read"}
	}
	return slices.Compact(tools)
}
