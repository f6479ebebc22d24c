package agent

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// networkVariables are what the gateway and most servers need to get out of a company's network.
var networkVariables = []string{
	"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
}

func adaptForCodex(entry *view.ServerEntry, server manifest.Server) error {
	entry.StartupSeconds = server.StartupTimeout.Seconds()
	entry.ToolSeconds = server.ToolTimeout.Seconds()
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
	entry.HTTPHeaders = map[string]string{}
	entry.EnvHTTPHeaders = map[string]string{}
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
