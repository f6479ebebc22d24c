package gateway

import (
	"cmp"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
)

// A client is who an agent says it is, and what it says it can do.
type client struct {
	info         object
	capabilities object
	stateless    bool
}

// clientOf reads the introduction that an initialize or any stateless request carries.
func clientOf(m message) (c client, introduced bool) {
	if m.method == methodInitialize {
		return client{m.params.child("clientInfo"), m.params.child("capabilities"), false}, true
	}
	if !m.stateless() {
		return client{}, false
	}
	meta := m.meta()
	return client{meta.child(mcp.MetaKeyClientInfo), meta.child(mcp.MetaKeyClientCapabilities), true}, true
}

// meta introduces the client in a stateless request.
func (c client) meta() object {
	meta := object{
		{mcp.MetaKeyProtocolVersion, encode(mcpclient.StatelessRevision)},
		{mcp.MetaKeyClientCapabilities, c.capabilities.json()},
	}
	if c.info != nil {
		meta = meta.with(mcp.MetaKeyClientInfo, c.info.json())
	}
	return meta
}

// name is the agent's name as the rest of plugrack spells it.
func (c client) name() string {
	switch name := c.info.text("name"); name {
	case "claude-code":
		return "claude"
	case "codex-mcp-client":
		return "codex"
	case "copilot-cli":
		return "copilot"
	case activity.ByCheck:
		return name + " (an agent)"
	default:
		return cmp.Or(name, "an agent")
	}
}

// showsForms reports whether the agent can put a question to its user.
func (c client) showsForms() bool {
	modes := c.capabilities.child("elicitation")
	return modes != nil && (modes.get("form") != nil || modes.get("url") == nil)
}

// declinesUnattended reports whether the agent, when it runs headless,
// declines a question at once where the protocol would have it cancel.
func (c client) declinesUnattended() bool { return c.name() == "codex" || c.name() == "copilot" }
