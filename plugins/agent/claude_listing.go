package agent

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

var claudeListing = listing{
	skill: func(from origin, skill manifest.Skill) entry {
		name := from.qualify(skill.Name)
		if declaredName(skill) != skill.Name {
			name += " (" + from.qualify(declaredName(skill)) + ")"
		}
		return claudeEntry(name, skill.Description, skill.Heading)
	},
	command: func(from origin, command view.Prompt) entry {
		return claudeEntry(from.qualify(strings.ReplaceAll(command.File, "/", ":")), command.Description, command.Heading)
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
	arrange: arrangeForClaude,
	budget:  budget{limit: 30_000, measure: utf8.RuneCountInString, builtIn: 6316, namesFirst: true},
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

// arrangeForClaude puts the user's own skills first, then commands, then skills, each by its plugin's place in the settings.
// Of namesakes, which two entries for one package have, it keeps the first.
func arrangeForClaude(home Home, entries []entry) []entry {
	// With no settings to read, every plugin counts as new.
	file, _ := conffile.Read[struct{ EnabledPlugins json.RawMessage }](filepath.Join(home.Dir, settingsFile))
	places := map[string]int{}
	for i, member := range rawjson.AsObject(file.EnabledPlugins) {
		places[strings.TrimSuffix(member.Key, "@"+userSet)] = i + 1
	}
	group := func(e entry) int {
		switch {
		case e.plugin == "":
			return 0
		case e.command:
			return 1
		}
		return 2
	}
	// A sync writes each new plugin above the others.
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(group(a)-group(b), places[a.plugin]-places[b.plugin], strings.Compare(b.plugin, a.plugin))
	})
	listed := map[string]bool{}
	return slices.DeleteFunc(entries, func(e entry) bool {
		taken := listed[e.name]
		listed[e.name] = true
		return taken
	})
}
