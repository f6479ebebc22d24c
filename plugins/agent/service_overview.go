package agent

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
)

// Overview is one reading of the agents' files, for any number of reports.
type Overview struct {
	Statuses []Status
	Skills   func() OwnSkills

	found func() []Name // connected, or on the PATH
}

// Overview reads the agents' files.
func (s *Service) Overview() Overview {
	statuses := s.statuses()
	return Overview{
		Statuses: statuses,
		found: sync.OnceValue(func() (found []Name) {
			for _, status := range statuses {
				if status.Connected || status.Agent.Command() != "" {
					found = append(found, status.Agent)
				}
			}
			return found
		}),
		Skills: sync.OnceValue(func() OwnSkills {
			var homes []Home
			for _, status := range statuses {
				// A converted agent reads others' folders, which matters only where it is installed.
				if !status.Agent.Converted() || status.Connected || status.Command != "" {
					homes = append(homes, status.Home)
				}
			}
			return FindSkills(homes, workDir())
		}),
	}
}

// RanBefore reports whether a running gateway of the agent was started before a change.
func RanBefore(states activity.Snapshot, name Name, change time.Time) bool {
	return slices.ContainsFunc(states.Held, func(live activity.ServerState) bool { return live.By == string(name) && live.Seen.Before(change) })
}

// InUse returns the agents whose own skills count: the connected ones, or all until there is one.
func (o Overview) InUse() []Name {
	var connected []Name
	for _, status := range o.Statuses {
		if status.Connected {
			connected = append(connected, status.Agent)
		}
	}
	if len(connected) == 0 {
		return All()
	}
	return connected
}

// Shadow returns the path of the first skill that beats the one at path, and the agents in which any does.
func (o Overview) Shadow(name, path string, agents []Name) (by string, in []string) {
	for _, a := range agents {
		if winner, ok := o.Skills().winner(a, name); ok && winner.Path != path {
			in = append(in, string(a))
			by = cmp.Or(by, winner.Path)
		}
	}
	return by, in
}

// CheckUsable fails if a plugin that has only parts of these kinds is of no use to any agent found here.
func (o Overview) CheckUsable(kinds []manifest.PartKind) error {
	var names, could []string
	for _, kind := range kinds {
		names = store.WithMember(names, string(kind), true)
		for _, status := range o.Statuses {
			if usable, _ := Support(status.Agent, kind); usable && slices.Contains(o.found(), status.Agent) {
				return nil
			} else if usable {
				could = store.WithMember(could, string(status.Agent), true)
			}
		}
	}
	switch {
	case len(kinds) == 0:
		return fault.Unsupported.Errorf("it has no skill, server or other part that an agent could use")
	case len(could) == 0:
		_, why := Support(Claude, kinds[0])
		return fault.Unsupported.Errorf("it has only %s, which no agent can take from plugrack: %s", words.List(names, "and"), why)
	}
	return fault.Unsupported.Errorf("it has only %s, which no agent found here can use; %s could", words.List(names, "and"), words.List(could, "or"))
}
