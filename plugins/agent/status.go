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

// Failed lists the plugins whose own view failed.
func (s Status) Failed() (plugins []string) {
	for plugin, d := range s.views {
		if d.Error != "" {
			plugins = append(plugins, plugin)
		}
	}
	slices.Sort(plugins)
	return plugins
}

// TurnedOff reports whether the user has turned a plugin off in the agent itself.
func (s Status) TurnedOff(plugin string) bool { return s.config.turnedOff(s.views[plugin].Name) }

// OwnCopy returns the id of a plugin of this name that the agent runs without plugrack, or "".
func (s Status) OwnCopy(plugin string) string { return s.own[plugin] }
