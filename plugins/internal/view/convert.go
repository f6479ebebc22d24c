package view

import (
	"cmp"
	"path"
	"slices"
	"strings"

	hookrun "github.com/plugrack/plugrack/plugins/internal/hook"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Conversion is how a package is rewritten for an agent that reads no vendor's manifest.
type Conversion struct {
	// Extension is set for an agent that takes the view as an extension. Any other gets an [IndexFile].
	Extension *Extension
	// CommandFile returns the file by which it takes a command. Without it, commands stand in the index.
	CommandFile func(Command) (name string, data []byte, err error)

	Tools hookrun.Tools
	// MaxToolName is set if it does not shorten a tool's full name safely by itself.
	MaxToolName int
	// Events holds its name for each of Claude's events that it has. At those in CannotBlock a hook only gets to watch.
	Events      map[string]string
	CannotBlock []string

	// DeepSkills is set if it takes every SKILL.md below a skill's folder for another skill.
	DeepSkills bool
	// ListsAllSkills is set if it ignores disable-model-invocation.
	ListsAllSkills bool
}

// Command is a plugin's command, with Claude's placeholders.
type Command struct {
	Plugin      string `json:"plugin"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Hint        string `json:"-"`
	Body        string `json:"body"`
}

// converted is what an agent gets of a package, before it is put in that agent's files.
type converted struct {
	Skills    []string               `json:"skills"` // their folders
	Commands  []Command              `json:"commands"`
	Subagents []convertedSubagent    `json:"subagents"`
	Servers   map[string]ServerEntry `json:"servers"`
	Hooks     hookLauncher           `json:"hooks"`
}

type convertedSubagent struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Prompt      string   `json:"prompt"`
	Tools       []string `json:"tools"` // the agent's own names; nil for all
}

// IndexFile tells plugrack's script in an agent what a view holds. Its paths start at the view's root.
const IndexFile = ".plugrack/index.json"

// convert lays over the package all that an agent with a Conversion needs.
func (b *builder) convert() error {
	b.name = b.Name
	b.ownName = b.Package.Name
	skills, err := b.convertSkills()
	if err != nil {
		return err
	}
	c := converted{Skills: skills, Commands: b.convertCommands(), Subagents: b.convertSubagents(), Servers: map[string]ServerEntry{}}
	for _, server := range b.Servers {
		c.Servers[server.Alias] = b.serverEntry(server)
	}
	c.Hooks = b.convertHooks()
	if b.Dialect.Convert.Extension != nil {
		return b.writeExtension(c)
	}
	b.writeJSON(IndexFile, c)
	return b.writeCommands(c.Commands)
}

func (b *builder) convertSkills() ([]string, error) {
	var places []string
	for _, skill := range b.Skills {
		place, err := b.addSkill(skill)
		if err != nil {
			return nil, err
		}
		places = append(places, place)
	}
	for _, file := range b.files {
		dir := path.Dir(file.Path)
		found := b.Dialect.Convert.DeepSkills || dir == skillsDir || path.Dir(dir) == skillsDir
		if found && path.Base(file.Path) == manifest.SkillFile && !slices.Contains(places, dir) {
			b.leaveOut(file.Path)
		}
	}
	return places, nil
}

// convertSkill gives a skill its name in the agent, which differs from the author's if that is taken.
func (b *builder) convertSkill(skill manifest.Skill, d *document) {
	name := cmp.Or(b.SkillNames[skill.Name], skill.Name)
	if !consistsOf(name, "-_.") {
		name = manifest.MakeName(name)
	}
	d.set("name", name)
	if d.remove("hooks") {
		b.note("skill %s goes without its own hooks", skill.Name)
	}
	if b.Dialect.Convert.ListsAllSkills && d.text("disable-model-invocation") == "true" {
		b.note("%s lets the model use the skills that are meant for you to start", b.Dialect.Title)
	}
}

// prefix stands before the names of commands and subagents, of which these agents have one list each.
func (b *builder) prefix() string { return manifest.MakeName(b.Plugin) }

func (b *builder) convertCommands() []Command {
	var commands []Command
	for _, p := range b.readPrompts(manifest.PartCommands) {
		name := manifest.MakeName(p.name)
		if slices.ContainsFunc(commands, func(c Command) bool { return c.Name == name }) {
			b.note("of two commands called %s, the first is used", name)
			continue
		}
		commands = append(commands, Command{
			Plugin: b.prefix(), Name: name, Description: cmp.Or(p.text("description"), "Runs /"+name+"."),
			Hint: p.text("argument-hint"), Body: b.translate(p.body),
		})
	}
	return commands
}

func (b *builder) writeCommands(commands []Command) error {
	if b.Dialect.Convert.CommandFile == nil {
		return nil
	}
	for _, command := range commands {
		name, data, err := b.Dialect.Convert.CommandFile(command)
		if err != nil {
			return err
		}
		b.overlay[name] = data
	}
	return nil
}

// Markdown returns a command as a file with front matter.
func (c Command) Markdown() []byte {
	return markdown(c.Body, "description", c.Description, "argument-hint", c.Hint)
}

// markdown writes each value as JSON, which every reader of YAML takes. It skips those that are empty.
func markdown(body string, keysAndValues ...string) []byte {
	text := "---\n"
	for pair := range slices.Chunk(keysAndValues, 2) {
		if pair[1] != "" {
			text += pair[0] + ": " + string(encode(pair[1]))
			text = strings.TrimSpace(text) + "\n"
		}
	}
	return []byte(text + "---\n" + body)
}

func (b *builder) convertSubagents() []convertedSubagent {
	const shortestPrompt = 10 // Qwen drops one that has less
	var subagents []convertedSubagent
	for _, p := range b.readPrompts(manifest.PartAgents) {
		b.removeServers(p.document, p.name)
		if p.forCopilot {
			toClaude(p)
		}
		name := manifest.MakeName(b.prefix() + "-" + cmp.Or(p.text("name"), p.name))
		if slices.ContainsFunc(subagents, func(a convertedSubagent) bool { return a.Name == name }) {
			b.note("of two agents called %s, the first is used", name)
			continue
		}
		if p.index("hooks") >= 0 {
			b.note("agent %s goes without its own hooks", p.name)
		}
		prompt := b.translate(p.body)
		if len(strings.TrimSpace(prompt)) < shortestPrompt {
			prompt += "\nDo the task that you are given.\n"
		}
		description := cmp.Or(strings.TrimSpace(p.text("description")), "The agent "+p.flatName()+" of the plugin "+b.Plugin+".")
		subagents = append(subagents, convertedSubagent{name, description, prompt, b.grantedTools(p)})
	}
	return subagents
}

// grantedTools translates the tools that a subagent is limited to. One with none that this agent has may only read.
func (b *builder) grantedTools(p prompt) []string {
	tools := b.Dialect.Convert.Tools
	granted := b.ownTools(p.words("tools"))
	denied := b.ownTools(p.words("disallowedTools"))
	if listed := p.words("tools"); len(listed) == 0 || slices.Contains(listed, "*") {
		if len(denied) == 0 {
			return nil
		}
		for name := range tools.BuiltIn {
			granted = append(granted, name)
		}
	}
	denied = append(denied, tools.Own("Agent")...) // no subagent starts another
	granted = slices.DeleteFunc(granted, func(name string) bool { return slices.Contains(denied, name) })
	if len(granted) == 0 {
		return tools.Own("Read")
	}
	slices.Sort(granted)
	return slices.Compact(granted)
}

func (b *builder) ownTools(claudes []string) []string {
	tools := b.Dialect.Convert.Tools
	var names []string
	for _, word := range claudes {
		name, _, _ := strings.Cut(word, "(")
		rest, isMCP := strings.CutPrefix(name, "mcp__")
		server, tool, _ := strings.Cut(rest, "__")
		renamed := b.renameTools(name, toolNaming{prefix: b.Dialect.ToolPrefix, all: "*"})
		_, isOwn := tools.BuiltIn[name]
		switch {
		case !consistsOf(strings.TrimSuffix(name, "*"), "-_."): // Gemini would drop the whole subagent
		case renamed != name, isOwn:
			names = append(names, renamed)
		case isMCP:
			names = append(names, b.Dialect.ToolPrefix(b.name, manifest.MakeName(server))+cmp.Or(tool, "*"))
		default:
			names = append(names, tools.Own(name)...)
		}
	}
	return names
}
