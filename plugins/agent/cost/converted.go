package cost

import (
	"cmp"
	"path/filepath"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

var openCodeListing = listing{
	skill: func(from origin, skill manifest.Skill) entry { return locatedEntry(from.root, skill, unescaped) },
	subagent: func(from origin, subagent view.Prompt) string {
		return "- " + convertedName(from, subagent) + ": " + subagent.Description + "\n"
	},
	server: func(_, server string, size activity.ToolSize, _ int) int {
		return schemaBytes(server+"_", size) + size.Count*len(`"additionalProperties":false,`)
	},
}

// geminiWaitParameter is the length of the parameter that Gemini adds to each tool.
const geminiWaitParameter = 275

var geminiListing = listing{
	skill: func(from origin, skill manifest.Skill) entry {
		e := locatedEntry(filepath.Join(from.home, "extensions", from.plugin), skill, unescaped)
		e.full += `'` + e.name + `', "` + e.name + `",` // twice more, in its tool for skills
		return e
	},
	subagent: func(from origin, subagent view.Prompt) string {
		return "- " + convertedName(from, subagent) + " -> " + subagent.Description + "\n"
	},
	server: func(_, server string, size activity.ToolSize, _ int) int {
		return schemaBytes("mcp_"+server+"_", size) + size.Count*geminiWaitParameter + size.Instructions
	},
}

var qwenListing = listing{
	skill: func(from origin, skill manifest.Skill) entry {
		if skill.Heading.Manual {
			return entry{}
		}
		description, shortened := cut(skill.Description, manifest.MaxDescription)
		if skill.Heading.WhenToUse != "" {
			description += " — " + skill.Heading.WhenToUse
		}
		e := qwenEntry(from.qualify(declaredName(skill)), description+" (extension)", "<location>\nextension\n</location>\n")
		e.shortened = shortened
		return e
	},
	command: func(from origin, command view.Prompt) entry {
		name := manifest.MakeName(command.File)
		return qwenEntry(from.qualify(name), "["+from.plugin+"] "+cmp.Or(command.Description, "Runs /"+name+"."), "")
	},
	subagent: func(from origin, subagent view.Prompt) string {
		return "- **" + convertedName(from, subagent) + "**: " + subagent.Description + "\n"
	},
	// It sends each tool's name and summary, and the rest when the model searches for it.
	server: func(_, server string, size activity.ToolSize, _ int) int {
		return len("#### "+server+"\n") + size.Count*len(`- "mcp__`+server+`__": ""`+"\n") + size.Names + size.Summaries + size.Instructions
	},
}

var piListing = listing{
	skill: func(from origin, skill manifest.Skill) entry {
		if skill.Heading.Manual {
			return entry{}
		}
		return locatedEntry(from.root, skill, escapeXML)
	},
	server: func(_, server string, _ activity.ToolSize, _ int) int {
		return len("- mcp__" + server + " (tool_search)\n")
	},
}

// locatedEntry is the form that the Agent Skills specification proposes.
func locatedEntry(root string, skill manifest.Skill, escape func(string) string) entry {
	name := declaredName(skill)
	description, shortened := cut(skill.Description, manifest.MaxDescription)
	return entry{
		name: name,
		full: "  <skill>\n    <name>" + name + "</name>\n    <description>" + escape(description) + "</description>\n" +
			"    <location>" + filepath.Join(root, view.SkillFolder(skill), manifest.SkillFile) + "</location>\n  </skill>\n",
		shortened: shortened,
	}
}

func unescaped(text string) string { return text }

func qwenEntry(name, description, more string) entry {
	return entry{name: name, full: "<skill>\n<name>\n" + name + "\n</name>\n<description>\n" + escapeXML(description) + "\n</description>\n" + more + "</skill>\n"}
}

func convertedName(from origin, subagent view.Prompt) string {
	return from.plugin + "-" + cmp.Or(subagent.Name, subagent.File)
}
