package view

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// A prompt is a command, a subagent or an output style.
type prompt struct {
	*document
	name       string // may hold folders, which Claude makes a namespace of
	source     string // its file; "" if the manifest holds it
	place      string // its file in the view
	forCopilot bool
}

func (p prompt) flatName() string { return strings.ReplaceAll(p.name, "/", "-") }

func (b *builder) addPrompts() error {
	var failures []error
	for _, p := range b.placePrompts(manifest.PartCommands, "commands", b.Dialect.CommandSkills != "") {
		failures = append(failures, b.addCommand(p))
	}
	for _, p := range b.placePrompts(manifest.PartAgents, "agents", b.Dialect.ExportSubagent != nil) {
		failures = append(failures, b.addSubagent(p))
	}
	for _, p := range b.placePrompts(manifest.PartOutputStyles, "output-styles", false) {
		failures = append(failures, b.putDocument(p.place, p.source, p.document))
	}
	b.removeUnreadServers()
	return errors.Join(failures...)
}

// placePrompts reads the prompts of one kind. Those that the agent would not find go to its default folder,
// unless it gets them in another form.
func (b *builder) placePrompts(kind manifest.PartKind, dir string, converted bool) []prompt {
	prompts := b.readPrompts(kind)
	if converted || len(prompts) == 0 || b.manifest.finds(string(kind)) && !slices.ContainsFunc(prompts, b.isForeign) {
		return slices.DeleteFunc(prompts, func(p prompt) bool { return !converted && p.source == "" })
	}
	delete(b.manifest.fields, string(kind))
	placed := map[string]bool{}
	for i := range prompts {
		p := &prompts[i]
		if p.place != dir+"/"+strings.TrimPrefix(p.source, dir+"/") {
			p.place = path.Join(dir, p.flatName()+".md")
		}
		placed[p.place] = true
	}
	// The field stood in place of the folder.
	for _, file := range b.files {
		if path.Dir(file.Path) == dir && manifest.IsMarkdown(file.Path) && !placed[file.Path] {
			b.leaveOut(file.Path)
		}
	}
	return prompts
}

const copilotDir = "com.github.copilot/"

// isForeign reports whether a prompt lies in a folder that only an Agent Plugins manifest leads to.
func (b *builder) isForeign(p prompt) bool {
	return !b.manifest.portable && strings.HasPrefix(p.source, copilotDir)
}

// readPrompts takes, of namesakes written for different agents, this agent's.
func (b *builder) readPrompts(kind manifest.PartKind) []prompt {
	var prompts []prompt
	first := map[string]int{}
	for _, part := range b.parts(kind) {
		for _, p := range slices.Concat(b.filePrompts(part), b.inlinePrompts(part)) {
			i, taken := first[p.flatName()]
			switch {
			case !taken || prompts[i].forCopilot == p.forCopilot:
				first[p.flatName()] = len(prompts)
				prompts = append(prompts, p)
			case p.forCopilot == b.isCopilots():
				prompts[i] = p
			}
		}
	}
	return prompts
}

func (b *builder) isCopilots() bool { return b.Dialect.Format == manifest.FormatCopilot }

func (b *builder) filePrompts(part manifest.Part) []prompt {
	var prompts []prompt
	for _, file := range part.Files {
		d, err := b.readDocument(file)
		if err != nil {
			b.note("%s is passed on as it is: %v", file, err)
			continue
		}
		name, forCopilot := promptName(b.Package, part, file)
		prompts = append(prompts, prompt{document: d, name: name, source: file, place: file, forCopilot: forCopilot})
	}
	return prompts
}

func promptName(contents *manifest.Plugin, part manifest.Part, file string) (name string, forCopilot bool) {
	name, inFolder := strings.CutPrefix(file, part.Path+"/")
	if !inFolder {
		name = path.Base(file)
	}
	name, suffixed := strings.CutSuffix(strings.TrimSuffix(name, path.Ext(name)), ".agent")
	return strings.TrimSuffix(name, ".prompt"), suffixed || contents.Format == manifest.FormatCopilot || strings.HasPrefix(file, copilotDir)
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
		d, err := parseDocument([]byte(entry.Content))
		if entry.Source != "" {
			d, err = b.readDocument(manifestPath(entry.Source))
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
	switch {
	case b.Dialect.CommandSkills != "":
		return b.addCommandAsSkill(p)
	case b.Dialect.FlatCommands && p.name != p.flatName():
		depth := strings.Repeat("../", strings.Count(p.name, "/")+1)
		if flat := path.Join(p.place, depth, p.flatName()+".md"); p.place == p.source && !b.exists(flat) {
			p.place = flat
		}
	}
	return b.putDocument(p.place, p.source, p.document)
}

// CommandSkillName is the name of the skill that a command becomes.
func CommandSkillName(command string) string { return manifest.MakeName("source-command-" + command) }

// addCommandAsSkill does what Codex's own install would, and also for the commands that take arguments, which that skips.
func (b *builder) addCommandAsSkill(p prompt) error {
	name := CommandSkillName(p.name)
	skill, _ := parseDocument(nil)
	skill.set("name", name)
	skill.set("description", shortened(cmp.Or(p.text("description"), "Runs the command /"+p.flatName()+".")))
	skill.body = p.body
	if strings.Contains(p.body, "$ARGUMENTS") {
		skill.body = "\n`$ARGUMENTS` below stands for what the user asked for with this skill.\n" + p.body
	}
	dir := path.Join(b.Dialect.CommandSkills, name)
	b.addSkillPolicy(dir, p.document)
	return b.putDocument(path.Join(dir, manifest.SkillFile), "", skill)
}
