package view

import (
	"encoding/json"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/manifest"
)

const lspFile = ".lsp.json"

// addLanguageServers merges those that the agent would not find or understand into one file. Claude's is
// a bare map and says "extensionToLanguage"; Copilot's is under "lspServers" and says "fileExtensions".
func (b *builder) addLanguageServers() {
	want := "extensionToLanguage"
	other := "fileExtensions"
	if b.isCopilots() {
		want = "fileExtensions"
		other = "extensionToLanguage"
	}
	servers := map[string]rawjson.Fields{}
	translated := !b.manifest.finds("lspServers")
	for _, part := range b.parts(manifest.PartLSP) {
		for name, server := range b.readLanguageServers(part) {
			if server[want] == nil && server[other] != nil {
				server[want] = server[other]
				translated = true
			}
			delete(server, other)
			servers[name] = server
		}
	}
	if len(servers) == 0 || !translated || b.manifest.portable {
		return
	}
	delete(b.manifest.fields, "lspServers")
	if b.isCopilots() {
		b.leaveOut("lsp.json")
		b.writeJSON(lspFile, map[string]map[string]rawjson.Fields{"lspServers": servers})
		return
	}
	b.writeJSON(lspFile, servers)
}

func (b *builder) readLanguageServers(part manifest.Part) map[string]rawjson.Fields {
	var file rawjson.Fields
	if !b.readPart(part, &file) {
		return nil
	}
	if inner := file["lspServers"]; inner != nil {
		file = nil
		_ = json.Unmarshal(inner, &file) // anything else declares none
	}
	servers := map[string]rawjson.Fields{}
	for name, raw := range file {
		var server rawjson.Fields
		if json.Unmarshal([]byte(b.expand(string(raw), jsonText)), &server) == nil && server != nil {
			servers[name] = server
		}
	}
	return servers
}

// jsonText escapes value for the inside of a JSON string.
func jsonText(value string) string {
	quoted, _ := json.Marshal(value)
	return string(quoted[1 : len(quoted)-1])
}
