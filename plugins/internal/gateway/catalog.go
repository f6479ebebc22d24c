package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/plugrack/plugrack/plugins/policy"
)

const (
	listPatience = 10 * time.Second
	maxToolPages = 1000
)

// A catalog holds the server's tools as they were last listed, since the rules depend on their definitions.
type catalog struct {
	nameLimit int

	mu       sync.Mutex
	tools    []policy.Tool
	next     string // the cursor that continues the listing
	complete bool
}

// lookup finds the tool that the agent calls by name, which may be an alias.
// A tool that the server does not list makes no claim, so by default it asks.
func (c *catalog) lookup(name string) (tool policy.Tool, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.tools, func(t policy.Tool) bool { return t.Name == name })
	if i < 0 {
		i = slices.IndexFunc(c.tools, func(t policy.Tool) bool { return Alias(t.Name, c.nameLimit) == name })
	}
	if i < 0 {
		return policy.Tool{Name: name}, c.complete
	}
	return c.tools[i], true
}

func (c *catalog) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tools, c.next, c.complete = nil, "", false
}

// learn takes in the page that cursor led to. With the last page of an unbroken listing it returns all definitions.
func (c *catalog) learn(cursor string, page object) (all []json.RawMessage, complete bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cursor == "" {
		c.tools, c.next = nil, ""
	}
	if cursor != c.next {
		// Not the page that was due: list afresh before the next call.
		c.tools, c.next, c.complete = nil, "", false
		return nil, false
	}
	for _, definition := range as[[]json.RawMessage](page.get("tools")) {
		c.tools = append(c.tools, policy.ParseTool(definition))
	}
	c.next = page.text("nextCursor")
	if c.complete = c.next == ""; c.complete {
		for _, tool := range c.tools {
			all = append(all, tool.Definition())
		}
	}
	return all, c.complete
}

// shorten gives the tools in a tools/list response their aliases.
func (c *catalog) shorten(response message) message {
	if c.nameLimit == 0 {
		return response
	}
	page := response.result()
	var tools [][]byte
	changed := false
	for _, definition := range as[[]json.RawMessage](page.get("tools")) {
		tool := asObject(definition)
		if alias := Alias(tool.text("name"), c.nameLimit); alias != tool.text("name") {
			definition, changed = tool.with("name", encode(alias)).json(), true
		}
		tools = append(tools, definition)
	}
	if !changed {
		return response
	}
	return response.with("result", page.with("tools", array(tools)).json())
}

func array(values [][]byte) json.RawMessage {
	return slices.Concat([]byte("["), bytes.Join(values, []byte(",")), []byte("]"))
}

// listTools sends a tools/list request, and learns from the response before anyone acts on it.
func (r *relay) listTools(ctx context.Context, m message, reply replyFunc) {
	r.server.request(ctx, m, func(response message, err error) {
		if err == nil && !response.failed() {
			if all, complete := r.catalog.learn(m.params.text("cursor"), response.result()); complete {
				r.record.tools(all)
			}
		}
		reply(response, err)
	})
}

// findTool lists the tools itself if the agent calls one before it has done so, or after they have changed.
func (r *relay) findTool(ctx context.Context, name string) policy.Tool {
	tool, known := r.catalog.lookup(name)
	if known {
		return tool
	}
	ctx, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	var params object
	if r.client.stateless {
		params = object{{"_meta", r.client.meta().json()}}
	}
	for range maxToolPages {
		response, _ := roundTrip(ctx, r.listTools, notification(methodListTools, params))
		cursor := response.result().text("nextCursor")
		if cursor == "" {
			break
		}
		params = params.with("cursor", encode(cursor))
	}
	tool, _ = r.catalog.lookup(name)
	return tool
}
