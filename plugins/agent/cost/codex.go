package cost

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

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
		if from.plugin == "" {
			return codexEntry(from, declaredName(skill), path.Dir(skill.Path), skill.Path)
		}
		return codexEntry(from, declaredName(skill), from.spec.SkillRoot(skill), view.SkillFolder(skill))
	},
	command: func(from origin, command view.Prompt) entry {
		if command.Manual {
			return entry{}
		}
		name := view.CommandSkillName(command.File)
		root := from.spec.Dialect.CommandSkills
		return codexEntry(from, name, root, path.Join(root, name))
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
	fit: fitForCodex,
}

// codexBudget is 2% of a window of 272,000 tokens. Codex counts each line's tokens as plugrack does.
const codexBudget = 5440

// The bytes before the list, when it has whole paths and when it has a table of aliases.
const (
	codexPlainHeading = 437
	codexAliasHeading = 296
)

var codexOwnSkills = []string{"imagegen", "openai-docs", "skill-creator", "skill-installer"}

// codexEntry takes the skill's folder, and the folder that Codex searched for it, as paths in the view.
func codexEntry(from origin, name, root, dir string) entry {
	return entry{name: from.qualify(name), root: path.Join(from.root, root), file: path.Join(from.root, dir, manifest.SkillFile)}
}

// fitForCodex writes the list with whole paths and with aliases, and takes the one that has more skills, or else the shorter.
func fitForCodex(home string, entries []entry) []entry {
	var own []entry
	for _, name := range codexOwnSkills {
		own = append(own, codexEntry(origin{root: path.Join(home, "skills/.system")}, name, ".", name))
	}
	entries = slices.Concat(own, entries)
	aliased := slices.Clone(entries)
	tableTokens := aliasCodexPaths(aliased)
	plain := fillCodexList(entries, len(own), 0)
	short := fillCodexList(aliased, len(own), tableTokens)
	if short.listed > plain.listed || short.listed == plain.listed && short.tokens < plain.tokens {
		return short.entries
	}
	return plain.entries
}

type codexList struct {
	entries        []entry
	listed, tokens int
}

// fillCodexList sorts all but the first own entries by name, and lists each that still has room.
func fillCodexList(entries []entry, own, tableTokens int) codexList {
	sortByName(entries[own:])
	list := codexList{entries: entries, tokens: tableTokens}
	for i := range entries {
		e := &entries[i]
		e.full = "- " + e.name + ": (file: " + e.file + ")\n"
		if tokens := list.tokens + manifest.Tokens(len(e.full)); tokens <= codexBudget {
			list.tokens = tokens
			list.listed++
		} else {
			e.form = leftOut
		}
	}
	return list
}

// aliasCodexPaths puts an alias for each root in the entries' files, and returns what the table takes of the budget.
// Plugins with one skill share the alias of all views, which is the cost of none.
func aliasCodexPaths(entries []entry) (tokens int) {
	skills := map[string]int{}
	for _, e := range entries {
		skills[e.plugin]++
	}
	aliases := map[string]string{}
	table := 0
	for i := range entries {
		e := &entries[i]
		root := e.root
		views := strings.LastIndex(root, codexViews)
		shared := e.plugin != "" && skills[e.plugin] == 1 && views >= 0
		if shared {
			root = root[:views+len(codexViews)-1]
		}
		if aliases[root] == "" {
			aliases[root] = "r" + strconv.Itoa(len(aliases))
			line := len("- `" + aliases[root] + "` = `" + root + "`\n")
			table += line
			if !shared {
				e.overhead = line
			}
		}
		e.file = aliases[root] + strings.TrimPrefix(e.file, root)
	}
	return max(manifest.Tokens(codexAliasHeading+table)-manifest.Tokens(codexPlainHeading), 0)
}

const codexViews = "/plugins/cache/views/"
