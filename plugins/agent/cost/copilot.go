package cost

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
	skill: func(from origin, skill manifest.Skill) entry {
		if from.plugin == "" {
			return copilotEntry(declaredName(skill), skill.Description, "user", skill.Heading)
		}
		return copilotEntry(from.spec.SkillName(skill), skill.Description, "plugin", skill.Heading)
	},
	command: func(_ origin, command view.Prompt) entry {
		return copilotEntry(cmp.Or(command.Name, command.FlatName()), cmp.Or(command.Description, command.Lead), "plugin", command.Heading)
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
	fit: fitForCopilot,
}

// Copilot's budgets are in characters. The second is for the names of those past the first, each with a comma and a space.
const (
	copilotBudget     = 15_000
	copilotNameBudget = 4956
)

// copilotOwnSkills stand for those that come with Copilot, by their lengths.
var copilotOwnSkills = []entry{
	{full: strings.Repeat(" ", 444), brief: "customize-cloud-agent, "},
	{full: strings.Repeat(" ", 325), brief: "github-pr-media, "},
}

func copilotEntry(name, description, location string, heading manifest.Heading) entry {
	if heading.Manual {
		return entry{}
	}
	description, shortened := cut(description, manifest.MaxDescription)
	return entry{
		name:      name,
		full:      "<skill>\n  <name>" + name + "</name>\n  <description>" + escapeXML(description) + "</description>\n  <location>" + location + "</location>\n</skill>\n",
		brief:     name + ", ",
		shortened: shortened,
	}
}

// fitForCopilot sends entries in full up to the first that does not fit, and then names likewise.
func fitForCopilot(_ string, entries []entry) []entry {
	entries = orderForCopilot(entries)
	room := copilotBudget
	nameRoom := copilotNameBudget
	for i, e := range entries {
		room -= utf8.RuneCountInString(e.full)
		if room >= 0 {
			continue
		}
		entries[i].form = nameOnly
		nameRoom -= utf8.RuneCountInString(e.brief)
		if nameRoom < 0 {
			entries[i].form = leftOut
		}
	}
	return entries
}

// orderForCopilot puts the user's own skills first, then those of plugins by name, then Copilot's own, then commands.
// Skills of one name get their plugins' names too; a command whose name is taken is dropped.
func orderForCopilot(entries []entry) []entry {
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
	sortByName(fromPlugins)
	sortByName(commands)
	return slices.Concat(own, fromPlugins, copilotOwnSkills, commands)
}
