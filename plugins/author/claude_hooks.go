package author

import (
	"maps"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/manifest"
)

func checkHooks(r reporter, config textfile.Value) {
	if r.file != claudeManifest && !config.Field("hooks").Given() && !config.Field("modules").Given() {
		r.lenient = !slices.ContainsFunc(slices.Collect(maps.Keys(config.Fields())), manifest.IsEvent) // no hook is lost
		r.fail(config.Line, "hooks", `"hooks" is missing; put the events in an object of that name`)
		return
	}
	object(fields{"hooks": anyObject})(r, "", config)
	common := fields{"timeout": number, "if": text, "statusMessage": text, "once": flag}
	prompt := object(common.with(fields{"prompt": text, "model": text}), "prompt")
	handler := variant("type", fields{
		"command":  all(object(common.with(fields{"command": text, "args": texts, "async": flag, "shell": oneOf("bash", "powershell")}), "command"), quotesFolders),
		"http":     object(common.with(fields{"url": textThat(isURL, "make it a full URL"), "headers": mapOf(text)}), "url"),
		"mcp_tool": object(common.with(fields{"server": text, "tool": text}), "server", "tool"),
		"prompt":   prompt,
		"agent":    prompt,
	})
	groups := listOf(object(fields{"matcher": text, "hooks": listOf(handler)}, "hooks"))
	for event, v := range manifest.HookEvents(config).Members() {
		switch {
		case manifest.FormatClaude.HasEvent(event):
			groups(r, inside("hooks", event), v)
		case manifest.IsEvent(event) && event >= "a":
			r.warn(v.Line, inside("hooks", event), "%q is another agent's event, which a native install ignores; use Claude Code's name for it", event)
		}
	}
}

func quotesFolders(r reporter, field string, handler textfile.Value) {
	command := handler.Field("command")
	if handler.Field("args").Given() {
		return
	}
	line := command.Text()
	var quote rune
	for i, char := range line {
		switch {
		case char == quote:
			quote = 0
		case quote != 0:
		case char == '"' || char == '\'':
			quote = char
		case strings.HasPrefix(line[i:], "${CLAUDE_PLUGIN_"):
			r.warn(command.Line, inside(field, "command"), "a folder's variable is not quoted, so a space in its path breaks the command; put it in double quotes")
			return
		}
	}
}
