package gateway

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/policy"
)

const listTimeout = 10 * time.Second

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
	c.reset()
}

func (c *catalog) reset() {
	c.tools = nil
	c.next = ""
	c.complete = false
}

// learn takes in the page that cursor led to. With the last page of an unbroken listing it returns all tools.
func (c *catalog) learn(cursor string, page rawjson.Object) (all []policy.Tool, complete bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cursor == "" {
		c.reset()
	}
	if cursor != c.next {
		// Not the page that was due: list afresh before the next call.
		c.reset()
		return nil, false
	}
	for _, definition := range rawjson.As[[]json.RawMessage](page.Get("tools")) {
		c.tools = append(c.tools, policy.ParseTool(definition))
	}
	c.next = page.Text("nextCursor")
	c.complete = c.next == ""
	return c.tools, c.complete
}

func (r *relay) learnTools(request, response jsonrpc.Message) {
	all, complete := r.catalog.learn(request.Params.Text("cursor"), response.Result())
	if complete {
		terms := r.Terms()
		r.record.tools(slices.DeleteFunc(slices.Clone(all), terms.filtersOut), terms)
	}
}

// findTool lists the tools itself if the agent calls one before it has done so, or after they have changed.
func (r *relay) findTool(ctx context.Context, name string) policy.Tool {
	tool, known := r.catalog.lookup(name)
	if known {
		return tool
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var params rawjson.Object
	if r.client.Stateless {
		params = rawjson.Object{{Key: "_meta", Value: r.client.Meta().JSON()}}
	}
	// The sender learns from each page. A tool that a broken listing leaves out makes no claim.
	_ = mcpclient.ListTools(ctx, r.sender(r.server), params, func(jsonrpc.Message) error { return nil })
	tool, _ = r.catalog.lookup(name)
	return tool
}
