package agent

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// An object is JSON of which only a few members matter here. The others pass through untouched.
type object map[string]json.RawMessage

func (o object) text(key string) (text string) {
	_ = json.Unmarshal(o[key], &text)
	return text
}

// A hook is one handler of one event.
type hook struct {
	event   string
	matcher string
	handler object
}

// foreign reports whether h is in Copilot's or Cursor's dialect, not in the one that Claude and Codex share.
func (h hook) foreign() bool { return h.event[0] >= 'a' }

// addHooks merges the plugin's hooks into one file, in a dialect that the agent reads.
func (b *builder) addHooks() error {
	var own, others []hook
	for _, part := range b.parts(manifest.PartHooks) {
		for _, h := range b.readHooks(part) {
			if b.agent == Copilot && h.foreign() && h.handler["bash"] != nil || b.agent != Copilot && !h.foreign() {
				own = append(own, h)
			} else {
				others = append(others, h)
			}
		}
	}
	// A plugin with hooks in two dialects has the same hooks twice.
	if len(own) == 0 {
		if own = slices.DeleteFunc(slices.Clone(others), hook.foreign); len(own) == 0 {
			own = others
		}
	}
	events := map[string][]json.RawMessage{}
	seen := map[string]bool{}
	for _, h := range own {
		event, entry := b.hookEntry(h)
		if key := event + string(entry); event != "" && !seen[key] {
			seen[key] = true
			events[event] = append(events[event], entry)
		}
	}
	if len(events) == 0 {
		return nil
	}
	return b.write(hooksFile, encode(map[string]map[string][]json.RawMessage{"hooks": events}))
}

func (b *builder) readHooks(part manifest.Part) []hook {
	var file struct{ Hooks object }
	if !b.readPart(part, &file) {
		return nil
	}
	var hooks []hook
	for _, event := range slices.Sorted(maps.Keys(file.Hooks)) {
		var entries []object
		if json.Unmarshal(file.Hooks[event], &entries) != nil || event == "" {
			if event != "description" && event != "version" && event != "$schema" {
				b.note("its %s hooks are left out: they are not a list", event)
			}
			continue
		}
		for _, entry := range entries {
			handlers := []object{entry} // Copilot and Cursor have no groups
			if entry["hooks"] != nil {
				if handlers = nil; json.Unmarshal(entry["hooks"], &handlers) != nil {
					b.note("some of its %s hooks are left out: they are not a list", event)
				}
			}
			for _, handler := range handlers {
				if handler != nil {
					hooks = append(hooks, hook{event, entry.text("matcher"), handler})
				}
			}
		}
	}
	return hooks
}

func (b *builder) readPart(part manifest.Part, v any) bool {
	config, err := part.Config(b.source)
	if err == nil {
		err = json.Unmarshal(config, v)
	}
	if err != nil {
		b.note("the %s of %s are left out: %v", part.Kind, cmp.Or(part.Path, "its catalog entry"), err)
	}
	return err == nil
}

// hookEntry returns h as this agent's file has it. The event is empty if the agent has none like it.
func (b *builder) hookEntry(h hook) (event string, entry json.RawMessage) {
	handler := h.handler
	if h.foreign() && b.agent == Copilot && handler["bash"] != nil {
		handler["bash"] = encode(b.script(handler.text("bash"), b.hookDir(handler), nil))
		delete(handler, "cwd")
		return h.event, encode(handler)
	}
	event = h.event
	if h.foreign() || handler["bash"] != nil {
		if event, handler = b.translateHook(h); event == "" {
			return "", nil
		}
	} else if handler.text("command") != "" {
		dir := ""
		if b.agent == Copilot { // it would run the hook in the view
			dir = `"${CLAUDE_PROJECT_DIR:-.}"`
		}
		handler["command"] = encode(b.script(shellForm(handler), dir, nil))
		delete(handler, "args")
	}
	if handler["type"] == nil {
		handler["type"] = encode("command")
	}
	delete(handler, "matcher")
	return event, encode(struct {
		Matcher string   `json:"matcher,omitempty"`
		Hooks   []object `json:"hooks"`
	}{h.matcher, []object{handler}})
}

// shellForm returns a handler's command line. Claude also takes a program and "args", which no shell reads.
func shellForm(handler object) string {
	var args []string
	if json.Unmarshal(handler["args"], &args) != nil {
		return handler.text("command")
	}
	words := append([]string{handler.text("command")}, args...)
	for i, word := range words {
		words[i] = strings.ReplaceAll(quote(word), "${CLAUDE_PROJECT_DIR}", `'"$CLAUDE_PROJECT_DIR"'`)
	}
	return strings.Join(words, " ")
}

// translateHook puts a hook of Copilot's or Cursor's in Claude's terms.
func (b *builder) translateHook(h hook) (event string, handler object) {
	event = strings.ToUpper(h.event[:1]) + h.event[1:]
	switch event {
	case "SessionStart", "SessionEnd", "PreToolUse", "PostToolUse", "Stop", "SubagentStart", "SubagentStop", "PreCompact", "UserPromptSubmit":
	case "UserPromptSubmitted", "BeforeSubmitPrompt":
		event = "UserPromptSubmit"
	case "AgentStop":
		event = "Stop"
	default:
		event = ""
	}
	command := cmp.Or(h.handler.text("bash"), h.handler.text("command"))
	if event == "" || command == "" {
		b.note("its %s hook is left out: %s has nothing like it", h.event, b.agent.Title())
		return "", nil
	}
	b.note("its hooks were written for another agent, and get their input in the form that Claude Code defines")
	var env map[string]string
	_ = json.Unmarshal(h.handler["env"], &env)
	handler = object{"command": encode(b.script(command, b.hookDir(h.handler), env))}
	for _, key := range []string{"timeout", "timeoutSec"} {
		if h.handler[key] != nil {
			handler["timeout"] = h.handler[key]
		}
	}
	return event, handler
}

// hookDir is where Copilot runs a hook of its own dialect: in the plugin, unless the hook says otherwise.
func (b *builder) hookDir(handler object) string {
	dir := b.expand(handler.text("cwd"))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(b.plugin.Root, dir)
	}
	return quote(dir)
}

// script makes a hook's command line find the plugin's real folders, in its own text and in the
// environment of what it starts. Unless it is empty, dir is a shell word for the folder to run in.
func (b *builder) script(command, dir string, env map[string]string) string {
	pairs := manifest.PathVariables(b.plugin.Root, b.plugin.Data)
	for _, key := range slices.Sorted(maps.Keys(b.plugin.Settings)) {
		pairs = append(pairs, manifest.OptionVariable(key, b.plugin.Settings[key]))
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		pairs = append(pairs, name+"="+b.expand(env[name]))
	}
	line := exports(pairs)
	if b.agent == Codex { // the others set it themselves
		line += `export CLAUDE_PROJECT_DIR="$PWD"; `
	}
	if dir != "" {
		line += "cd " + dir + " || exit; "
	}
	if program, _, _ := strings.Cut(command, " "); strings.HasPrefix(program, "./") {
		if _, err := fs.Stat(b.source, path.Clean(program)); err == nil {
			command = "${PLUGIN_ROOT}" + command[1:] // or a project could supply the program
		}
	}
	return line + b.expandAs(command, new(shellText).insert)
}
