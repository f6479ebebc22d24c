package agent

import (
	"path/filepath"

	"github.com/plugrack/plugrack/plugins/internal/alter"
	"github.com/plugrack/plugrack/plugins/internal/view"
)

// A route is a way of delivery: where an agent's views lie, and how it learns of them.
type route interface {
	// read returns what the agent's files say for a session in workDir, or for the user if that is empty.
	read(home Home, workDir string) (config, error)
	// check fails if the place of this set is taken by something that is not this store's.
	check(at site, c config) error
	// registered reports whether the agent's files lead to this set.
	registered(at site, c config) bool
	// isPreconfigured is like registered, but also accepts files that were written on another machine.
	isPreconfigured(at site, c config) bool

	viewsDir(at site) string
	// leaf is the name that a view's root must have inside its folder, or "".
	leaf(spec *view.Spec) string

	// deliver makes the agent have exactly these views. It updates written with what it wrote.
	deliver(at site, offers []builtView, written *written) error
	// enter turns delivered views on or off in one work tree.
	// With none to switch, it undoes that. It returns what it has written, and gets that back the next time.
	enter(at site, tree workTree, before localSwitches) (localSwitches, error)
	// projectFile is the file in a work tree that enter writes, or "".
	projectFile() string
	// withdraw undoes every deliver, and deletes the views.
	withdraw(at site, written *written) error
	// switchOff returns the change that turns off a plugin which the agent runs without plugrack.
	switchOff(home Home, workDir string, native NativeCopy) (alter.Alteration, error)
}

// A site is one set of plugins in one agent.
type site struct {
	home  Home
	set   string
	store string
	// formerStore is where the store was at the last sync that went well.
	formerStore string
}

// inStore is the folder that the store has for the site's agent.
func (s site) inStore(elem ...string) string {
	return filepath.Join(s.store, agentsDir, string(s.home.Agent), filepath.Join(elem...))
}

// id is how an agent's config names a view.
func (s site) id(name string) string { return name + "@" + s.set }

// A builtView is a view as a route needs it.
type builtView struct {
	name        string
	description string
	folder      view.Folder
	on          bool
	fresh       bool // it was not current at the last sync
	data        string
	subagents   []string
	options     map[string]option
}

// An option is a plain setting of a plugin.
type option struct {
	value     any // a string, boolean or number, as the manifest declares it
	isDefault bool
}

// written is what plugrack has written into an agent's files for one set. Any difference there is a change by the user.
type written struct {
	On      map[string]bool           `json:"on,omitempty"`      // by view
	Options map[string]map[string]any `json:"options,omitempty"` // by view, then by key
	// Absent lists the top-level keys that the agent's config lacked before, and "" if there was no such file.
	Absent []string `json:"absent,omitempty"`
}
