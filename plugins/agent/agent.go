// Package agent hands installed plugins to Claude Code, Codex and Copilot.
//
// No plugin format works in all three, so an installed package is never given to an agent
// as it is. Each agent gets a generated view of it, with every server behind the gateway.
// The views are listed in one generated marketplace, which the agent's own CLI registers.
package agent

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// Name is an agent, and also the name of its command.
type Name string

// The agents.
const (
	Claude  Name = "claude"
	Codex   Name = "codex"
	Copilot Name = "copilot"
)

// All returns the agents in the order that they are shown in.
func All() []Name { return []Name{Claude, Codex, Copilot} }

// Parse reads an agent's name.
func Parse(text string) (Name, error) {
	if name := Name(strings.ToLower(text)); name.profile() != nil {
		return name, nil
	}
	return "", fmt.Errorf("there is no agent %q; choose claude, codex or copilot", text)
}

// Title is the name that the agent's maker gives it.
func (n Name) Title() string { return n.profile().title }

// Command returns the path of the agent's CLI, or "" if it is not on the PATH.
func (n Name) Command() string {
	path, err := exec.LookPath(string(n))
	if err != nil {
		return ""
	}
	return path
}

// Support reports whether an agent can use a kind of part. The note says why not, or on what terms.
func Support(name Name, kind manifest.PartKind) (usable bool, note string) {
	if note, ok := name.profile().parts[kind]; ok {
		return true, note
	}
	switch kind {
	case manifest.PartApps:
		return false, "apps are connectors that OpenAI hosts; add them in Codex itself"
	case manifest.PartExtensions:
		return false, "extensions run inside Copilot, past the gateway; install them with Copilot itself"
	case manifest.PartLSP:
		return false, name.Title() + " takes no language servers from a plugin"
	case manifest.PartOutputStyles:
		return false, name.Title() + " has no output styles"
	}
	return false, fmt.Sprintf("%s takes no %s from a plugin", name.Title(), kind)
}

// Users returns the agents that can use a kind of part. It is never nil.
func Users(kind manifest.PartKind) []Name {
	users := []Name{}
	for _, name := range All() {
		if usable, _ := Support(name, kind); usable {
			users = append(users, name)
		}
	}
	return users
}

// Home is the folder that holds an agent's settings.
type Home struct {
	Agent Name   `json:"agent"`
	Dir   string `json:"dir"` // empty if the user has no home folder
	// Override is set when the agent's variable, such as CODEX_HOME, names Dir.
	Override bool `json:"override,omitempty"`
}

// Home returns the folder that the agent would use if it were started now.
func (n Name) Home() Home {
	if dir := os.Getenv(n.profile().homeVariable); dir != "" {
		if abs, err := filepath.Abs(dir); err == nil {
			return Home{Agent: n, Dir: abs, Override: true}
		}
	}
	return Home{Agent: n, Dir: inUserHome("." + string(n))}
}

func inUserHome(name string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, name)
}

// A profile is all that sets one agent apart from the others.
type profile struct {
	title        string
	homeVariable string
	// parts holds the kinds that it can use, each with the terms on which it does.
	parts map[manifest.PartKind]string
	// sharedSkills is set if it reads ~/.agents/skills, beside the skills in its home.
	sharedSkills  bool
	projectSkills []string

	// toolPrefix is what it puts before the name of a server's tool.
	toolPrefix func(plugin, server string) string
	// oneServerList is set if it keeps the servers of all plugins, and the user's own, under bare names.
	oneServerList bool
	// adapt puts a server's entry in the agent's own terms, or says why the agent cannot take it.
	adapt func(entry *serverEntry, server manifest.Server) error

	readConfig func(home string) (config, error)
	// settings is the file in its home that its CLI rewrites.
	settings string
	// The words after "plugin" in its CLI. With no uninstall, taking the plugin's key from settings does it.
	install, uninstall string
	unregister         []string
	// copies is set if it runs a copy of a view, so that each new view must be installed again.
	copies bool
	// forget, if set, takes out at disconnect what its CLI has noted of views outside settings.
	forget func(Home) error
}

// editable reports whether plugrack can take its own keys out of the agent's settings.
func (p *profile) editable() bool { return p.settings == settingsFile }

func (n Name) profile() *profile {
	switch n {
	case Claude:
		return &claude
	case Codex:
		return &codex
	case Copilot:
		return &copilot
	}
	return nil
}
