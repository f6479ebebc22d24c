package agent

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/alter"
	"github.com/plugrack/plugrack/plugins/internal/disk"
	"github.com/plugrack/plugrack/plugins/internal/paths"
)

// script is the route of an agent that runs JavaScript from a folder in its home. It gets one file there,
// which reads the store when a session starts, and so also tells which project that is in.
type script struct {
	storedViews
	dir     string // in the agent's home
	adapter string // what follows commonScript
	// serverFiles hold the user's own servers.
	serverFiles []string
}

//go:embed scripts/common.js
var commonScript string

const (
	scriptHead = "// Written by plugrack, which replaces it at each sync and removes it at a disconnect.\nconst settings = "
	setFile    = "set.json"
)

// scriptSettings stand on the script's second line.
type scriptSettings struct {
	Store string `json:"store"`
	Agent Name   `json:"agent"`
}

// A scriptSet is what the script knows of one set.
type scriptSet struct {
	Everywhere bool                     `json:"everywhere"`
	Views      map[string]string        `json:"views"`           // the roots of those that are on, by id
	Trees      map[string]localSwitches `json:"trees,omitempty"` // by the work tree's root
}

func (s *script) path(home Home) string { return home.Path(s.dir, "plugrack.js") }

func (s *script) read(home Home, workDir string) (config, error) {
	c := newConfig(nil)
	c.addOwnServers(home, s.serverFiles...)
	text, err := os.ReadFile(s.path(home))
	if err != nil {
		return c, nil //nolint:nilerr // the agent cannot read it either, and a sync reports what it cannot write
	}
	var settings scriptSettings
	rest, ours := bytes.CutPrefix(bytes.ReplaceAll(text, []byte("\r"), nil), []byte(scriptHead))
	if !ours || json.NewDecoder(bytes.NewReader(rest)).Decode(&settings) != nil {
		return c, fault.NameTaken.Errorf("%s was not written by plugrack; rename it", s.path(home))
	}
	c.marketplaces[UserSet] = settings.Store
	dir := site{home: home, store: settings.Store}.inStore()
	sets, _ := os.ReadDir(dir) // the store may be another machine's
	for _, name := range sets {
		set, _ := safefile.ReadJSON[scriptSet](filepath.Join(dir, name.Name(), setFile))
		for root, switches := range set.Trees {
			if _, ok := paths.Inside(root, workDir); !ok {
				continue
			}
			for id, on := range switches {
				c.plugins[id] = Switch{On: on}
			}
		}
	}
	return c, nil
}

func (s *script) registered(at site, c config) bool {
	return disk.SameFolder(c.marketplaces[UserSet], at.store)
}

func (s *script) deliver(at site, offers []builtView, t *written) error {
	views := map[string]string{}
	t.On = map[string]bool{}
	var failures []error
	for _, o := range offers {
		t.On[o.name] = o.on
		if o.on {
			views[at.id(o.name)] = o.folder.Root()
			failures = append(failures, os.MkdirAll(o.data, 0o700))
		}
	}
	failures = append(failures, editScriptSet(at, func(set *scriptSet) { set.Views = views }))
	if at.set == UserSet {
		settings, _ := json.Marshal(scriptSettings{at.store, at.home.Agent}) // plain data always encodes
		failures = append(failures, writeChanged(s.path(at.home), []byte(scriptHead+string(settings)+";\n\n"+commonScript+"\n"+s.adapter)))
	}
	return errors.Join(failures...)
}

func editScriptSet(at site, edit func(*scriptSet)) error {
	path := at.inStore(at.set, setFile)
	old, _ := safefile.ReadJSON[scriptSet](path) // each sync tells all again
	set := scriptSet{Everywhere: at.set == UserSet, Views: old.Views, Trees: map[string]localSwitches{}}
	maps.Copy(set.Trees, old.Trees)
	edit(&set)
	text, err := json.Marshal(set)
	if err != nil {
		return err
	}
	return writeChanged(path, text)
}

func (s *script) enter(at site, tree workTree, _ localSwitches) (localSwitches, error) {
	wanted := tree.switches(at)
	return wanted, editScriptSet(at, func(set *scriptSet) {
		set.Trees[tree.Root] = wanted
		maps.DeleteFunc(set.Trees, func(root string, switches localSwitches) bool { return len(switches) == 0 || !disk.Exists(root) })
	})
}

func (s *script) withdraw(at site, _ *written) error {
	if at.set == UserSet {
		if err := os.RemoveAll(s.path(at.home)); err != nil {
			return err
		}
		removeEmptyUp(filepath.Dir(s.path(at.home)))
	}
	return os.RemoveAll(at.inStore(at.set))
}

// switchOff is never called, since read finds no native copies.
func (s *script) switchOff(home Home, _ string, native NativeCopy) (alter.Alteration, error) {
	return alter.Alteration{}, fault.Unsupported.Errorf("turn %s off in %s", native.ID, home.Agent.Title())
}
