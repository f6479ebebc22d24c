package cost

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

var claudeListing = listing{
	skill: func(from origin, skill manifest.Skill) entry {
		return claudeEntry(claudeName(from, skill.Name, skill.Heading.Name), skill.Description, skill.Heading)
	},
	command: func(from origin, command view.Prompt) entry {
		return claudeEntry(claudeName(from, claudeCommand(command), command.Name), command.Description, command.Heading)
	},
	subagent: func(from origin, subagent view.Prompt) string {
		description := cmp.Or(subagent.Description, "Agent from "+from.plugin+" plugin")
		return "- " + from.qualify(cmp.Or(subagent.Name, subagent.File)) + ": " + strings.ReplaceAll(description, "<", "&lt;") +
			" (Tools: " + cmp.Or(strings.Join(subagent.Tools, ", "), "All tools") + ")\n"
	},
	// It sends each tool's name, and the rest when the model searches for it.
	server: func(plugin, server string, size activity.ToolSize, _ int) int {
		bytes := size.Count*len(view.ClaudeToolPrefix(plugin, server)+"\n") + size.Names
		if size.Instructions > 0 {
			bytes += len("## plugin:"+plugin+":"+server+"\n\n\n") + size.Instructions
		}
		return bytes
	},
	fit: fitForClaude,
}

// Claude's budget is in characters.
const (
	claudeBudget    = 30_000
	claudeOwnSkills = 6316
)

func claudeCommand(command view.Prompt) string { return strings.ReplaceAll(command.File, "/", ":") }

// claudeName adds the name from the front matter as an alias, unless a skill or a command of the plugin has that name.
func claudeName(from origin, name, alias string) string {
	if alias == "" || from.hasPart(alias) {
		return from.qualify(name)
	}
	return from.qualify(name) + " (" + from.qualify(alias) + ")"
}

func (o origin) hasPart(name string) bool {
	return o.spec != nil && slices.ContainsFunc(o.spec.Skills, func(skill manifest.Skill) bool { return skill.Name == name }) ||
		slices.ContainsFunc(o.commands, func(command view.Prompt) bool { return claudeCommand(command) == name })
}

var escapeTags = strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace

func claudeEntry(name, description string, heading manifest.Heading) entry {
	if heading.Manual || description == "" {
		return entry{}
	}
	if heading.WhenToUse != "" {
		description += " - " + heading.WhenToUse
	}
	description, shortened := cut(description, 1536)
	return entry{name: name, full: "- " + name + ": " + escapeTags(description) + "\n", brief: "- " + name + "\n", shortened: shortened}
}

// fitForClaude pays for every name first, and then for each description that still has room.
func fitForClaude(home string, entries []entry) []entry {
	entries = orderForClaude(home, entries)
	room := claudeBudget - claudeOwnSkills
	for _, e := range entries {
		room -= utf8.RuneCountInString(e.brief)
	}
	for i, e := range entries {
		if need := utf8.RuneCountInString(e.full) - utf8.RuneCountInString(e.brief); need <= room {
			room -= need
		} else {
			entries[i].form = nameOnly
		}
	}
	return entries
}

// orderForClaude puts the user's own skills first, then commands, then skills, each by its plugin's place in the settings.
// Of namesakes, which two entries for one package have, it keeps the first.
func orderForClaude(home string, entries []entry) []entry {
	// With no settings to read, every plugin counts as new.
	file, _ := conffile.Read[struct{ EnabledPlugins json.RawMessage }](filepath.Join(home, "settings.json"))
	places := map[string]int{}
	for i, member := range rawjson.AsObject(file.EnabledPlugins) {
		places[strings.TrimSuffix(member.Key, "@"+agent.UserSet)] = i + 1
	}
	type rank struct {
		group, place int
		plugin       string
	}
	rankOf := func(e *entry) rank {
		switch {
		case e.plugin == "":
			return rank{}
		case e.command:
			return rank{1, places[e.plugin], e.plugin}
		}
		return rank{2, places[e.plugin], e.plugin}
	}
	// A sync writes each new plugin above the others.
	sortBy(entries, rankOf, func(a, b rank) int {
		return cmp.Or(a.group-b.group, a.place-b.place, strings.Compare(b.plugin, a.plugin))
	})
	listed := map[string]bool{}
	return slices.DeleteFunc(entries, func(e entry) bool {
		taken := listed[e.name]
		listed[e.name] = true
		return taken
	})
}
