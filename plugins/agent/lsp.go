package agent

import (
	"encoding/json"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// addLanguageServers merges the plugin's language servers into one file. Claude's is a bare map and
// says "extensionToLanguage"; Copilot's is under "lspServers" and says "fileExtensions".
func (b *builder) addLanguageServers() error {
	want, other := "extensionToLanguage", "fileExtensions"
	if b.agent == Copilot {
		want, other = other, want
	}
	servers := map[string]object{}
	for _, part := range b.parts(manifest.PartLSP) {
		var file object
		if !b.readPart(part, &file) {
			continue
		}
		if inner := file["lspServers"]; inner != nil {
			file = nil
			_ = json.Unmarshal(inner, &file)
		}
		for name, raw := range file {
			var server object
			if json.Unmarshal([]byte(b.expandAs(string(raw), jsonText)), &server) != nil || server == nil {
				continue // such as "$schema"
			}
			if server[want] == nil && server[other] != nil {
				server[want] = server[other]
			}
			delete(server, other)
			servers[name] = server
		}
	}
	switch {
	case len(servers) == 0:
		return nil
	case b.agent == Copilot:
		return b.write(lspFile, encode(map[string]map[string]object{"lspServers": servers}))
	}
	return b.write(lspFile, encode(servers))
}

// jsonText escapes value for the inside of a JSON string.
func jsonText(_, value string) string {
	quoted, _ := json.Marshal(value)
	return string(quoted[1 : len(quoted)-1])
}
