package agent

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/checkout"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/view"
)

// Status is how things stand with one agent, for a session in the current folder.
type Status struct {
	Agent     Name
	Home      Home
	Command   string // its path; "" if it is not on the PATH
	Connected bool
	Since     time.Time // when it was connected, if that is known
	Changed   time.Time // when a view last came, changed or went

	views      string        // the folder of the user's
	problem    fault.Problem // what kept the last sync from the agent as a whole
	viewErrors error
	sets       map[string]*setRecord
	set        string // the one that its methods report on
	known      setRecord
	overruling setRecord // the first work tree's set, if the agent takes that before this one
	untrusted  error
	config     config
	natives    map[string][]NativeCopy
}

// status reads an agent's record and config, and runs nothing.
func (h *hub) status(name Name) Status {
	s := Status{Agent: name, Home: name.Home(), Command: name.Command(), set: UserSet}
	r, err := h.peekRecord(name)
	if err != nil {
		s.Connected = true
		s.problem = fault.Summary(err)
	} else if r != nil {
		s.Home = r.Home
		s.Connected = !r.Leaving
		s.problem = r.Problem
		s.Since = r.Since
		s.Changed = r.Changed
		s.known = *cmp.Or(r.Sets[UserSet], &setRecord{})
		s.sets = r.Sets
		s.viewErrors = r.viewErrors()
	}
	if s.Home.Dir != "" {
		s.config, _ = name.profile().route.read(s.Home, workDir()) // a sync reports a config that cannot be read
	}
	s.views = name.profile().route.viewsDir(site{home: s.Home, set: UserSet, store: h.options.Store})
	s.natives = s.config.nativeCopies()
	return s
}

// In returns s for the set of a project, or for the user's if that is nil.
func (s Status) In(project *store.Project) Status {
	if project == nil {
		return s
	}
	s.set = projectSet(cmp.Or(project.Key, store.ProjectScope(project.Root).Key))
	s.known = *cmp.Or(s.sets[s.set], &setRecord{})
	tree := checkout.At(project.Root)
	s.untrusted = s.Home.checkTrust(tree.Main())
	if m, ok := s.Agent.profile().route.(*marketplace); ok && m.firstTreeWins && firstTreeSet(tree) != s.set {
		s.overruling = *cmp.Or(s.sets[firstTreeSet(tree)], &setRecord{})
	}
	return s
}

// Untrusted fails if the agent leaves out the set's project until the user trusts its folder.
func (s Status) Untrusted() error { return s.untrusted }

// lacksSwitches reports whether a session here would miss a view of the set, as in a new work tree.
func (s Status) lacksSwitches() bool {
	for name := range s.known.Written.On {
		if _, listed := s.config.plugins[site{set: s.set}.id(name)]; !listed {
			return s.Connected && !s.problem.Exists() && !s.known.Problem.Exists()
		}
	}
	return false
}

func workDir() string {
	dir, _ := os.Getwd() // a folder that is gone is no project
	return dir
}

// Delivery returns what became of a plugin's view. It is zero if no sync has made one.
// Its Problem is the agent's own if the last sync failed as a whole.
func (s Status) Delivery(plugin string) Delivery {
	d := s.known.Views[plugin]
	d.Problem = fault.Summary(cmp.Or(d.Problem.Err(), s.problem.Err(), s.known.Problem.Err()))
	return d
}

// Problem is all that the last sync could not do, for the agent or for single plugins.
func (s Status) Problem() fault.Problem { return fault.Summary(cmp.Or(s.problem.Err(), s.viewErrors)) }

// Plugins counts the views that the agent has been given to run.
func (s Status) Plugins() int {
	count := 0
	for _, on := range s.known.Written.On {
		if on {
			count++
		}
	}
	return count
}

// TurnedOff reports whether the user or the project has turned a plugin off in the agent itself.
func (s Status) TurnedOff(plugin string) bool {
	name := s.known.Views[plugin].Name
	entry, listed := s.config.plugins[site{set: s.set}.id(name)]
	return listed && !entry.On && s.known.Written.On[name] && !s.overruling.Views[plugin].Active()
}

// Runs reports whether the plugin is on for the agent, both in plugrack and in the agent itself.
func (s Status) Runs(p Plugin) bool {
	// A project turns the user's namesake off, so each plugin's switch is read in its own set.
	return !p.Off && p.For(s.Agent) && !s.In(p.project).TurnedOff(p.Name)
}

// ViewRoot returns where a plugin's view is or, if it has none yet, a path as long as that of spec's will be.
func (s Status) ViewRoot(plugin string, spec *view.Spec) string {
	d := s.known.Views[plugin]
	if d.Folder == "" {
		d.Folder = plugin + "-00000000"
		d.Leaf = s.Agent.profile().route.leaf(spec)
	}
	return filepath.Join(s.views, d.Folder, d.Leaf)
}

// NativeCopies returns the plugins of this name that the agent runs without plugrack.
func (s Status) NativeCopies(plugin string) []NativeCopy {
	return slices.SortedFunc(slices.Values(s.natives[plugin]), func(a, b NativeCopy) int { return strings.Compare(a.ID, b.ID) })
}

// OwnCopy returns the id of the first of NativeCopies, or "".
func (s Status) OwnCopy(plugin string) string {
	if copies := s.NativeCopies(plugin); len(copies) > 0 {
		return copies[0].ID
	}
	return ""
}

// Displaced fails if the agent runs a native copy in place of plugrack's, or its servers in place of the gateway.
func (s Status) Displaced(plugin string) error {
	if first := s.overruling.Views[plugin]; first.Active() && first.Version != s.known.Views[plugin].Version {
		return fault.Unsupported.Errorf("%s runs the version of %s that the repository's first work tree has; use a clone for another version", s.Agent.Title(), plugin)
	}
	copies := s.NativeCopies(plugin)
	if len(copies) == 0 || !s.Connected || !s.known.Views[plugin].Active() || s.TurnedOff(plugin) {
		return nil
	}
	return fault.NameTaken.Errorf("%s runs its own copy of %s (%s, turned on in %s), so plugrack's version and rules do not hold",
		s.Agent, plugin, copies[0].ID, copies[0].File).With(fault.Prefer, plugin)
}

func (s Status) allDisplaced() error {
	var failures []error
	for _, plugin := range slices.Sorted(maps.Keys(s.known.Views)) {
		failures = append(failures, s.Displaced(plugin))
	}
	return errors.Join(failures...)
}
