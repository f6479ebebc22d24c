package install

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/plain"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Server is a plain MCP server: an entry of an .mcp.json, with its Name. It has Command, Args, Env and Cwd, or URL,
// Headers and Type ("http" or "sse"). Dir is the folder that its relative paths start at.
type Server = plain.Server

// PlanServers plans to install each server as a plugin of its name, or to replace a plain server of that name.
// A literal secret goes to the plugin's values, and a ${VARIABLE} takes its place. It uses no network.
func (s *Service) PlanServers(ctx context.Context, servers ...Server) (*Plan, error) {
	pl, err := s.planner()
	if err != nil {
		return nil, err
	}
	plan := pl.newPlan()
	for _, server := range servers {
		plan.addUnique(pl.installServer(ctx, server))
	}
	return pl.finish(ctx, plan)
}

func (pl *planner) installServer(ctx context.Context, server Server) step {
	sealed, err := server.Seal()
	if err != nil {
		return failed(server.Name, err)
	}
	at := offer.Place{Source: source.Server(sealed.Definition), Name: server.Name, Values: sealed.Values}
	c, err := pl.offers.Read(ctx, at, offer.ReadOptions{})
	if err != nil {
		return failed(server.Name, err)
	}
	p := pl.state.Plugins[c.Name]
	if p == nil || p.Current.Source.Server == "" || p.Pinned || c.Succeeds(p) {
		return pl.installOrReplace(c, false)
	}
	return pl.displace(p, c)
}

// displace plans a new plugin in the place of p. It is no update, since p's secrets are not for c's host or program.
func (pl *planner) displace(p *store.Plugin, c *offer.Candidate) step {
	s := pl.move(nil, c)
	if s.change == nil {
		return s
	}
	s.change.displaces = p
	s.change.KeptDataFrom = ""
	s.change.switches = func(switches *store.Switches) {
		switches.Disabled = p.Disabled
		switches.Agents = p.Agents
	}
	s.change.warn("it replaces the server at %s, and gets none of its data, values, login or rules", p.Current.Source)
	return s
}

// newValues lists the keys under which c brings values that p, which may be nil, does not have.
func (pl *planner) newValues(p *store.Plugin, c *offer.Candidate) []string {
	keys := slices.Sorted(maps.Keys(c.Values))
	if p == nil || len(keys) == 0 {
		return keys
	}
	stored, _ := pl.vault.Of(p) // storing them reports a file that cannot be read
	return slices.DeleteFunc(keys, func(key string) bool { return stored[key] == c.Values[key] })
}

// noteValues adds to the review what will be stored.
func (pl *planner) noteValues(change *Change) {
	if change.candidate == nil {
		return
	}
	for _, key := range pl.newValues(change.before, change.candidate) {
		change.Differences = append(change.Differences, Difference{Sign: Added, What: "stored value", Detail: key})
	}
}

func (s *Service) storeValues(c *stagedChange) error {
	if c.candidate == nil {
		return nil
	}
	for key, value := range c.candidate.Values {
		if err := s.vault.Set(c.record, key, value); err != nil {
			return err
		}
	}
	return nil
}

// ParseServer reads a server as people type it: a URL or a command with its arguments,
// variables as K=V, and headers as "K: V". Its errors quote no value.
func ParseServer(name string, target, env, headers []string) (Server, error) {
	server := Server{Name: name}
	switch {
	case len(target) == 0:
		return server, fault.Invalid.Errorf("give a command or a URL")
	case plain.IsURL(target[0]):
		server.URL = target[0]
	default:
		server.Command = target[0]
	}
	server.Args = target[1:]
	var ok bool
	server.Env, ok = cutPairs(env, "=")
	if !ok {
		return server, fault.Invalid.Errorf("write a variable as NAME=value")
	}
	server.Headers, ok = cutPairs(headers, ":")
	if !ok {
		return server, fault.Invalid.Errorf("write a header as 'Name: value'")
	}
	for name, value := range server.Headers {
		server.Headers[name] = strings.TrimSpace(value)
	}
	return server, nil
}

func cutPairs(texts []string, separator string) (pairs map[string]string, ok bool) {
	pairs = map[string]string{}
	for _, text := range texts {
		name, value, found := strings.Cut(text, separator)
		if !found {
			return nil, false
		}
		pairs[strings.TrimSpace(name)] = value
	}
	return pairs, true
}
