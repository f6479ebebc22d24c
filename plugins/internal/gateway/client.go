package gateway

import (
	"cmp"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
)

// A client is who an agent says it is, and what it says it can do.
type client struct {
	mcpclient.Identity
	connectedAs string // Config.Agent
}

// name is the agent's name as the rest of plugrack spells it.
func (c client) name() string {
	switch name := c.Info.Text("name"); name {
	case "claude-code":
		return "claude"
	case "codex-mcp-client":
		return "codex"
	case "copilot-cli":
		return "copilot"
	case activity.ByCheck:
		return name + " (an agent)"
	default:
		return cmp.Or(c.connectedAs, name, "an agent")
	}
}

// showsForms reports whether the agent can put a question to its user.
func (c client) showsForms() bool {
	modes := c.Capabilities.Child("elicitation")
	return modes != nil && (modes.Get("form") != nil || modes.Get("url") == nil)
}

// declinesUnattended reports whether the agent, when it runs headless,
// declines a question at once where the protocol would have it cancel.
func (c client) declinesUnattended() bool { return c.name() == "codex" || c.name() == "copilot" }
