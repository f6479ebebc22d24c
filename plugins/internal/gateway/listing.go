package gateway

import (
	"encoding/json"
	"sync"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/policy"
)

const toolsList = "tools"

// A listing remembers which tools were kept from the agent, to tell it when a rule changes that.
type listing struct {
	mu    sync.Mutex
	tools map[string]listedTool // by name; nil if the agent has no list that could be out of date
}

type listedTool struct {
	policy.Tool
	hidden bool
}

func (l *listing) note(tool policy.Tool, hidden bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tools == nil {
		l.tools = map[string]listedTool{}
	}
	l.tools[tool.Name] = listedTool{tool, hidden}
}

// outdated reports, once for each change, whether other tools are hidden now.
func (l *listing) outdated(terms Terms) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tools == nil {
		return false
	}
	hides := hiddenBy(terms)
	for _, tool := range l.tools {
		if hides(tool.Tool) != tool.hidden {
			l.tools = nil
			return true
		}
	}
	return false
}

// hiddenBy tells the tools that no call may reach. Rules that cannot be read hide
// none, so that the agent makes a call and hears the reason.
func hiddenBy(terms Terms) func(policy.Tool) bool {
	judge, err := terms.Guard.Read()
	return func(tool policy.Tool) bool {
		return terms.filtersOut(tool) || err == nil && judge.Decide(tool).Rule == policy.Deny
	}
}

// offered is a tools/list response as the agent gets it: without the denied tools, and with aliases and stand-ins.
func (r *relay) offered(response jsonrpc.Message) jsonrpc.Message {
	page := response.Result()
	terms := r.Terms()
	hides := hiddenBy(terms)
	var offered []json.RawMessage
	changed := terms.StandIns != nil
	for _, definition := range rawjson.As[[]json.RawMessage](page.Get("tools")) {
		tool := policy.ParseTool(definition)
		hidden := hides(tool)
		r.listing.note(tool, hidden)
		alias := Alias(tool.Name, r.MaxToolName)
		if alias != tool.Name {
			definition = rawjson.AsObject(definition).With("name", rawjson.Encode(alias)).JSON()
		}
		if !hidden {
			offered = append(offered, definition)
		}
		changed = changed || hidden || alias != tool.Name
	}
	if !changed {
		return response
	}
	return response.With("result", page.With("tools", rawjson.Array(terms.standInsFor(offered, r.MaxToolName))).JSON())
}

// promiseChanges makes a handshake's response say that these lists can change.
// An agent listens for that only if it is told to, and the gateway may have a change to announce.
func promiseChanges(response jsonrpc.Message, lists ...string) jsonrpc.Message {
	for _, list := range lists {
		result := response.Result()
		capabilities := result.Child("capabilities")
		capability := capabilities.Child(list)
		if capability == nil || rawjson.As[bool](capability.Get("listChanged")) {
			continue
		}
		capabilities = capabilities.With(list, capability.With("listChanged", rawjson.Encode(true)).JSON())
		response = response.With("result", result.With("capabilities", capabilities.JSON()).JSON())
	}
	return response
}
