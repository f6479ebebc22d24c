package view

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

const (
	serversFile         = ".mcp.json"
	portableServersFile = "mcp.json"
)

// ServerEntry is how an agent is told to reach one server.
type ServerEntry struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`

	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	OAuth   oauthEntry        `json:"oauth,omitzero"`

	HTTPURL string `json:"httpUrl,omitempty"` // Qwen's
	Timeout int64  `json:"timeout,omitempty"` // in the agent's own unit

	// Codex's own.
	EnvVars           []string          `json:"env_vars,omitempty"`
	HTTPHeaders       map[string]string `json:"http_headers,omitempty"`
	EnvHTTPHeaders    map[string]string `json:"env_http_headers,omitempty"`
	BearerTokenEnvVar string            `json:"bearer_token_env_var,omitempty"`
	StartupSeconds    float64           `json:"startup_timeout_sec,omitempty"`
	ToolSeconds       float64           `json:"tool_timeout_sec,omitempty"`
}

type oauthEntry struct {
	ClientID     string `json:"clientId,omitempty"`
	CallbackPort int    `json:"callbackPort,omitempty"`
}

type serverList[T any] struct {
	Schema  string       `json:"$schema,omitempty"`
	Servers map[string]T `json:"mcpServers"`
}

// addServers takes away every declaration that the agent could find, and writes one in their place.
func (b *builder) addServers() {
	delete(b.manifest.fields, "mcpServers")
	for _, name := range b.Dialect.Manifests {
		if name == b.manifest.path || !b.exists(name) {
			continue
		}
		if other, err := b.readObject(name); err == nil && other["mcpServers"] != nil {
			delete(other, "mcpServers")
			b.writeJSON(name, other)
		}
	}
	for _, name := range append(slices.Clone(b.Dialect.ServerFiles), serversFile) {
		b.leaveOut(name)
	}
	if b.manifest.portable {
		b.addPortableServers()
		return
	}
	entries := map[string]rawjson.Fields{}
	for _, server := range b.Servers {
		entries[server.Alias] = b.withOtherFields(b.serverEntry(server), server)
	}
	if len(entries) > 0 {
		b.writeJSON(serversFile, serverList[rawjson.Fields]{Servers: entries})
	}
}

// serverEntry starts the gateway, unless the server is direct and the agent can reach it so.
func (b *builder) serverEntry(server Server) ServerEntry {
	if server.Direct {
		if entry, err := DirectEntry(b.Dialect, server.Server); err == nil {
			return entry
		}
	}
	entry := ServerEntry{
		Command: b.Launcher,
		Args:    append([]string{"mcp", "run", "--agent", b.Dialect.Agent}, b.scopeFlags()...),
		Env:     map[string]string{"PLUGRACK_HOME": b.Store},
	}
	if c := b.Dialect.Convert; c != nil && c.MaxToolName > 0 {
		entry.Args = append(entry.Args, "--max-tool-name", strconv.Itoa(c.MaxToolName-len(b.Dialect.ToolPrefix(b.name, server.Alias))))
	}
	// Claude merges entries that are equal, so a shared one names no plugin.
	if server.Shared != "" {
		entry.Args = append(entry.Args, "--shared", server.Shared)
	} else {
		entry.Args = append(entry.Args, positional(b.Plugin, server.Name)...)
		entry.Env["PLUGRACK_ROOT"] = b.root
		entry.Env["PLUGRACK_VERSION"] = b.PackageDigest
	}
	_ = b.Dialect.adapt(&entry, server.Server) // only a direct server can be refused
	return entry
}

// positional keeps a name that starts with a hyphen from being read as a flag.
func positional(names ...string) []string {
	if slices.ContainsFunc(names, func(name string) bool { return name != "" && name[0] == '-' }) {
		return append([]string{"--"}, names...)
	}
	return names
}

// withOtherFields adds what else the plugin said of a server, if it said so in a manifest that this agent reads.
// Another vendor's fields may mean something else here; the gateway applies their limits and filters.
func (b *builder) withOtherFields(entry ServerEntry, server Server) rawjson.Fields {
	fields := rawjson.Fields{}
	if b.manifest.read != nil || b.Package.ManifestPath == "" {
		maps.Copy(fields, server.Other)
	}
	_ = json.Unmarshal(encode(entry), &fields) // it is an object
	return fields
}

// addPortableServers keeps to Agent Plugins, which allows no absolute command and no other field.
// Codex takes those from a namesake in its own manifest.
func (b *builder) addPortableServers() {
	b.leaveOut(portableServersFile)
	if len(b.Servers) == 0 {
		return
	}
	original, _ := b.readObject(portableServersFile) // the servers came from it
	portable := map[string]ServerEntry{}
	extended := map[string]ServerEntry{}
	for _, server := range b.Servers {
		entry := b.serverEntry(server)
		if entry.URL != "" {
			portable[server.Alias] = ServerEntry{Type: string(server.Transport), URL: server.URL, Headers: server.Headers}
			continue
		}
		portable[server.Alias] = ServerEntry{Type: "stdio", Command: "env", Args: append([]string{entry.Command}, entry.Args...), Env: entry.Env}
		if len(entry.EnvVars) > 0 {
			extended[server.Alias] = entry
		}
	}
	b.writeJSON(portableServersFile, serverList[ServerEntry]{Schema: original.Text("$schema"), Servers: portable})
	if len(extended) == 0 {
		return
	}
	own, err := b.readObject(b.Dialect.Manifests[0])
	if err != nil {
		own = rawjson.Fields{}
	}
	own["name"] = encode(b.Name)
	own["mcpServers"] = encode(extended)
	b.writeJSON(b.Dialect.Manifests[0], own)
}
