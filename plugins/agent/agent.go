// Package agent hands installed plugins to coding agents.
//
// An agent is a row of data and a route, in one file each. It gets a view of each plugin: a copy of the
// package with every server behind the gateway. The route tells it where the views are; no agent's CLI is run.
package agent

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
)

// Name is an agent, and also the name of its command.
type Name string

// The agents.
const (
	Claude   Name = "claude"
	Codex    Name = "codex"
	Copilot  Name = "copilot"
	OpenCode Name = "opencode"
	Gemini   Name = "gemini"
	Qwen     Name = "qwen"
	Pi       Name = "pi"
)

// profiles are in the order that agents are shown in.
var profiles = []*profile{&claude, &codex, &copilot, &openCode, &gemini, &qwen, &pi}

// A profile is all that sets one agent apart from the others.
type profile struct {
	view.Dialect
	route route

	home         string // in the user's home
	homeVariable string
	// belowVariable is its home in the folder that homeVariable names, if that is not the home itself.
	belowVariable string
	// parts holds the kinds that it can use, each with the terms on which it does.
	parts map[manifest.PartKind]string
	// userSkills are the folders in the user's home that it reads, beside the skills in its own.
	userSkills    []string
	projectSkills []string

	// caveat, if set, says where a native plugin works and plugrack's does not.
	caveat string

	// trusts, if set, reports whether the user has let it read the files of the repository at root.
	trusts func(home Home, root string) bool

	// nameCharacters may stand in a plugin's name, beside letters and digits.
	nameCharacters string
	// twoNames is set if a plugin's manifest may give another name than its catalog entry.
	twoNames bool
	// oneServerList is set if it keeps the servers of all plugins, and the user's own, under bare names.
	oneServerList bool
	// oneViewList and oneSkillList say the same of the plugins of all sets, and of their skills.
	oneViewList, oneSkillList bool
	ownLimits, mayNotAsk      bool // see Host
}

func (n Name) profile() *profile {
	for _, p := range profiles {
		if p.Agent == string(n) {
			return p
		}
	}
	return nil
}

// All returns the agents in the order that they are shown in.
func All() []Name {
	names := make([]Name, len(profiles))
	for i, p := range profiles {
		names[i] = Name(p.Agent)
	}
	return names
}

// Names returns agents as text.
func Names(agents []Name) []string {
	names := make([]string, len(agents))
	for i, name := range agents {
		names[i] = string(name)
	}
	return names
}

// Parse reads an agent's name.
func Parse(text string) (Name, error) {
	if name := Name(strings.ToLower(text)); name.profile() != nil {
		return name, nil
	}
	return "", fault.Unknown.Errorf("there is no agent %q; choose %s", text, words.List(Names(All()), "or"))
}

// Title is the name that the agent's maker gives it.
func (n Name) Title() string { return n.profile().Title }

// Format is that of the manifest which the agent prefers.
func (n Name) Format() manifest.Format { return n.profile().Format }

// Dialect is how the agent reads a package.
func (n Name) Dialect() *view.Dialect { return &n.profile().Dialect }

// Caveat is what the user must know before they rely on plugrack in this agent, or "".
func (n Name) Caveat() string { return n.profile().caveat }

// Converted reports whether the agent reads no vendor's format, and so gets every plugin rewritten.
func (n Name) Converted() bool { return n.profile().Convert != nil }

// Host is how an agent runs a plugin's servers, which the gateway does in its place.
type Host struct {
	Format manifest.Format
	// OwnLimits is set if it applies a server's time limits itself, and lets its user change them.
	OwnLimits bool
	// StartupLimit is for a server that has none, where the agent would wait for it as long as for a call.
	StartupLimit time.Duration
	// MayNotAsk is set if it asks about a call only in the sessions for which it sets AsksVariable.
	MayNotAsk bool
}

// Host returns how the agent runs a plugin's servers.
func (n Name) Host() Host {
	p := n.profile()
	host := Host{Format: p.Format, OwnLimits: p.ownLimits, MayNotAsk: p.mayNotAsk}
	if n.Converted() {
		host.StartupLimit = time.Minute
	}
	return host
}

// AsksVariable is set for a gateway whose agent asks its user about each write.
const AsksVariable = "PLUGRACK_AGENT_ASKS"

// Command returns the path of the agent's CLI, or "" if it is not on the PATH.
func (n Name) Command() string {
	path, err := exec.LookPath(string(n))
	if err != nil {
		return ""
	}
	return path
}

var partWords = map[manifest.PartKind]string{
	manifest.PartLSP:          "language servers",
	manifest.PartOutputStyles: "output styles",
	manifest.PartApps:         "apps, which are connectors that OpenAI hosts,",
	manifest.PartBin:          "programs for the PATH",
}

// Support reports whether an agent can use a kind of part. The note says why not, or on what terms.
func Support(name Name, kind manifest.PartKind) (usable bool, note string) {
	if note, ok := name.profile().parts[kind]; ok {
		return true, note
	}
	what, ok := partWords[kind]
	if !ok {
		what = string(kind)
	}
	return false, fmt.Sprintf("%s takes no %s from a plugin", name.Title(), what)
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

// callTimeout is the limit for an agent that has a short one of its own. It leaves time for a question.
func callTimeout(server manifest.Server) time.Duration {
	const margin = 5 * time.Minute
	return max(server.ToolTimeout, margin) + margin
}

// sameEvents lists the events of Claude's that an agent reports under their own names.
func sameEvents(names ...string) map[string]string {
	events := map[string]string{}
	for _, name := range names {
		events[name] = name
	}
	return events
}
