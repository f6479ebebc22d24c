package manifest

import (
	"regexp"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// readForGemini returns the main reading, but for the servers of a gemini-extension.json.
// That file adds to a plugin of another format; it makes none by itself.
func (l *loader) readForGemini(main Reading) Reading {
	if l.plugin.Format == FormatPlain || !l.has(geminiManifest) {
		return main
	}
	object, err := l.readObject(geminiManifest)
	if err == nil && object.Field("name").Text() == "" {
		err = &textfile.Error{File: geminiManifest, Cause: `it has no "name"`, Hint: "give it one"}
	}
	if err == nil {
		err = l.addManifest(Manifest{Path: geminiManifest, Format: FormatGemini})
	}
	if err != nil {
		l.ignoreManifest(geminiManifest, err)
		return main
	}
	servers := object.Field(serversField)
	if !servers.Given() {
		return main
	}
	r := *l
	r.secondary = true
	r.portable = document{}
	r.vendor = l.vendors[geminiManifest]
	main.Servers = r.readServers([]definition{{path: geminiManifest, inline: servers}})
	for i := range main.Servers {
		main.Servers[i].fromGemini()
	}
	return main
}

func renameGeminiFields(fields map[string]textfile.Value) {
	for own, usual := range map[string]string{"httpUrl": "url", "includeTools": "enabled_tools", "excludeTools": "disabled_tools"} {
		if value, given := fields[own]; given {
			fields[usual] = value
			delete(fields, own)
		}
	}
}

// fromGemini rewrites Gemini's placeholders, which include a variable without braces.
func (s *Server) fromGemini() {
	folders := strings.NewReplacer(
		"${extensionPath}", "${PLUGIN_ROOT}", "${workspacePath}", "${CLAUDE_PROJECT_DIR}", "${/}", "/", "${pathSeparator}", "/")
	bare := regexp.MustCompile(`\$([A-Za-z_]\w*)`)
	rewrite := func(text string) string { return bare.ReplaceAllString(folders.Replace(text), "$${$1}") }
	s.Command = rewrite(s.Command)
	s.Cwd = rewrite(s.Cwd)
	s.URL = rewrite(s.URL)
	for i, arg := range s.Args {
		s.Args[i] = rewrite(arg)
	}
	for _, values := range []map[string]string{s.Env, s.Headers} {
		for key, value := range values {
			values[key] = rewrite(value)
		}
	}
}
