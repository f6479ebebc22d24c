package author

import (
	"bytes"
	"io/fs"
	"strings"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/manifest"
)

func checkServerFile(r reporter, files fs.FS, p *manifest.Plugin) {
	config := readJSON(files, r.file)
	if !config.Given() {
		return
	}
	if data, _ := fs.ReadFile(files, r.file); !bytes.Equal(data, textfile.Decode(data)) {
		r.fail(1, "", "a byte order mark keeps a native install from reading this file; save it as UTF-8 without one")
	}
	if wrapped := config.Field("mcpServers"); wrapped.Given() {
		config = wrapped
	}
	for name, v := range config.Members() {
		if v.Kind() == textfile.Object { // the loader reports any other
			server(p)(r, inside("mcpServers", name), v)
		}
	}
}

func serverSource(r reporter, field string, v textfile.Value) {
	if !isURL(v.Text()) {
		relativePath(".json", ".mcpb", ".dxt")(r, field, v)
	}
}

func server(p *manifest.Plugin) rule {
	local := object(fields{"command": text, "args": texts, "env": mapOf(text)}, "command")
	address := textThat(func(s string) bool { return s == "" || strings.Contains(s, "${") || isURL(s) }, "make it a full URL")
	remote := object(fields{"url": address, "headers": all(mapOf(text), noCredentials)}, "url")
	untyped := func(r reporter, field string, v textfile.Value) {
		if v.Field("url").Given() && !v.Field("command").Given() {
			r.fail(v.Line, inside(field, "type"), `%q has a "url" and no "type", so a native install drops it; add "type": "http"`, field)
			return
		}
		local(r, field, v)
	}
	return all(variant("type", fields{"": untyped, "stdio": local, "http": remote, "streamable-http": remote, "sse": remote, "ws": remote}), declaresSettings(p))
}

func noCredentials(r reporter, field string, headers textfile.Value) {
	for name, v := range headers.Members() {
		secret := redact.SecretName(name) || strings.EqualFold(name, "Authorization")
		if secret && v.Text() != "" && !strings.Contains(v.Text(), "${") {
			r.warn(v.Line, inside(field, name), "the header %.80q holds a credential that every user can read; write ${VARIABLE}, or use a sensitive setting", name)
		}
	}
}

// declaresSettings finds each ${user_config.KEY} that the manifest does not declare. It needs a plugin to compare with.
func declaresSettings(p *manifest.Plugin) rule {
	return func(r reporter, field string, v textfile.Value) {
		if p == nil {
			return
		}
		for _, part := range p.Parts {
			if part.Kind == manifest.PartChannels { // a channel declares settings of its own
				return
			}
		}
		for _, rest := range strings.Split(string(v.Raw), "${user_config.")[1:] {
			key, _, _ := strings.Cut(rest, "}")
			key, _, _ = strings.Cut(key, ":-")
			if _, declared := manifest.FindSetting(p.UserConfig, key); !declared {
				r.fail(v.Line, field, `%q reads the setting %.80q; declare it under "userConfig" in the manifest`, field, key)
			}
		}
	}
}
