package agent

import (
	"context"
	"fmt"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/words"
)

// Limit limits a plugin to some agents. None means all.
func (s *Service) Limit(ctx context.Context, plugin string, agents []string) ([]fault.Notice, error) {
	var chosen []string
	for _, text := range agents {
		name, err := Parse(text)
		if err != nil {
			return nil, err
		}
		chosen = store.WithMember(chosen, string(name), true)
	}
	text := "limited to " + words.List(chosen, "and")
	if len(chosen) == 0 || len(chosen) == len(All()) {
		chosen, text = nil, "goes to all agents"
	}
	p, err := s.store.UpdatePlugin(plugin, func(p *store.Plugin) error {
		p.Agents = chosen
		return nil
	})
	if err != nil {
		return nil, err
	}
	var notices []fault.Notice
	for _, name := range chosen {
		if !s.hub.Status(Name(name)).Connected {
			notices = append(notices, fault.Notice{Text: name + " is not connected", Fix: fault.Connect.Of(name)})
		}
	}
	return append(notices, s.changed(ctx, change.Sync, activity.Event{Plugin: p.Name, Text: text})...), nil
}

// SetDirect lets agents reach a remote server without the gateway, for a provider that admits only
// the agent's own OAuth client, or puts the server back behind it.
func (s *Service) SetDirect(ctx context.Context, plugin, server string, direct bool) ([]fault.Notice, error) {
	p, err := s.store.UpdatePlugin(plugin, func(p *store.Plugin) error {
		found, err := s.contents.Server(p, server)
		if err == nil && direct {
			if err = CheckDirect(found); err != nil {
				err = fmt.Errorf("%s/%s cannot be direct: %w", p.Name, server, err)
			}
		}
		p.DirectServers = store.WithMember(p.DirectServers, server, direct)
		return err
	})
	if err != nil {
		return nil, err
	}
	var notices []fault.Notice
	text := "is behind the gateway"
	if direct {
		text = "is direct: each agent's own login and approval apply, and plugrack's rules, values and log do not"
		notices = append(notices, fault.Notice{Text: p.Name + "/" + server + " " + text})
	}
	event := activity.Event{Plugin: p.Name, Server: server, Text: server + " " + text}
	return append(notices, s.changed(ctx, change.Sync, event)...), nil
}
