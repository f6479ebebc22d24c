package agent

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

const codexCommandSkills = ".codex-plugin/migrated-command-skills"

// Codex sends no skill's description, only its name and its file.
var codexListing = listing{
	skill: func(from origin, skill manifest.Skill) entry {
		manual := skill.Heading.Manual
		if skill.Heading.CodexManual != nil {
			manual = *skill.Heading.CodexManual
		}
		if manual {
			return entry{}
		}
		return codexEntry(from, declaredName(skill), view.SkillFolder(skill))
	},
	command: func(from origin, command view.Prompt) entry {
		if command.Manual {
			return entry{}
		}
		name := view.CommandSkillName(command.File)
		return codexEntry(from, name, path.Join(codexCommandSkills, name))
	},
	subagent: func(from origin, subagent view.Prompt) string {
		if subagent.Description == "" {
			return ""
		}
		return from.qualify(manifest.MakeName(cmp.Or(subagent.Name, subagent.File))) + ": {\n" + subagent.Description + "\n}\n"
	},
	// It sends a line for each server, and the tools when the model searches for them.
	server: func(_, server string, size activity.ToolSize, _ int) int {
		bytes := len("- mcp__" + server + "\n")
		if size.Instructions > 0 {
			bytes += len(": ") + min(size.Instructions, 250)
		}
		return bytes
	},
	arrange: arrangeForCodex,
	budget:  codexBudget,
}

// codexBudget is 2% of a window of 272,000 tokens, which Codex counts as plugrack does.
var codexBudget = budget{limit: 5440, measure: func(line string) int { return manifest.Tokens(len(line)) }, builtIn: 35}

// arrangeForCodex sorts by name. It gives whole paths where the aliases of many plugins would leave room for fewer skills.
func arrangeForCodex(home Home, entries []entry) []entry {
	const ownSkills = 4
	slices.SortStableFunc(entries, byName)
	listed := func(entries []entry) int {
		return len(slices.DeleteFunc(codexBudget.fit(entries), func(fits bool) bool { return !fits }))
	}
	withAliases := listed(entries)
	if withAliases == len(entries) {
		return entries
	}
	whole := []entry{{full: strings.Repeat(path.Join(home.Dir, "skills/.system")+"/", ownSkills)}}
	for _, e := range entries {
		_, root, _ := strings.Cut(strings.TrimSuffix(e.shared, "`\n"), " = `")
		e.full = strings.Replace(e.full, "(file: r1/", "(file: "+root+"/", 1)
		e.shared = ""
		whole = append(whole, e)
	}
	if listed(whole)-1 > withAliases {
		return whole
	}
	return entries
}

// codexEntry names the folder of a plugin's skills once, by a short alias. A plugin with one skill shares the alias of all views.
func codexEntry(from origin, name, dir string) entry {
	root, inRoot := path.Split(path.Join(from.root, dir))
	if from.alone {
		root = path.Dir(path.Dir(from.root)) + "/"
		inRoot = strings.TrimPrefix(path.Join(from.root, dir), root)
	}
	name = from.qualify(name)
	return entry{
		name:   name,
		full:   "- " + name + ": (file: r1/" + inRoot + "/" + skillFile + ")\n",
		shared: "- `r1` = `" + strings.TrimSuffix(root, "/") + "`\n",
		common: from.alone,
	}
}
