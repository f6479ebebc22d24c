package manifest

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Transport is how a server is reached.
type Transport string

// The transports.
const (
	TransportStdio   Transport = "stdio"
	TransportHTTP    Transport = "streamable-http"
	TransportSSE     Transport = "sse"
	TransportOpenAPI Transport = "openapi"
)

// Server is an MCP server as its plugin wrote it, with nothing expanded.
type Server struct {
	Name      string    `json:"name"`
	Transport Transport `json:"transport"`
	Path      string    `json:"path,omitempty"` // the file that defines it; empty for a catalog entry
	// Portable is set when the rules of Agent Plugins apply: two placeholders, and no variables.
	Portable bool `json:"portable,omitempty"`

	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`
	EnvVars []string          `json:"envVars,omitempty"` // variables passed on by name, if they are set
	// StartsInRoot is set if, with no Cwd, it starts in the plugin and not in the project.
	StartsInRoot bool `json:"startsInRoot,omitempty"`

	URL            string            `json:"url,omitempty"`
	Headers        map[string]string `json:"headers,omitempty"`
	HeaderVars     map[string]string `json:"headerVars,omitempty"` // header name to the variable that holds its value
	BearerTokenVar string            `json:"bearerTokenVar,omitempty"`
	OAuth          OAuth             `json:"oauth,omitzero"`

	Off            bool          `json:"off,omitempty"` // its plugin ships it turned off
	StartupTimeout time.Duration `json:"startupTimeout,omitempty"`
	ToolTimeout    time.Duration `json:"toolTimeout,omitempty"`
	EnabledTools   []string      `json:"enabledTools,omitzero"` // nil for all
	DisabledTools  []string      `json:"disabledTools,omitempty"`
	// Other holds the fields that say neither how to reach the server nor how to log in, as written.
	Other map[string]json.RawMessage `json:"other,omitempty"`

	// Settings are those of the plugin's UserConfig that this server reads, sorted by key.
	Settings []Setting `json:"settings,omitempty"`
}

// OAuth is what a plugin says about logging in to its server. All of it is optional.
type OAuth struct {
	ClientID     string   `json:"clientId,omitempty"`
	ClientSecret string   `json:"clientSecret,omitempty"`
	CallbackPort int      `json:"callbackPort,omitempty"`
	Scopes       []string `json:"scopes,omitempty"`
}

// AllowsTool reports whether the plugin's own filters let a tool be offered.
func (s Server) AllowsTool(name string) bool {
	return (s.EnabledTools == nil || slices.Contains(s.EnabledTools, name)) && !slices.Contains(s.DisabledTools, name)
}

// startInRoot applies Copilot's default folder.
func (s *Server) startInRoot() {
	s.StartsInRoot = s.Transport == TransportStdio && s.Cwd == "" && !s.Portable
}

// Target is the command line or the URL, as written.
func (s Server) Target() string {
	if s.Transport != TransportStdio {
		return s.URL
	}
	words := append([]string{s.Command}, s.Args...)
	for i, word := range words {
		words[i] = quoteWord(word)
	}
	return strings.Join(words, " ")
}

// quoteWord quotes a word whose ends a reader could not otherwise see.
func quoteWord(word string) string {
	if word == "" || strings.ContainsAny(word, " \t\r\n\"'") {
		return strconv.Quote(word)
	}
	return word
}
