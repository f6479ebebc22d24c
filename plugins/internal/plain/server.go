// Package plain turns one MCP server, as a user types it, into a package like any other.
package plain

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"net/url"
	"strings"
	"testing/fstest"

	"golang.org/x/net/http/httpguts"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Server is an entry of an .mcp.json, with its name. It has a Command or a URL. Any text may hold a ${VARIABLE}.
type Server struct {
	Name string `json:"name,omitempty"`

	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`

	// Type is "http" or "sse". Empty takes "sse" for a URL that ends in /sse.
	Type    string            `json:"type,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`

	// Dir is the folder that relative paths start at. Empty leaves arguments as they are.
	Dir string `json:"-"`
}

// The values of Server.Type.
const (
	typeHTTP = "http"
	typeSSE  = "sse"
)

// Check says what is wrong with s. It quotes no value, since any may be a secret.
func (s Server) Check() error {
	if err := manifest.ValidName(s.Name); err != nil {
		return fault.Invalid.Errorf("%w", err)
	}
	switch {
	case (strings.TrimSpace(s.Command) == "") == (s.URL == ""):
		return fault.Invalid.Errorf("give either a command or a URL")
	case s.URL == "":
		return s.checkProcess()
	}
	return s.checkEndpoint()
}

func (s Server) checkProcess() error {
	if len(s.Headers) > 0 || s.Type != "" {
		return fault.Invalid.Errorf("headers and a transport go with a URL; give a command variables")
	}
	if first, _, several := strings.Cut(s.Command, " "); several && !strings.ContainsAny(first, "/$") {
		return fault.Invalid.Errorf("the command and its arguments are quoted as one word; give them apart")
	}
	for name := range s.Env {
		if !manifest.IsVariableName(name) {
			return fault.Invalid.Errorf("a variable's name has only letters, digits and _; write NAME=value")
		}
	}
	return nil
}

func (s Server) checkEndpoint() error {
	if len(s.Env)+len(s.Args) > 0 || s.Cwd != "" {
		return fault.Invalid.Errorf("variables and arguments go with a command; give a URL headers")
	}
	if s.Type != "" && s.Type != typeHTTP && s.Type != typeSSE {
		return fault.Invalid.Errorf("the transport %q is not known; choose %s or %s", s.Type, typeHTTP, typeSSE)
	}
	for name, value := range s.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fault.Invalid.Errorf("a header is one line; write 'Name: value'")
		}
	}
	site := siteOf(s.URL)
	if strings.Contains(site, "${") {
		return nil // the rule is applied at launch
	}
	u, err := url.Parse(site)
	if err != nil || u.Host == "" {
		return fault.Invalid.Errorf("the URL has no host; write it as https://host/path")
	}
	return web.CheckEndpoint(u)
}

// A Definition is a Server in one spelling, so that it can be compared. In JSON it is that Server's object.
type Definition string

func define(s Server) Definition {
	text, _ := json.Marshal(s) // texts cannot fail
	return Definition(text)
}

// Server returns what d defines.
func (d Definition) Server() (s Server) {
	_ = json.Unmarshal([]byte(d), &s) // an empty one fails Check
	return s
}

// MarshalJSON implements json.Marshaler.
func (d Definition) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(d, "null")), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (d *Definition) UnmarshalJSON(data []byte) error {
	var s Server
	err := json.Unmarshal(data, &s)
	*d = define(s)
	return err
}

// Files is the package of d. Digests rest on its bytes, so they must not change between releases.
func (d Definition) Files() fs.FS {
	entry := d.Server()
	name := entry.Name
	entry.Name = ""
	text, _ := textfile.EncodeJSON(map[string]map[string]Server{"mcpServers": {name: entry}}, "  ") // texts cannot fail
	return fstest.MapFS{".mcp.json": {Data: text}}
}
