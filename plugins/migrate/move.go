package migrate

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/migrate/internal/native"
)

// Move is one item's way into plugrack.
type Move struct {
	Item
	// Installed is set if plugrack has the plugin already. It keeps its version.
	Installed bool     `json:"installed,omitempty"`
	Options   []string `json:"options,omitempty"` // the keys of the values that come along
	Data      string   `json:"data,omitempty"`    // the folder that is copied
	Warnings  []string `json:"warnings,omitempty"`

	candidate *offer.Candidate // nil if the files are installed
	contents  *manifest.Plugin
	values    values.Values
	offSkills []string
	left      []Left
}

func (m *Move) warn(format string, args ...any) {
	m.Warnings = append(m.Warnings, fmt.Sprintf(format, args...))
}

// leaveIf takes out the copies for which why returns an error, and returns them.
func (m *Move) leaveIf(why func(native.Copy) error) (left []native.Copy) {
	var moving []native.Copy
	for _, n := range m.copies {
		if err := why(n); err != nil {
			left = append(left, n)
			m.left = append(m.left, leaveAll([]native.Copy{n}, err)...)
		} else {
			moving = append(moving, n)
		}
	}
	m.copies = moving
	return left
}

// move finds what takes an item's place. The copies that cannot follow are in its left.
func (pl *planner) move(ctx context.Context, item Item) *Move {
	m := &Move{Item: item, values: values.Values{}}
	var err error
	switch item.Kind {
	case native.Plugin:
		err = pl.findPlugin(ctx, m)
	case native.Server:
		err = pl.findServer(ctx, m)
	case native.Skill:
		err = pl.findSkill(ctx, m)
	}
	m.leaveIf(func(n native.Copy) error {
		if err != nil {
			return err
		}
		return pl.checkEquivalent(m, n)
	})
	return m
}

// take makes c the plugin that m installs.
func (m *Move) take(c *offer.Candidate) error {
	m.candidate = c
	m.contents = c.Contents
	if c.Contents.Refusal != "" {
		return refuse("%s", c.Contents.Refusal)
	}
	return nil
}

// keep makes an installed plugin the one that takes the item's place.
func (pl *planner) keep(m *Move, p *store.Plugin) {
	m.Installed = true
	m.contents = pl.contents.Of(p)
}

func nameTaken(p *store.Plugin) error {
	return refuse("its name is taken by plugrack's %s from %s", p.Name, p.Current.Source)
}

// checkEquivalent fails if n's agent would have less than it has now.
func (pl *planner) checkEquivalent(m *Move, n native.Copy) error {
	if n.Off {
		return nil
	}
	if p := pl.state.Plugins[m.Name]; p != nil && p.Disabled {
		return refusal{fault.Disabled.Errorf("plugrack's copy is turned off").With(fault.Enable, p.Name)}
	}
	for _, gap := range m.contents.For(n.Agent.Format()).Gaps {
		if gap.Kind == manifest.GapBundle {
			return refuse("it has an MCP bundle, which plugrack does not run")
		}
	}
	if agent.Chosen(m.contents, nil).Share(n.Agent, agent.OwnSkills{}).Empty() {
		return refuse("it has no part that plugrack could hand to %s", n.Agent)
	}
	return nil
}

// complete gathers what comes along from the copies that do move.
func (pl *planner) complete(m *Move) {
	m.Item = itemOf(m.copies)
	installed := pl.state.Plugins[m.Name]
	var stored values.Values
	if installed != nil {
		stored, _ = pl.vault.Of(installed) // storing reports a file that cannot be read
	}
	for _, n := range m.copies {
		pl.involved = append(pl.involved, n.Agent)
		for key, value := range n.Options {
			if _, declared := manifest.FindSetting(m.contents.UserConfig, key); declared && value != "" && m.values[key] == "" {
				m.values[key] = value
			}
		}
		m.turnOffSkills(n)
	}
	maps.DeleteFunc(m.values, func(key, _ string) bool { return stored[key] != "" })
	m.Options = slices.Sorted(maps.Keys(m.values))
	m.warnOfValues(stored)
	pl.findData(m, installed)
}

// turnOffSkills carries the switches that go by a skill's path. Those that go by its name hold as they are.
func (m *Move) turnOffSkills(n native.Copy) {
	for _, skill := range m.contents.AllSkills() {
		if !slices.Contains(n.OffSkills, skill.Path) || !slices.Contains(m.Agents, string(n.Agent)) {
			continue
		}
		m.offSkills = append(m.offSkills, skill.Name)
		if len(m.Agents) > 1 {
			m.warn("its skill %s is off in %s, and so will be off in every agent", skill.Name, n.Agent)
		}
	}
}

// warnOfValues names the secrets that the agent had, and that cannot come along.
func (m *Move) warnOfValues(stored values.Values) {
	has := values.Values{}
	maps.Copy(has, stored)
	maps.Copy(has, m.values)
	for _, server := range m.contents.AllServers() {
		for _, name := range has.Withheld(server) {
			m.warn("its remote server %s gets %s only once you set it in plugrack, and not from the environment", server.Name, name)
		}
	}
	for _, setting := range m.contents.UserConfig {
		if setting.Sensitive && has[setting.Key] == "" && runtime.GOOS == "darwin" {
			m.warn("plugrack does not read the keychain; if you had given %s, set it again", setting.Key)
		}
	}
}

// switches gives a new plugin those of the natives.
func (m *Move) switches(s *store.Switches) {
	if !m.Installed {
		s.Disabled = m.Off
		s.Agents = m.Agents
	}
	m.extend(s)
}

// extend lets a plugin also go to the agents in which a native is on.
func (m *Move) extend(s *store.Switches) {
	if len(s.Agents) > 0 && !m.Off {
		s.Agents = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Agents, m.Agents))))
	}
	if len(s.Agents) == len(agent.All()) {
		s.Agents = nil
	}
	s.OffSkills = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.OffSkills, m.offSkills))))
}
