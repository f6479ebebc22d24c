package manifest

import (
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/lists"
)

// The vendors' spellings of the plugin's two folders.
var (
	rootNames = []string{"CLAUDE_PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "CODEX_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT", "PLUGIN_ROOT"}
	dataNames = []string{"CLAUDE_PLUGIN_DATA", "COPILOT_PLUGIN_DATA", "CODEX_PLUGIN_DATA", "CURSOR_PLUGIN_DATA", "PLUGIN_DATA"}
)

// FolderVariables returns the names of the root and data folders that a program written for this format may read.
func (f Format) FolderVariables() []string {
	switch f {
	case FormatClaude:
		return []string{"CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"}
	case FormatCodex:
		return []string{"CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "PLUGIN_ROOT", "PLUGIN_DATA"}
	case FormatCopilot:
		return []string{"CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "COPILOT_PLUGIN_ROOT", "COPILOT_PLUGIN_DATA", "PLUGIN_ROOT"}
	case FormatCursor:
		return []string{"CURSOR_PLUGIN_ROOT", "CURSOR_PLUGIN_DATA"}
	case FormatAgentPlugins:
		return []string{"PLUGIN_ROOT", "PLUGIN_DATA"}
	default:
		return nil
	}
}

// FolderVariablesIn returns the names of the folders that p's servers get in all of these clients.
// A client gives its own names, and those of the manifest that it reads. One with none of its own gives every vendor's.
func (p *Plugin) FolderVariablesIn(clients ...Format) []string {
	common := slices.Concat(rootNames, dataNames)
	for _, client := range clients {
		if own := client.FolderVariables(); own != nil {
			given := lists.Union(own, p.For(client).Format.FolderVariables())
			common = slices.DeleteFunc(common, func(name string) bool { return !slices.Contains(given, name) })
		}
	}
	return common
}

// ExpandPaths replaces every vendor's placeholder for the plugin's root and data folders, and no other.
func ExpandPaths(text, root, data string) string {
	return substitute(text, func(name string) (string, bool) { return folder(name, root, data) })
}

// OptionVariable is a setting as NAME=value, under Claude Code's name for it.
func OptionVariable(key, value string) string {
	return "CLAUDE_PLUGIN_OPTION_" + strings.ToUpper(key) + "=" + value
}

// PathVariables returns NAME=value for every vendor's spelling of the two folders.
func PathVariables(root, data string) []string {
	var env []string
	for i := range rootNames {
		env = append(env, rootNames[i]+"="+root, dataNames[i]+"="+data)
	}
	return env
}

func folder(name, root, data string) (string, bool) {
	switch {
	case slices.Contains(rootNames, name):
		return root, true
	case slices.Contains(dataNames, name):
		return data, true
	}
	return "", false
}

// substitute replaces each ${inner} that value knows. What it puts in is not read again.
func substitute(text string, value func(inner string) (string, bool)) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "${")
		if !found {
			return out.String() + text
		}
		out.WriteString(before)
		if end := closingBrace(rest); end >= 0 {
			if v, ok := value(rest[:end]); ok {
				out.WriteString(v)
				text = rest[end+1:]
				continue
			}
		}
		out.WriteString("${")
		text = rest
	}
}

// maxNesting keeps the cost of a text that opens placeholders without end linear.
const maxNesting = 16

// closingBrace returns where the placeholder that text lies in ends, past those nested in it, or -1.
func closingBrace(text string) int {
	open := 1
	for i := 0; i < len(text) && open <= maxNesting; i++ {
		if strings.HasPrefix(text[i:], "${") {
			open++
		} else if text[i] == '}' {
			open--
			if open == 0 {
				return i
			}
		}
	}
	return -1
}

// IsVariableName reports whether ${name} is read as a variable.
func IsVariableName(name string) bool {
	return name != "" && !slices.ContainsFunc([]byte(name), func(b byte) bool { return !isNameByte(b) })
}

func isNameByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'A' <= b && b <= 'Z' || 'a' <= b && b <= 'z'
}
