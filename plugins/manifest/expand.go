package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/paths"
)

// Values are what a server's placeholders stand for.
type Values struct {
	Root    string // the installed package; absolute
	Data    string // the plugin's data folder; absolute
	Project string // the folder that the agent works in
	// Folders are the variables that tell a server Root and Data. Nil means every vendor's.
	Folders []string
	// Lookup returns a variable, or a setting by its bare key. Nil means that none is set.
	Lookup func(name string) (string, bool)
}

// Launch is a server with everything expanded.
type Launch struct {
	Command string // a bare name to search for, or a path
	Args    []string
	Env     []string // KEY=value, to append to the base environment; the plugin's paths come last
	Dir     string   // empty for the caller's own folder
	URL     string   // the caller still applies the HTTPS rule
	Headers map[string]string
	OAuth   OAuth
	// Used holds the value of each variable that Lookup gave, for the caller to keep out of logs.
	Used map[string]string
}

// Variable is a value that a server reads from its user.
type Variable struct {
	Name      string `json:"name"`
	Default   string `json:"default,omitempty"`
	Required  bool   `json:"required,omitempty"`  // without it the server needs set-up
	Setting   bool   `json:"setting,omitempty"`   // a key of the plugin's UserConfig
	Sensitive bool   `json:"sensitive,omitempty"` // marked so, or sent as a header
}

// MissingError says that a server needs set-up.
type MissingError struct{ Names []string }

func (e *MissingError) Error() string { return "needs a value for " + strings.Join(e.Names, ", ") }

// Variables lists what the server reads, by name.
func (s Server) Variables() []Variable {
	x := expander{server: s}
	x.launch()
	return slices.SortedFunc(maps.Values(x.read), func(a, b Variable) int { return cmp.Compare(a.Name, b.Name) })
}

// Expand fills in the server's placeholders, once. A *MissingError names the values that it lacks.
func (s Server) Expand(v Values) (Launch, error) {
	x := expander{server: s, values: v}
	launch := x.launch()
	if len(x.missing) > 0 {
		slices.Sort(x.missing)
		return Launch{}, &MissingError{Names: slices.Compact(x.missing)}
	}
	_, inRoot := paths.Inside(v.Root, launch.Dir)
	_, inData := paths.Inside(v.Data, launch.Dir)
	if s.Portable && s.Transport == TransportStdio && !inRoot && !inData {
		return Launch{}, fmt.Errorf("cwd %q leaves the plugin's folders", s.Cwd)
	}
	return launch, nil
}

// URLVariable names the value that stands in for a server's empty url.
func (s Server) URLVariable() string {
	return strings.Map(func(r rune) rune {
		if r > 0x7f || !isNameByte(byte(r)) {
			return '_'
		}
		return r
	}, strings.ToUpper(s.Name)) + "_MCP_URL"
}

// Host is the host that a remote server's URL names, as written, or "".
func (s Server) Host() string {
	if u, err := url.Parse(s.URL); err == nil {
		return u.Host
	}
	return ""
}

// expander makes a Launch and notes each variable on the way, so that
// what Variables shows is exactly what Expand reads.
type expander struct {
	server  Server
	values  Values
	read    map[string]Variable
	used    map[string]string
	missing []string
	nested  bool // inside a default, whose variables are required only if that default is used

	readsFolders bool // it has met a placeholder for the plugin's root or data
}

func (x *expander) launch() Launch {
	x.read = map[string]Variable{}
	x.used = map[string]string{}
	switch x.server.Transport {
	case TransportStdio:
		return x.process()
	case TransportOpenAPI:
		return x.api()
	}
	return x.endpoint()
}

func (x *expander) process() Launch {
	s := x.server
	l := Launch{Command: s.Command, Dir: x.text(s.Cwd, false), Used: x.used}
	if !s.Portable {
		l.Command = x.text(s.Command, false)
	}
	// A relative path starts at the plugin root: the current folder is never a source of programs.
	if strings.Contains(l.Command, "/") && !filepath.IsAbs(l.Command) {
		l.Command = filepath.Join(x.values.Root, l.Command)
	}
	switch {
	case filepath.IsAbs(l.Dir):
		l.Dir = filepath.Clean(l.Dir)
	case l.Dir != "" || s.Portable || s.StartsInRoot:
		l.Dir = filepath.Join(x.values.Root, l.Dir)
	default:
		l.Dir = x.values.Project
	}
	l.Args = slices.Clone(s.Args)
	for i, arg := range l.Args {
		l.Args[i] = x.text(arg, false)
	}
	for _, name := range s.EnvVars {
		if value := x.variable(Variable{Name: name}); value != "" {
			l.Env = append(l.Env, name+"="+value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		l.Env = append(l.Env, name+"="+x.text(s.Env[name], false))
	}
	paths := PathVariables(x.values.Root, x.values.Data)
	if s.Portable {
		paths = paths[len(paths)-2:] // PLUGIN_ROOT and PLUGIN_DATA
	} else if x.values.Folders != nil {
		paths = slices.DeleteFunc(paths, func(pair string) bool {
			name, _, _ := strings.Cut(pair, "=")
			return !slices.Contains(x.values.Folders, name)
		})
	}
	l.Env = append(l.Env, paths...)
	return l
}

func (x *expander) endpoint() Launch {
	s := x.server
	l := Launch{URL: s.URL, Headers: map[string]string{}, OAuth: s.OAuth, Used: x.used}
	if s.Portable {
		maps.Copy(l.Headers, s.Headers)
		return l
	}
	l.URL = x.text(cmp.Or(s.URL, "${"+s.URLVariable()+"}"), false)
	l.OAuth.ClientID = x.text(s.OAuth.ClientID, false)
	l.OAuth.ClientSecret = x.text(s.OAuth.ClientSecret, true)
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		// An optional key that is not set leaves an empty header, which servers take for a wrong key.
		if value := x.text(s.Headers[name], true); value != "" {
			l.Headers[name] = value
		}
	}
	for name, variable := range s.HeaderVars {
		if value := x.variable(Variable{Name: variable, Sensitive: true}); value != "" {
			l.Headers[name] = value
		}
	}
	if s.BearerTokenVar != "" {
		l.Headers["Authorization"] = "Bearer " + x.variable(Variable{Name: s.BearerTokenVar, Required: true, Sensitive: true})
	}
	return l
}

func (x *expander) text(text string, sensitive bool) string {
	return substitute(text, func(inner string) (string, bool) {
		if x.server.Portable && inner != "PLUGIN_ROOT" && inner != "PLUGIN_DATA" {
			return "", false
		}
		name, fallback, optional := strings.Cut(inner, ":-")
		if dir, ok := folder(name, x.values.Root, x.values.Data); ok {
			x.readsFolders = true
			return dir, true
		}
		if name == "CLAUDE_PROJECT_DIR" {
			return cmp.Or(x.orDefault(x.values.Project, fallback, sensitive), "."), true
		}
		v := Variable{Name: name, Default: fallback, Required: !optional, Sensitive: sensitive}
		var declared Setting
		if key, ok := strings.CutPrefix(name, "user_config."); ok && key != "" {
			v, declared = x.setting(key, v)
		} else if !IsVariableName(name) {
			return "", false
		}
		return cmp.Or(x.orDefault(x.variable(v), fallback, sensitive), declared.Default), true
	})
}

// orDefault returns value, or else the expanded fallback. It notes the fallback's variables either way.
func (x *expander) orDefault(value, fallback string, sensitive bool) string {
	missing := x.missing
	nested := x.nested
	x.nested = true
	fallback = x.text(fallback, sensitive)
	x.nested = nested
	if value != "" {
		x.missing = missing
	}
	return cmp.Or(value, fallback)
}

// setting completes v with what the plugin declares about key.
func (x *expander) setting(key string, v Variable) (Variable, Setting) {
	v.Name = key
	v.Setting = true
	declared, ok := FindSetting(x.server.Settings, key)
	if ok {
		v.Default = cmp.Or(v.Default, declared.Default)
		v.Required = v.Required && declared.Required && v.Default == ""
		v.Sensitive = v.Sensitive || declared.Sensitive
	}
	return v, declared
}

// FindSetting searches settings that are sorted by key, as a Plugin's and a Server's are.
func FindSetting(settings []Setting, key string) (Setting, bool) {
	i, found := slices.BinarySearchFunc(settings, key, func(s Setting, key string) int { return strings.Compare(s.Key, key) })
	if !found {
		return Setting{}, false
	}
	return settings[i], true
}

// variable notes v, and returns its value, which is "" if it has none.
func (x *expander) variable(v Variable) string {
	noted := v
	earlier := x.read[v.Name]
	noted.Required = v.Required && !x.nested || earlier.Required
	noted.Sensitive = v.Sensitive || earlier.Sensitive
	x.read[v.Name] = noted
	if x.values.Lookup != nil {
		if value, ok := x.values.Lookup(v.Name); ok && value != "" {
			x.used[v.Name] = value
			return value
		}
	}
	if v.Required {
		x.missing = append(x.missing, v.Name)
	}
	return ""
}
