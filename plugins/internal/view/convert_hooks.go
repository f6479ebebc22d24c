package view

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	hookrun "github.com/plugrack/plugrack/plugins/internal/hook"
	"github.com/plugrack/plugrack/plugins/manifest"
)

const (
	hookTableFile      = ".plugrack/hooks.json"
	defaultHookTimeout = 10 * time.Minute // Claude's
)

// A hookLauncher starts plugrack for an event, which goes last on its command line.
type hookLauncher struct {
	Events  []string `json:"events"`
	Command []string `json:"command"`
	Store   string   `json:"store"`

	longest time.Duration // of the handlers' time limits
	native  []hook        // those that were written for this very agent
}

// convertHooks puts the plugin's hooks in a table, which `plugrack hook` runs as Claude would.
func (b *builder) convertHooks() hookLauncher {
	var all []hook
	for _, part := range b.parts(manifest.PartHooks) {
		all = append(all, b.readHooks(part)...)
	}
	launcher := hookLauncher{Store: b.Store}
	table := hookrun.Table{Root: b.root, Data: b.Data, Tools: b.Dialect.Convert.Tools, Handlers: map[string][]hookrun.Handler{}}
	for _, h := range b.oneDialect(all) {
		if extension := b.Dialect.Convert.Extension; extension != nil && slices.Contains(extension.OwnEvents, h.event) {
			launcher.native = append(launcher.native, h)
			continue
		}
		event, handler, ok := b.convertHook(h)
		if ok && !slices.Contains(table.Handlers[event], handler) {
			table.Handlers[event] = append(table.Handlers[event], handler)
			launcher.longest = max(launcher.longest, handler.Timeout)
		}
	}
	if len(table.Handlers) == 0 {
		return launcher
	}
	b.writeJSON(hookTableFile, table)
	launcher.Events = slices.Sorted(maps.Keys(table.Handlers))
	launcher.Command = slices.Concat([]string{b.Launcher, "hook"}, b.scopeFlags(), []string{"--table", filepath.Join(b.root, hookTableFile)})
	if len(b.Package.UserConfig) > 0 {
		launcher.Command = append(launcher.Command, "--settings", b.Plugin)
	}
	return launcher
}

func (b *builder) convertHook(h hook) (event string, _ hookrun.Handler, ok bool) {
	var setup string
	if h.group == nil {
		h, setup, ok = b.toClaudeHook(h)
		if !ok {
			return "", hookrun.Handler{}, false
		}
	}
	conversion := b.Dialect.Convert
	switch kind := h.handler.Text("type"); {
	case conversion.Events[h.event] == "":
		b.note("its %s hook is left out: %s has no such event", h.event, b.Dialect.Title)
		return "", hookrun.Handler{}, false
	case h.handler.Text("command") == "" || h.handler.Text("shell") == "powershell":
		b.note("its %s hook of type %s is left out: in %s only a shell command can be a hook", h.event, kind, b.Dialect.Title)
		return "", hookrun.Handler{}, false
	case slices.Contains(conversion.CannotBlock, h.event):
		b.note("its %s hook runs, but cannot block anything in %s", h.event, b.Dialect.Title)
	}
	command := setup + b.expandCommand(shellForm(h.handler, "command"), true)
	if string(h.handler["async"]) == "true" || string(h.handler["asyncRewake"]) == "true" {
		command = `input=$(cat); printf %s "$input" | (` + command + "\n) >/dev/null 2>&1 &"
	}
	handler := hookrun.Handler{
		Matcher: b.renameInMatcher(h.group.Text("matcher")), Command: command, Timeout: defaultHookTimeout,
		If: b.renameTools(h.handler.Text("if"), toolNaming{prefix: func(_, server string) string { return "mcp__" + server + "__" }, all: "*"}),
	}
	if seconds, err := strconv.ParseFloat(string(h.handler["timeout"]), 64); err == nil && seconds > 0 {
		handler.Timeout = time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
	}
	return h.event, handler, true
}
