package install

import (
	"context"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// SetEnabled turns on or off a plugin, a skill (plugin:<plugin>:<skill>) or a server (<plugin>/<server>).
// In a project's set, the plugin may also be one of the user's own.
func (s *Service) SetEnabled(ctx context.Context, ref string, enabled bool) ([]fault.Notice, error) {
	name, server, isServer := strings.Cut(ref, "/")
	skillRef, isSkill := strings.CutPrefix(ref, "plugin:")
	var skill string
	if isSkill {
		name, skill, _ = strings.Cut(skillRef, ":")
	}
	var p *store.Plugin
	err := s.store.Update(func(state *store.State) (err error) {
		p, err = state.Plugin(name)
		switch {
		case err != nil && state.Project != nil && !isSkill && !isServer:
			p, err = setOwnEnabled(state, name, enabled)
		case err != nil:
		case isSkill:
			_, err = s.contents.Skill(p, skill)
			p.OffSkills = store.WithMember(p.OffSkills, skill, !enabled)
		case isServer:
			_, err = s.contents.Server(p, server)
			p.OffServers = store.WithMember(p.OffServers, server, !enabled)
		default:
			p.SetEnabled(enabled)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var notices []fault.Notice
	if enabled && p.Disabled {
		notices = append(notices, fault.Notice{Text: p.Name + " itself is off", Fix: fault.Enable.Of(p.Name)})
	}
	text := "turned off"
	if enabled {
		text = "turned on"
	}
	if isSkill || isServer {
		text = ref + " " + text
	}
	return append(notices, s.changed(ctx, change.Sync, activity.Event{Plugin: p.Name, Text: text})...), nil
}
