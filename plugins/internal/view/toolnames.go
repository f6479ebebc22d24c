package view

import (
	"regexp"
	"strings"
)

// ClaudeToolPrefix is what Claude Code puts before the tools of a plugin's server. Most plugins name their tools by it.
func ClaudeToolPrefix(plugin, server string) string {
	return "mcp__plugin_" + identifier(plugin) + "_" + identifier(server) + "__"
}

func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if consistsOf(string(r), "_-") {
			return r
		}
		return '_'
	}, name)
}

// A toolNaming is the way in which one kind of text names tools.
type toolNaming struct {
	prefix func(plugin, server string) string
	all    string // follows the prefix, to stand for all of a server's tools
	prose  bool   // only a name that starts with mcp__ is surely a tool's
}

// renameTools rewrites the names that a text gives to the plugin's tools: Claude's, or those from before a rename.
func (b *builder) renameTools(text string, naming toolNaming) string {
	for _, server := range b.Servers {
		want := naming.prefix(b.name, server.Alias)
		for _, old := range []string{ClaudeToolPrefix(b.ownName, server.Name), naming.prefix(b.ownName, server.Name)} {
			if old != want && (!naming.prose || strings.HasPrefix(old, "mcp__")) {
				text = replacePrefix(text, old, want, naming.all)
			}
		}
	}
	return text
}

// replacePrefix replaces old where it starts a name.
func replacePrefix(text, old, want, all string) string {
	stem, separated := strings.CutSuffix(old, "__")
	var out strings.Builder
	done := 0
	for at := 0; ; {
		i := strings.Index(text[at:], stem)
		if i < 0 {
			return out.String() + text[done:]
		}
		start := at + i
		at = start + len(stem)
		switch {
		case start > 0 && consistsOf(text[start-1:start], "_-"):
		case strings.HasPrefix(text[start:], old):
			at = start + len(old)
			out.WriteString(text[done:start] + want)
			done = at
		case separated && (at == len(text) || !consistsOf(text[at:at+1], "_-")):
			out.WriteString(text[done:start] + want + all)
			done = at
		}
	}
}

// renameInMatcher is renameTools for a hook's matcher, which may also stand for all of the plugin's servers.
func (b *builder) renameInMatcher(matcher string) string {
	renamed := b.renameTools(matcher, toolNaming{prefix: b.Dialect.ToolPrefix, all: ".*"})
	stem := strings.TrimSuffix(ClaudeToolPrefix(b.ownName, ""), "__")
	if len(b.Servers) == 0 || strings.HasPrefix(b.Dialect.ToolPrefix(b.name, ""), stem) {
		return renamed
	}
	var prefixes []string
	for _, server := range b.Servers {
		prefixes = append(prefixes, regexp.QuoteMeta(b.Dialect.ToolPrefix(b.name, server.Alias)))
	}
	anyServer := "(" + strings.Join(prefixes, "|") + ").*"
	return strings.NewReplacer(stem+".*__", anyServer, stem+".*", anyServer).Replace(renamed)
}
