package agent

import (
	"slices"
	"time"
)

// Status is how things stand with one agent.
type Status struct {
	Agent     Name
	Home      Home
	Connected bool
	Error     string    // what kept the last sync from the agent as a whole
	Changed   time.Time // when a view last came, changed or went

	views  map[string]Delivery
	has    map[string]string
	config config
	own    map[string]string
}

// Status reads an agent's record and config, and runs nothing.
func (h *Hub) Status(name Name) Status {
	s := Status{Agent: name, Home: name.Home()}
	if r, err := h.readRecord(name); err != nil {
		s.Connected, s.Error = true, err.Error()
	} else if r != nil {
		s.Home, s.Connected, s.Error, s.Changed = r.Home, !r.Leaving, r.Error, r.Changed
		s.views, s.has = r.Views, r.Installed
	}
	if s.Home.Dir != "" {
		s.config, _ = name.profile().readConfig(s.Home.Dir) // a sync reports a config that cannot be read
	}
	s.own = s.config.ownPlugins()
	return s
}

// Delivery returns what became of a plugin's view. It is zero if no sync has made one.
// Its Error is the agent's own if that kept the view from arriving.
func (s Status) Delivery(plugin string) Delivery {
	d := s.views[plugin]
	has := s.has[d.Name]
	if d.Error == "" && (has == "" || s.Agent.profile().copies && has != d.Hash) {
		d.Error = s.Error
	}
	return d
}

// Fault is all that the last sync could not do, for the agent or for single plugins, or "".
func (s Status) Fault() string {
	if s.Error != "" {
		return s.Error
	}
	return errorText(deliveryErrors(s.views))
}

// Plugins counts the views that the agent has.
func (s Status) Plugins() int { return len(s.has) }

// TurnedOff reports whether the user has turned a plugin off in the agent itself.
func (s Status) TurnedOff(plugin string) bool { return s.config.turnedOff(s.views[plugin].Name) }

// OwnCopy returns the id of a plugin of this name that the agent runs without plugrack, or "".
func (s Status) OwnCopy(plugin string) string { return s.own[plugin] }

// Duplicates lists the own copies of plugins that the agent also has from plugrack.
func (s Status) Duplicates() []string {
	var ids []string
	for plugin := range s.views {
		if id := s.OwnCopy(plugin); id != "" {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
