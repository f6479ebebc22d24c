package agent

import (
	"context"
	"errors"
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
		chosen = nil
		text = "goes to all agents"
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
		if !s.hub.connected(Name(name)) {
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
			err = checkDirect(found)
			if err != nil {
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

// Prefer turns off the copies of a plugin that connected agents run without plugrack, for
// the user and in the current project, so that plugrack's holds. It uninstalls nothing, and a disconnect turns them on again.
func (s *Service) Prefer(ctx context.Context, plugin string) ([]fault.Notice, error) {
	p, err := s.store.Plugin(plugin)
	if err != nil {
		return nil, err
	}
	var notices []fault.Notice
	var events []activity.Event
	var failures []error
	for _, status := range s.statuses() {
		if status.Displaced(p.Name) == nil {
			continue
		}
		for _, native := range status.NativeCopies(p.Name) {
			if err := s.hub.turnOff(ctx, status.Home, workDir(), native); err != nil {
				failures = append(failures, err)
				continue
			}
			text := fmt.Sprintf("turned off %s in %s", native.ID, status.Agent)
			notices = append(notices, fault.Notice{Text: text + "; restart any running session"})
			events = append(events, activity.Event{Plugin: p.Name, Agent: string(status.Agent), Text: text})
		}
	}
	return append(notices, s.changed(ctx, change.Sync, events...)...), errors.Join(failures...)
}
