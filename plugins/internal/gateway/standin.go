package gateway

import (
	"encoding/json"
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/policy"
)

// StandIns are a few tools that an agent gets in place of a server's many.
// The rules and the log still go by the server's own.
type StandIns interface {
	// StandIns returns their definitions.
	StandIns() []json.RawMessage
	// Unwrap returns the call that one of them stands for. For one that only
	// tells of the server's tools, which the server answers, that is the call itself.
	Unwrap(tool string, arguments json.RawMessage) (string, json.RawMessage, error)
}

// byLookup allows a call that, like a listing, only tells of tools.
const byLookup = "the gateway, as a look-up"

// standInsFor returns what the agent gets for the tools that are offered: those, or their stand-ins.
func (t Terms) standInsFor(offered []json.RawMessage, nameLimit int) []json.RawMessage {
	if t.StandIns == nil || len(offered) == 0 {
		return offered
	}
	definitions := t.StandIns.StandIns()
	for i, definition := range definitions {
		tool := rawjson.AsObject(definition)
		definitions[i] = tool.With("name", rawjson.Encode(Alias(tool.Text("name"), nameLimit))).JSON()
	}
	return definitions
}

// unwrap turns a call of a stand-in into the one that it stands for.
// It reports false if the rules have nothing to decide, since c has been answered.
func (r *relay) unwrap(c *call) bool {
	terms := r.Terms()
	if terms.StandIns == nil {
		return true
	}
	definitions := terms.StandIns.StandIns()
	i := slices.IndexFunc(definitions, func(definition json.RawMessage) bool {
		name := policy.ParseTool(definition).Name
		return slices.Contains([]string{name, Alias(name, r.MaxToolName)}, c.out.Params.Text("name"))
	})
	if i < 0 {
		return true
	}
	c.tool = policy.ParseTool(definitions[i])
	c.scope = terms.Guard.Owners[0].Scope(c.tool.Name)
	name, arguments, err := terms.StandIns.Unwrap(c.tool.Name, c.arguments())
	if err != nil {
		r.refuse(c, err)
		return false
	}
	c.out = c.out.WithParam("name", rawjson.Encode(name)).WithParam("arguments", arguments)
	if name == c.tool.Name {
		r.findTool(c.in.ctx, name) // so that the load state counts the tools
		r.forward(c, verdict{by: byLookup})
		return false
	}
	return true
}
