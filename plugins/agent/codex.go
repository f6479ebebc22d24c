package agent

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/pelletier/go-toml/v2"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/manifest"
)

var codex = profile{
	title:        "Codex",
	homeVariable: "CODEX_HOME",
	parts: map[manifest.PartKind]string{
		manifest.PartCommands: "commands become skills",
		manifest.PartHooks:    "hooks wait for your review in Codex",
	},
	sharedSkills:  true,
	projectSkills: []string{".agents/skills", ".codex/skills"},

	toolPrefix:    func(_, server string) string { return "mcp__" + server + "__" },
	oneServerList: true,
	adapt:         adaptForCodex,

	readConfig: readCodexConfig,
	settings:   codexConfigFile,
	install:    "add",
	uninstall:  "remove",
	unregister: []string{"marketplace", "remove", marketplaceName},
	copies:     true,
}

const codexConfigFile = "config.toml"

// networkVariables are what the gateway and most servers need to get out of a company's network.
var networkVariables = []string{
	"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
}

func adaptForCodex(entry *serverEntry, server manifest.Server) error {
	if entry.URL == "" {
		// Codex strips a server's environment of all that is not named here.
		for _, v := range server.Variables() {
			entry.EnvVars = append(entry.EnvVars, v.Name)
		}
		entry.EnvVars = append(entry.EnvVars, networkVariables...)
		return nil
	}
	if server.Transport == manifest.TransportSSE {
		return errors.New("SSE is not a transport of Codex")
	}
	// Codex expands nothing: it names the variable that holds a whole header, or a bearer token.
	entry.HTTPHeaders, entry.EnvHTTPHeaders = map[string]string{}, map[string]string{}
	for _, header := range slices.Sorted(maps.Keys(entry.Headers)) {
		value := entry.Headers[header]
		before, rest, found := strings.Cut(value, "${")
		inner, after, _ := strings.Cut(rest, "}")
		variable, _, _ := strings.Cut(inner, ":-")
		switch {
		case !found:
			entry.HTTPHeaders[header] = value
		case before+after == "":
			entry.EnvHTTPHeaders[header] = variable
		case before == "Bearer " && after == "" && strings.EqualFold(header, "Authorization"):
			entry.BearerTokenEnvVar = variable
		default:
			return fmt.Errorf("its header %s mixes text and a variable, which Codex cannot do", header)
		}
	}
	entry.Headers = nil
	return nil
}

func readCodexConfig(home string) (config, error) {
	path := filepath.Join(home, codexConfigFile)
	data, err := readOptional(path)
	if err != nil {
		return config{}, err
	}
	var file struct {
		Marketplaces map[string]struct{ Source string }
		Plugins      map[string]struct{ Enabled *bool }
		Servers      map[string]struct{} `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal(textfile.Decode(data), &file); err != nil {
		fault := &textfile.Error{File: path, Cause: err.Error(), Cure: "mend it", Err: err}
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			fault.Line, _ = at.Position()
		}
		return config{}, fault
	}
	c := config{
		marketplace: file.Marketplaces[marketplaceName].Source,
		plugins:     map[string]bool{},
		servers:     append(slices.Collect(maps.Keys(file.Servers)), "codex_apps"),
	}
	for id, plugin := range file.Plugins {
		c.plugins[id] = plugin.Enabled == nil || *plugin.Enabled
	}
	return c, nil
}

// keepComments returns written, with the comment lines that it has lost since saved put back where they were.
func keepComments(saved, written string) (string, error) {
	lost := map[string]int{}
	for line := range strings.Lines(saved) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			lost[line]++
		}
	}
	for line := range strings.Lines(written) {
		lost[strings.TrimSpace(line)]--
	}
	edits := udiff.Lines(saved, written)
	for i, edit := range edits {
		var kept string
		for line := range strings.Lines(saved[edit.Start:edit.End]) {
			if comment := strings.TrimSpace(line); lost[comment] > 0 {
				lost[comment]--
				kept += strings.TrimSuffix(line, "\n") + "\n"
			}
		}
		edits[i].New = kept + edit.New
	}
	return udiff.Apply(saved, edits)
}
