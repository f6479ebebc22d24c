package manifest

import (
	"github.com/plugrack/plugrack/fetch/textfile"
)

const geminiManifest = "gemini-extension.json"

// noteGemini refuses a Gemini CLI extension that is no other plugin, unless it has something that every agent can use.
// Its commands, subagents and hooks lie where Claude's would, but are written otherwise.
func (l *loader) noteGemini(usable bool) {
	if l.plugin.Format != FormatPlain || !l.has(geminiManifest) {
		return
	}
	if usable {
		l.report(SeverityWarning, CodeOtherManifest, place{path: geminiManifest}, "not read: the servers and context of a Gemini CLI extension are left out")
		return
	}
	l.refuse(CodeInvalidManifest, geminiManifest, &textfile.Error{
		File:  geminiManifest,
		Cause: "this is an extension for Gemini CLI only, which plugrack does not take",
		Hint:  "install it with Gemini CLI, or add its MCP server as a plain one",
	})
}
