package view

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/manifest"
)

func (d *Dialect) adapt(entry *ServerEntry, server manifest.Server) error {
	if d.AdaptServer == nil {
		return nil
	}
	return d.AdaptServer(entry, server)
}

// DirectEntry points an agent straight at a remote server. It never looks a value up, so
// no secret can get into a view: a header's variable is left for the agent to expand.
func DirectEntry(d *Dialect, server manifest.Server) (ServerEntry, error) {
	entry := ServerEntry{Type: "http"}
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
		case values.IsCredential(v.Name):
			return entry, errors.New("an agent would send it " + v.Name + " from your shell")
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
	entry.URL = launch.URL
	entry.Headers = launch.Headers
	entry.OAuth = oauthEntry{launch.OAuth.ClientID, launch.OAuth.CallbackPort}
	err = d.adapt(&entry, server)
	return entry, err
}
