package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// packageRunners fetch the program that they run, so the folder that they start in does not choose it.
var packageRunners = []string{"npx", "bunx", "pnpx", "uvx", "pipx", "docker", "podman"}

// SharedKey is a digest of the definition, whatever its name, place and time limits. Servers with
// one key are one server. It is empty if the definition depends on its plugin's root, data or settings.
// A definition that reads a plain ${VARIABLE} has a key, though two plugins may set that differently.
func (s Server) SharedKey() string {
	if s.dependsOnPlugin() {
		return ""
	}
	definition, _ := json.Marshal(Server{ // texts and numbers cannot fail
		Transport:      s.Transport,
		Command:        s.Command,
		Args:           s.Args,
		Env:            s.Env,
		Cwd:            s.Cwd,
		EnvVars:        s.EnvVars,
		URL:            s.URL,
		Headers:        s.Headers,
		HeaderVars:     s.HeaderVars,
		BearerTokenVar: s.BearerTokenVar,
		OAuth:          s.OAuth,
		Off:            s.Off,
		EnabledTools:   s.EnabledTools,
		DisabledTools:  s.DisabledTools,
	})
	// Agent Plugins expands no variable, so there the same text means something else.
	if s.Portable && strings.Contains(string(definition), "${") {
		return ""
	}
	sum := sha256.Sum256(definition)
	return hex.EncodeToString(sum[:12])
}

func (s Server) dependsOnPlugin() bool {
	x := expander{server: s}
	x.launch()
	for _, variable := range x.read {
		if variable.Setting {
			return true
		}
	}
	switch {
	case x.readsFolders || s.BuiltIn():
		return true
	case s.Transport != TransportStdio:
		return s.URL == "" // a placeholder, which the user fills in for this plugin
	case strings.Contains(s.Command, "/") && startsAtRoot(s.Command) || s.Cwd != "" && startsAtRoot(s.Cwd):
		return true
	case s.Cwd == "" && (s.Portable || s.StartsInRoot):
		relative := func(arg string) bool { return strings.HasPrefix(arg, ".") || strings.Contains(arg, "=.") }
		return !slices.Contains(packageRunners, s.Command) || slices.ContainsFunc(s.Args, relative)
	}
	return false
}

// startsAtRoot reports whether a path is relative, and so starts at the plugin root.
func startsAtRoot(written string) bool {
	return !path.IsAbs(written) && !strings.HasPrefix(written, "${")
}
