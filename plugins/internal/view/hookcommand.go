package view

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
)

// adaptCommand changes a handler's command only as far as this agent needs it.
// native is set for a hook in the agent's own dialect, where that is not Claude's.
func (b *builder) adaptCommand(h hook, setup string, native bool) {
	key := "command"
	if h.handler["bash"] != nil {
		key = "bash"
	}
	if h.handler.Text(key) == "" || h.handler.Text("shell") == "powershell" {
		return
	}
	flags := b.wrapperFlags(h, native)
	command := shellForm(h.handler, key)
	if slices.Contains(flags, "--in-project") {
		command = b.rooted(command)
	}
	adapted := setup + b.expandCommand(command, len(flags) > 0 || h.handler["args"] != nil)
	switch execForm := h.handler["args"] != nil; {
	case len(flags) > 0:
		adapted = "PLUGRACK_HOME=" + commandLine(slices.Concat([]string{b.Store, b.Launcher, "hook"}, b.scopeFlags(), flags, []string{"--", adapted})...)
	case execForm && !b.Dialect.Hooks.ShellOnly, !execForm && adapted == command:
		return
	}
	h.handler[key] = encode(adapted)
	delete(h.handler, "args")
	if b.Dialect.Hooks.IgnoresIf {
		delete(h.handler, "if")
	}
}

// wrapperFlags says what `plugrack hook` must do for a hook. With no flags, the hook runs without it.
func (b *builder) wrapperFlags(h hook, native bool) []string {
	var flags []string
	hooks := b.Dialect.Hooks
	// Claude has the plain settings in its own files, where a secret must not go.
	if declared := len(b.Package.UserConfig); declared > len(b.Settings) || declared > 0 && b.Dialect.LiteralText {
		flags = append(flags, "--settings", b.Plugin)
	}
	if rule := h.handler.Text("if"); rule != "" && hooks.IgnoresIf {
		flags = append(flags, "--if", b.renameTools(rule, toolNaming{prefix: b.Dialect.ToolPrefix, all: "*"}))
	}
	if native || b.manifest.own {
		return flags
	}
	if hooks.StartsInRoot {
		flags = append(flags, "--in-project")
	}
	if hooks.TopLevelContext {
		flags = append(flags, "--context", h.event)
	}
	return flags
}

// shellForm returns a handler's command line. Claude also takes a program and "args", which no shell reads.
func shellForm(handler rawjson.Fields, key string) string {
	var args []string
	if json.Unmarshal(handler["args"], &args) != nil {
		return handler.Text(key)
	}
	line := words.Quote(handler.Text(key))
	for _, arg := range args {
		line += " " + words.Quote(arg)
	}
	return strings.ReplaceAll(line, "${CLAUDE_PROJECT_DIR}", `'"${CLAUDE_PROJECT_DIR:-$PWD}"'`)
}

// rooted keeps a program of the package's from being looked for in the project.
func (b *builder) rooted(command string) string {
	program, _, _ := strings.Cut(command, " ")
	if strings.HasPrefix(program, "./") && b.has[path.Clean(program)] {
		return "${PLUGIN_ROOT}" + command[1:]
	}
	return command
}

// expandCommand fills in the folders that the agent does not set. In a command that the agent
// will not see as it is, it fills in all of them, and reads each setting from its variable.
func (b *builder) expandCommand(command string, all bool) string {
	var shell shellText
	return substitute(command, func(before, name string) (string, bool) {
		if key, ok := strings.CutPrefix(name, settingPrefix); ok && all && manifest.IsVariableName(key) {
			variable, _, _ := strings.Cut(manifest.OptionVariable(key, ""), "=")
			return shell.insertVariable(before, variable), true
		}
		value, ok := b.folder(name)
		// Many hooks leave the variable unquoted, which a store's path with a space would break.
		if !ok || !all && b.Dialect.sets(name) && words.Quote(value) == value {
			return "", false
		}
		return shell.insert(before, value), true
	})
}
