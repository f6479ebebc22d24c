package agent

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/fetch/web"

	"github.com/plugrack/plugrack/plugins/internal/gateway"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// A serverEntry is one server in a view's .mcp.json.
type serverEntry struct {
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`

	Type    string            `json:"type,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	OAuth   oauthEntry        `json:"oauth,omitzero"`

	// Codex's own.
	EnvVars           []string          `json:"env_vars,omitempty"`
	HTTPHeaders       map[string]string `json:"http_headers,omitempty"`
	EnvHTTPHeaders    map[string]string `json:"env_http_headers,omitempty"`
	BearerTokenEnvVar string            `json:"bearer_token_env_var,omitempty"`
}

type oauthEntry struct {
	ClientID     string `json:"clientId,omitempty"`
	CallbackPort int    `json:"callbackPort,omitempty"`
}

// serverEntry starts the gateway, unless the server is direct and the agent can reach it so.
func (h *Hub) serverEntry(v *view, server manifest.Server, toolRoom int) serverEntry {
	if slices.Contains(v.plugin.Direct, server.Name) {
		if entry, err := directEntry(v.agent, server); err == nil {
			return entry
		}
	}
	entry := serverEntry{
		Command: h.launcherPath(),
		Args:    gateway.Arguments(v.plugin.Name, server.Name, "--max-tool-name", strconv.Itoa(toolRoom)),
		Env:     map[string]string{"PLUGRACK_HOME": h.options.Store},
	}
	_ = v.agent.profile().adapt(&entry, server) // only a direct server can be refused
	return entry
}

// CheckDirect says why no agent could be pointed straight at a server, if none could.
func CheckDirect(server manifest.Server) error {
	_, err := directEntry(Claude, server)
	return err
}

// directEntry points an agent straight at a remote server. It never looks a value up, so
// no secret can get into a view: a header's variable is left for the agent to expand.
func directEntry(agent Name, server manifest.Server) (serverEntry, error) {
	entry := serverEntry{Type: "http"}
	switch server.Transport {
	case manifest.TransportHTTP:
	case manifest.TransportSSE:
		entry.Type = "sse"
	default:
		return entry, errors.New("only a remote MCP server can be direct")
	}
	if server.Portable && strings.Contains(server.URL+strings.Join(slices.Collect(maps.Values(server.Headers)), ""), "${") {
		return entry, errors.New(`an agent would expand the "${" that it means as text`)
	}
	placeholders := map[string]string{}
	for _, v := range server.Variables() {
		switch {
		case v.Setting: // kept by plugrack alone
		case strings.Contains(v.Default, "${"):
			return entry, errors.New("an agent would not expand the placeholder in the default of " + v.Name)
		case v.Required:
			placeholders[v.Name] = "${" + v.Name + "}"
		default:
			placeholders[v.Name] = "${" + v.Name + ":-" + v.Default + "}"
		}
	}
	launch, err := server.Expand(manifest.Values{Lookup: func(name string) (string, bool) {
		// What decides where the headers go is fixed here, where the HTTPS rule can be held.
		if strings.Contains(server.URL+server.OAuth.ClientID, "${"+name) || server.URL == "" {
			return "", false
		}
		value, ok := placeholders[name]
		return value, ok
	}})
	if err != nil {
		return entry, fmt.Errorf("it %w, which only the gateway can give it", err)
	}
	endpoint, err := url.Parse(launch.URL)
	if err == nil {
		err = web.CheckEndpoint(endpoint)
	}
	if err != nil {
		return entry, err
	}
	entry.URL, entry.Headers = launch.URL, launch.Headers
	entry.OAuth = oauthEntry{launch.OAuth.ClientID, launch.OAuth.CallbackPort}
	err = agent.profile().adapt(&entry, server)
	return entry, err
}
