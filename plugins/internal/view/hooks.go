package view

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/manifest"
)

const hooksFile = "hooks/hooks.json"

// A hook is one handler of one event.
type hook struct {
	event   string
	group   rawjson.Fields // the fields beside the handlers, such as the matcher; nil in Copilot's and Cursor's dialect
	handler rawjson.Fields
}

// camelCase reports whether h is in Copilot's or Cursor's dialect, not in the one that Claude and Codex share.
func (h hook) camelCase() bool { return h.event[0] >= 'a' }

func (h hook) entry() json.RawMessage {
	if h.group == nil {
		return encode(h.handler)
	}
	group := maps.Clone(h.group)
	group["hooks"] = encode([]rawjson.Fields{h.handler})
	return encode(group)
}

// addHooks leaves the plugin's hooks as they are if the agent runs them so. If not, it merges them into one file.
func (b *builder) addHooks() {
	parts := b.parts(manifest.PartHooks)
	if len(parts) == 0 {
		return
	}
	var all []hook
	for _, part := range parts {
		all = append(all, b.readHooks(part)...)
	}
	chosen := b.oneDialect(all)
	untouched := len(chosen) == len(all) && b.findsHooks(parts)
	events := map[string][]json.RawMessage{}
	for _, h := range chosen {
		before := h.entry()
		after, ok := b.adaptHook(h)
		untouched = untouched && ok && after.event == h.event && bytes.Equal(after.entry(), before)
		if entry := after.entry(); ok && !slices.ContainsFunc(events[after.event], func(e json.RawMessage) bool { return bytes.Equal(e, entry) }) {
			events[after.event] = append(events[after.event], entry)
		}
	}
	if untouched {
		return
	}
	file := rawjson.Fields{"hooks": encode(events)}
	if b.Dialect.Hooks.CamelCase && slices.ContainsFunc(chosen, hook.camelCase) {
		file["version"] = encode(1)
	}
	if b.manifest.portable {
		b.leaveOut(b.Dialect.PortableDir + "hooks.json")
		b.writeJSON(b.Dialect.PortableDir+hooksFile, file)
		return
	}
	if b.Dialect.Hooks.CamelCase {
		b.leaveOut("hooks.json") // it would come first
	}
	delete(b.manifest.fields, "hooks")
	b.writeJSON(hooksFile, file)
}

func (b *builder) findsHooks(parts []manifest.Part) bool {
	m := &b.manifest
	if slices.ContainsFunc(parts, func(p manifest.Part) bool { return p.Inline == nil && !b.isClean(p.Path) }) {
		return false
	}
	if len(parts) == 1 && parts[0].Path == hooksFile && m.fields["hooks"] == nil {
		return true
	}
	return m.finds("hooks") && (m.portable || !slices.ContainsFunc(parts, func(p manifest.Part) bool {
		if p.Inline != nil {
			return !bytes.Contains(m.fields["hooks"], []byte("[")) // an event mapped straight to a script
		}
		return p.Path != hooksFile && !slices.ContainsFunc(pathsIn(m.fields, "hooks"), func(text string) bool { return manifestPath(text) == p.Path })
	}))
}

// oneDialect picks one set from a plugin that has the same hooks for several agents.
func (b *builder) oneDialect(all []hook) []hook {
	if b.Dialect.Hooks.CamelCase && b.manifest.own {
		return all
	}
	camel := slices.DeleteFunc(slices.Clone(all), func(h hook) bool { return !h.camelCase() })
	shared := slices.DeleteFunc(slices.Clone(all), hook.camelCase)
	if len(shared) == 0 || b.Dialect.Hooks.CamelCase && slices.ContainsFunc(camel, func(h hook) bool { return h.handler["bash"] != nil }) {
		return camel
	}
	return shared
}

func (b *builder) readHooks(part manifest.Part) []hook {
	var file struct{ Hooks rawjson.Fields }
	if !b.readPart(part, &file) {
		return nil
	}
	var hooks []hook
	for _, event := range slices.Sorted(maps.Keys(file.Hooks)) {
		var entries []rawjson.Fields
		if json.Unmarshal(file.Hooks[event], &entries) != nil || event == "" {
			if event != "description" && event != "version" && event != "$schema" {
				b.note("its %s hooks are left out: they are not a list", event)
			}
			continue
		}
		for _, entry := range entries {
			hooks = append(hooks, b.handlersOf(event, entry)...)
		}
	}
	return slices.DeleteFunc(hooks, func(h hook) bool { return h.handler == nil })
}

func (b *builder) handlersOf(event string, entry rawjson.Fields) []hook {
	if entry["hooks"] == nil {
		return []hook{{event: event, handler: entry}}
	}
	var handlers []rawjson.Fields
	if json.Unmarshal(entry["hooks"], &handlers) != nil {
		b.note("some of its %s hooks are left out: they are not a list", event)
		return nil
	}
	hooks := make([]hook, len(handlers))
	for i, handler := range handlers {
		hooks[i] = hook{event: event, group: entry, handler: handler}
	}
	return hooks
}

// adaptHook returns h as this agent needs it, or false if the agent has nothing like it.
func (b *builder) adaptHook(h hook) (hook, bool) {
	h.group = maps.Clone(h.group)
	h.handler = maps.Clone(h.handler)
	native := b.Dialect.Hooks.CamelCase && h.group == nil && b.Package.Format != manifest.FormatCursor
	var setup string
	if h.group == nil && !native {
		var ok bool
		h, setup, ok = b.toClaudeHook(h)
		if !ok {
			return h, false
		}
	}
	if kind := h.handler.Text("type"); !native && slices.Contains(b.Dialect.Hooks.Lacks, kind) {
		b.note("its %s hook of type %s is left out: %s has no such hooks", h.event, kind, b.Dialect.Title)
		return h, false
	}
	for _, fields := range []rawjson.Fields{h.group, h.handler} {
		if matcher := fields.Text("matcher"); matcher != b.renameInMatcher(matcher) {
			fields["matcher"] = encode(b.renameInMatcher(matcher))
		}
		if b.Dialect.Hooks.NoEmptyMatcher && fields.Text("matcher") == "" {
			delete(fields, "matcher")
		}
	}
	b.adaptCommand(h, setup, native)
	return h, true
}

// The events of Copilot and Cursor that Claude has under another name, or under the same with a capital.
var claudeEvents = map[string]string{
	"UserPromptSubmitted": "UserPromptSubmit", "BeforeSubmitPrompt": "UserPromptSubmit", "UserPromptSubmit": "UserPromptSubmit",
	"AgentStop": "Stop", "Stop": "Stop", "SessionStart": "SessionStart", "SessionEnd": "SessionEnd",
	"PreToolUse": "PreToolUse", "PostToolUse": "PostToolUse", "PreCompact": "PreCompact",
	"SubagentStart": "SubagentStart", "SubagentStop": "SubagentStop",
}

// toClaudeHook puts a hook of Copilot's or Cursor's in Claude's terms. setup is the shell
// text that gives it the folder and the variables that its own agent would.
func (b *builder) toClaudeHook(h hook) (translated hook, setup string, ok bool) {
	event := claudeEvents[strings.ToUpper(h.event[:1])+h.event[1:]]
	command := cmp.Or(h.handler.Text("bash"), h.handler.Text("command"))
	if event == "" || command == "" {
		b.note("its %s hook is left out: %s has nothing like it", h.event, b.Dialect.Title)
		return h, "", false
	}
	b.note("its hooks were written for another agent, and get their input in the form that Claude Code defines")
	translated = hook{event: event, group: rawjson.Fields{}, handler: rawjson.Fields{"type": encode("command"), "command": encode(command)}}
	if h.handler["matcher"] != nil {
		translated.group["matcher"] = h.handler["matcher"]
	}
	for _, key := range []string{"timeout", "timeoutSec"} {
		if h.handler[key] != nil {
			translated.handler["timeout"] = h.handler[key]
		}
	}
	var env map[string]string
	_ = json.Unmarshal(h.handler["env"], &env) // there may be none
	exports := []string{"export", "PLUGIN_ROOT=" + b.root, "PLUGIN_DATA=" + b.Data}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if manifest.IsVariableName(name) {
			exports = append(exports, name+"="+manifest.ExpandPaths(env[name], b.root, b.Data))
		}
	}
	// A relative folder starts at the project, where Claude runs a hook.
	dir := cmp.Or(manifest.ExpandPaths(h.handler.Text("cwd"), b.root, b.Data), b.root)
	if !path.IsAbs(dir) {
		dir = "./" + dir
	}
	return translated, commandLine(exports...) + "; " + commandLine("cd", dir) + " || exit; ", true
}
