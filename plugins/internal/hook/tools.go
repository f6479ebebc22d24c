package hook

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// Tools is how an agent names what Claude Code's hooks and subagents know under other names.
type Tools struct {
	// MCP stands before the server in the name of a server's tool.
	MCP     string
	BuiltIn map[string]Tool
}

// Tool is one of an agent's built-in tools.
type Tool struct {
	Claude []string          // the tools of Claude's that it stands for; a hook is told the first
	Args   map[string]string `json:",omitempty"` // Claude's names for the arguments that differ
}

// Like returns a tool that stands for these of Claude's.
func Like(claude ...string) Tool { return Tool{Claude: claude} }

// With returns t with an argument that Claude knows by another name.
func (t Tool) With(own, claude string) Tool {
	args := map[string]string{own: claude}
	maps.Copy(args, t.Args)
	t.Args = args
	return t
}

// Own returns the agent's tools that stand for one of Claude's.
func (t Tools) Own(claude string) []string {
	var names []string
	for name, tool := range t.BuiltIn {
		if slices.Contains(tool.Claude, claude) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (t Tools) find(name string) Tool {
	if tool, ok := t.BuiltIn[name]; ok {
		return tool
	}
	rest, isMCP := strings.CutPrefix(name, t.MCP)
	if server, tool, ok := strings.Cut(rest, "_"); isMCP && ok && !strings.HasPrefix(name, "mcp__") {
		return Like("mcp__" + server + "__" + tool)
	}
	return Like(name)
}

func renamed(o rawjson.Fields, names map[string]string) rawjson.Fields {
	renamed := rawjson.Fields{}
	for key, value := range o {
		if _, taken := o[names[key]]; names[key] != "" && !taken {
			key = names[key]
		}
		renamed[key] = value
	}
	return renamed
}

// claudeArgs puts a call's arguments in Claude's terms, in which a file's path is absolute.
func (t Tool) claudeArgs(own rawjson.Fields, dir string) rawjson.Fields {
	args := renamed(own, t.Args)
	if file := args.Text("file_path"); file != "" && !filepath.IsAbs(file) && !strings.HasPrefix(file, "~") {
		args.Set("file_path", filepath.Join(dir, file))
	}
	// A guard of Claude's Edit looks at one pair of texts.
	var edits []rawjson.Fields
	if len(t.Args) == 0 || json.Unmarshal(args["edits"], &edits) != nil {
		return args
	}
	for _, key := range []string{"old_string", "new_string"} {
		var texts []string
		for _, edit := range edits {
			texts = append(texts, renamed(edit, t.Args).Text(key))
		}
		args.Set(key, strings.Join(texts, "\n"))
	}
	return args
}

func (t Tool) ownArgs(claude rawjson.Fields) rawjson.Fields {
	names := map[string]string{}
	for own, name := range t.Args {
		names[name] = own
	}
	return renamed(claude, names)
}
