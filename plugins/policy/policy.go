// Package policy holds the rules for tool calls, and the calls that wait for the user.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/share"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Service works on the rules of one store.
type Service struct {
	store    *store.Store
	contents *contents.Cache
	shares   *share.Finder
	board    *activity.Board
}

// New returns a Service. It is made by the Manager.
func New(s *store.Store, c *contents.Cache, shares *share.Finder, board *activity.Board) *Service {
	return &Service{store: s, contents: c, shares: shares, board: board}
}

// RuleFile is where p's rules are kept.
func (s *Service) RuleFile(p *store.Plugin) RuleFile {
	return RuleFile{Plugin: p.Name, Dir: s.store.PrivatePath(p)}
}

// ParseScope reads PLUGIN[/SERVER[/TOOL]] with the plugin's servers in mind, whose names
// may hold a slash. Only the form can be wrong: what takes the scope names what is unknown.
func (s *Service) ParseScope(text string) (Scope, error) {
	var servers []string
	name, _, _ := strings.Cut(text, "/")
	if p, err := s.store.Plugin(name); err == nil {
		for _, server := range s.contents.Of(p).AllServers() {
			servers = append(servers, server.Name)
		}
		rules, _ := s.RuleFile(p).Read() // a rule outlasts its server, and can still be removed
		for _, entry := range rules {
			servers = append(servers, entry.Server)
		}
	}
	return parseScope(text, servers...)
}

// Guard returns the rules of a server that these members declare.
func (s *Service) Guard(state *store.State, members []share.Member) Guard {
	guard := Guard{Everything: Rule(state.DefaultRule)}
	for _, member := range members {
		guard.Owners = append(guard.Owners, Owner{Rules: s.RuleFile(member.Plugin), Server: member.Server.Name, Project: rulesOf(member.Plugin.Rules)})
	}
	return guard
}

// MigratedRuleCost says why a user may want to drop a [Setting] that is Migrated.
const MigratedRuleCost = "since the upgrade every plugin has the rule ask-writes, so plugrack asks again about writes that your agent has allowed"

// DefaultRule returns the rule for [Everything], which is Inherit if there is none.
func (s *Service) DefaultRule() (Setting, error) {
	state, err := s.store.Read()
	if err != nil {
		return Setting{}, err
	}
	return defaultRuleOf(state), nil
}

func defaultRuleOf(state *store.State) Setting {
	return Setting{Scope: Everything, Rule: cmp.Or(Rule(state.DefaultRule), Inherit), Migrated: state.DefaultRuleMigrated}
}

// Rules returns the rules that are set for the named plugins or, with the one for [Everything],
// for all. With an error that names a damaged file, it still returns the others'.
func (s *Service) Rules(names ...string) ([]Setting, error) {
	settings := []Setting{}
	state, err := s.store.Read()
	if err != nil {
		return settings, err
	}
	if len(names) == 0 && state.DefaultRule != "" {
		settings = append(settings, defaultRuleOf(state))
	}
	installed, err := state.PluginsNamed(names...)
	for _, p := range installed {
		rules, readErr := s.RuleFile(p).Read()
		settings = append(settings, rules...)
		for _, setting := range rulesOf(p.Rules) {
			setting.Plugin = p.Name
			setting.Project = p.Project.Root
			settings = append(settings, setting)
		}
		err = errors.Join(err, readErr)
	}
	return settings, err
}

// SetRule gives [Everything], a plugin, a server or a tool a rule, which holds at once in
// running gateways. [Inherit] removes one. A rule for a tool that the
// server did not last list is kept, with a warning: it may be a typing mistake.
func (s *Service) SetRule(scope Scope, rule Rule) ([]fault.Notice, error) {
	if scope == Everything {
		return nil, s.setDefaultRule(rule)
	}
	p, err := s.store.Plugin(scope.Plugin)
	if err != nil {
		return nil, err
	}
	var notices []fault.Notice
	// A rule can be removed after its server or tool has gone.
	if rule != Inherit && (scope.Server != "" || scope.Tool != "") {
		if _, err := s.contents.Server(p, scope.Server); err != nil {
			return nil, err
		}
		if err := s.CheckListed(p, scope.Server, scope.Tool); err != nil && scope.Tool != "" {
			notices = append(notices, fault.Notice{Text: "the rule is kept, but is for an " + err.Error(), Warning: true})
		}
	}
	return notices, s.setRule(p, scope.Server, scope.Tool, rule)
}

func (s *Service) setRule(p *store.Plugin, server, tool string, rule Rule) error {
	if err := s.RuleFile(p).Set(server, tool, rule); err != nil {
		return err
	}
	scope := Scope{Plugin: p.Name, Server: server, Tool: tool}
	s.board.Record(activity.Event{Plugin: p.Name, Server: server, Text: fmt.Sprintf("the rule for %s is now %s", scope, rule)})
	return nil
}

func (s *Service) setDefaultRule(rule Rule) error {
	if _, err := ParseRule(string(rule)); err != nil {
		return err
	}
	err := s.store.Update(func(state *store.State) error {
		state.DefaultRule = string(rule)
		if rule == Inherit {
			state.DefaultRule = ""
		}
		state.DefaultRuleMigrated = false
		return nil
	})
	if err == nil {
		s.board.Record(activity.Event{Text: fmt.Sprintf("the %s is now %s", ByEverything, rule)})
	}
	return err
}

// ServerTool is a tool with the rule that is in effect for it. A decision [ByDefault] does not bind a connected agent.
type ServerTool struct {
	Tool
	Decision
}

// ServerTools returns the tools that a server last listed, and none if it was never loaded. It starts nothing.
func (s *Service) ServerTools(plugin, server string) ([]ServerTool, error) {
	state, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	p, err := state.Plugin(plugin)
	if err != nil {
		return nil, err
	}
	declared, err := s.contents.Server(p, server)
	if err != nil {
		return nil, err
	}
	members := s.shares.With(state, share.Member{Plugin: p, Server: declared})
	judge, err := s.Guard(state, members).Read()
	if err != nil {
		return nil, err
	}
	definitions, _ := s.board.Tools(contents.ServerRef(p, server))
	tools := make([]ServerTool, len(definitions))
	for i, definition := range definitions {
		tool := ParseTool(definition)
		tools[i] = ServerTool{tool, judge.Decide(tool).Decision}
	}
	return tools, nil
}

// ListedTools returns the names of the tools that a server last listed, if it ever did.
func (s *Service) ListedTools(p *store.Plugin, server string) (names []string, known bool) {
	definitions, known := s.board.Tools(contents.ServerRef(p, server))
	for _, definition := range definitions {
		names = append(names, ParseTool(definition).Name)
	}
	return names, known
}

// CheckListed fails if the server has listed its tools, and this was not among them.
func (s *Service) CheckListed(p *store.Plugin, server, tool string) error {
	names, known := s.ListedTools(p, server)
	if !known || slices.Contains(names, tool) {
		return nil
	}
	return fault.NotAmong(p.Name+"/"+server, "tool", tool, names)
}
