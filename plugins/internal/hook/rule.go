package hook

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// The other agents' names for Claude's tools.
var synonyms = map[string][]string{
	"Bash":  {"bash", "shell", "exec_command"},
	"Edit":  {"Write", "MultiEdit", "edit", "create", "apply_patch"},
	"Write": {"create", "apply_patch"},
	"Read":  {"view"},
}

// applies reports whether a tool call matches a permission rule. In doubt it does, since the hook may be a guard.
func applies(rule string, input []byte) bool {
	var call struct {
		Tool  string `json:"tool_name"`
		Input struct {
			Command  string
			Path     string
			FilePath string `json:"file_path"`
		} `json:"tool_input"`
	}
	if json.Unmarshal(input, &call) != nil || call.Tool == "" {
		return true
	}
	tool, pattern, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(rule), ")"), "(")
	if !matches("^"+glob(tool)+"$", call.Tool) && !slices.Contains(synonyms[tool], call.Tool) {
		return false
	}
	file := cmp.Or(call.Input.FilePath, call.Input.Path)
	switch {
	case pattern == "":
		return true
	case tool == "Bash" && call.Input.Command != "":
		// Any command of a list or a substitution counts, behind any assignments.
		prefix, open := strings.CutSuffix(strings.Replace(pattern, ":*", " *", 1), " *")
		end := `\s*($|[;&|)\n` + "`])"
		if open {
			end = `($|\W)`
		}
		return matches("(^|[;&|({\n`])"+`\s*((then|do|else|\w+=\S*)\s+)*`+glob(prefix)+end, call.Input.Command)
	case file != "":
		return matches("(^|/)"+glob(strings.ReplaceAll(strings.TrimLeft(pattern, "~/"), "**/", "*"))+"$", file) ||
			strings.HasPrefix(pattern, "./") && matches("(^|/)"+glob(pattern[2:])+"$", file)
	}
	return true
}

func glob(pattern string) string { return strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") }

func matches(expression, text string) bool {
	ok, err := regexp.MatchString(expression, text)
	return ok || err != nil
}
