package agent

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// copilotWholeTools is the most tools from servers that it sends whole: 30, less its own.
const copilotWholeTools = 13

var copilotListing = listing{
	skill: func(_ origin, skill manifest.Skill) entry {
		return copilotEntry(declaredName(skill), skill.Description, skill.Heading)
	},
	command: func(_ origin, command view.Prompt) entry {
		return copilotEntry(command.FlatName(), cmp.Or(command.Description, command.Lead), command.Heading)
	},
	subagent: func(from origin, subagent view.Prompt) string {
		if subagent.Manual || subagent.Description == "" {
			return ""
		}
		name := from.qualify(subagent.File)
		return "- **" + name + "**: " + subagent.Description + "\n\n" + `"` + name + `",` // and again in its tool's schema
	},
	server: func(_, server string, size activity.ToolSize, allTools int) int {
		if allTools <= copilotWholeTools {
			return schemaBytes(server+"-", size)
		}
		heading := server + " MCP server - . Tools prefixed with `" + server + "-`:\n\n"
		return len(heading) + min(size.Instructions, 160) + size.Count*len("- \n") + size.Names
	},
	arrange: arrangeForCopilot,
	budget:  budget{limit: 15_000, measure: utf8.RuneCountInString, stops: true, briefLimit: 4956},
}

// copilotOwnSkills is the length of the entries for the skills that come with Copilot.
const copilotOwnSkills = 769

func copilotEntry(name, description string, heading manifest.Heading) entry {
	if heading.Manual {
		return entry{}
	}
	description, shortened := cut(description, maxDescription)
	return entry{
		name:      name,
		full:      "<skill>\n  <name>" + name + "</name>\n  <description>" + escapeXML(description) + "</description>\n  <location>plugin</location>\n</skill>\n",
		brief:     name + ", ",
		shortened: shortened,
	}
}

// arrangeForCopilot puts the user's own skills first, then those of plugins by name, then Copilot's own, then commands.
// Skills of one name get their plugins' names too; a command whose name is taken is dropped.
func arrangeForCopilot(_ Home, entries []entry) []entry {
	skills := map[string]int{}
	for _, e := range entries {
		if !e.command {
			skills[e.name]++
		}
	}
	var own, fromPlugins, commands []entry
	for _, e := range entries {
		switch {
		case e.plugin == "":
			own = append(own, e)
		case e.command && skills[e.name] > 0:
		case e.command:
			skills[e.name]++
			commands = append(commands, e)
		case skills[e.name] > 1:
			e.full = strings.Replace(e.full, "<name>", "<name>"+e.plugin+":", 1)
			e.brief = e.plugin + ":" + e.brief
			e.name = e.plugin + ":" + e.name
			fallthrough
		default:
			fromPlugins = append(fromPlugins, e)
		}
	}
	slices.SortStableFunc(fromPlugins, byName)
	slices.SortStableFunc(commands, byName)
	return slices.Concat(own, fromPlugins, []entry{{full: strings.Repeat(" ", copilotOwnSkills), brief: "customize-cloud-agent, github-pr-media, "}}, commands)
}
