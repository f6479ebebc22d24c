package agent

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/alter"
	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/disk"
	"github.com/plugrack/plugrack/plugins/internal/paths"
)

// extensions is the route of an agent that takes each folder in its extensions for a plugin. A view gets a link there.
type extensions struct {
	storedViews
	manifests []string
	// forget, if set, takes extensions that are gone out of the agent's own records.
	forget func(home Home, names []string)
}

func extensionsDir(home Home) string { return home.Path("extensions") }

// An extension is one entry of that folder.
type extension struct {
	name       string // of the entry
	store, set string // both "" if it is no link of plugrack's
}

func listExtensions(home Home) []extension {
	entries, _ := os.ReadDir(extensionsDir(home)) // it may not exist
	var list []extension
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			continue
		}
		e := extension{name: entry.Name()}
		target, _ := os.Readlink(filepath.Join(extensionsDir(home), e.name))
		if views := filepath.Dir(target); filepath.Base(views) == viewsName {
			set := filepath.Dir(views)
			if store, ok := strings.CutSuffix(filepath.Dir(set), "/"+agentsDir+"/"+string(home.Agent)); ok {
				e.store = store
				e.set = filepath.Base(set)
			}
		}
		list = append(list, e)
	}
	return list
}

func (r *extensions) read(home Home, workDir string) (config, error) {
	c := newConfig(nil)
	c.addOwnServers(home, settingsFile)
	rules, err := conffile.Read[enablement](enablementPath(home))
	dir := cmp.Or(workDir, paths.InHome(""))
	for _, e := range listExtensions(home) {
		name := e.name
		id := site{set: e.set}.id(name)
		if e.set == "" {
			name = r.readOwn(home, e, c)
			id = name
			c.taken = append(c.taken, name, e.name)
		} else {
			c.marketplaces[e.set] = e.store
		}
		// A project's view has a switch only in the work trees that it has entered.
		if rule := rules[name].at(dir); rule != offEverywhere || e.set == "" || e.set == UserSet {
			c.plugins[id] = Switch{On: !strings.HasPrefix(rule, "!"), File: enablementPath(home)}
		}
	}
	return c, err
}

// readOwn returns the name of one of the user's own extensions, and notes its servers.
func (r *extensions) readOwn(home Home, e extension, c config) string {
	for _, manifest := range r.manifests {
		file := filepath.Join("extensions", e.name, manifest)
		if own, _ := conffile.Read[struct{ Name string }](home.Path(file)); own.Name != "" {
			c.addOwnServers(home, file)
			return own.Name
		}
	}
	return e.name
}

func (r *extensions) registered(at site, c config) bool {
	return disk.SameFolder(cmp.Or(c.marketplaces[at.set], at.store), at.store)
}

// deliver skips a view whose native copy is on, since both would give the agent each part twice.
func (r *extensions) deliver(at site, offers []builtView, t *written) error {
	c, err := r.read(at.home, "")
	if err != nil {
		return err
	}
	offers = slices.DeleteFunc(slices.Clone(offers), func(o builtView) bool {
		return !o.on || c.plugins[strings.TrimSuffix(o.name, "-"+at.set)].On || slices.Contains(c.taken, o.name)
	})
	linked := map[string]bool{}
	for _, o := range offers {
		linked[o.name] = true
	}
	if at.set != UserSet {
		if err := turnOffEverywhere(at.home, linked); err != nil {
			return err
		}
	}
	failures := []error{r.unlink(at, t, linked)}
	for _, o := range offers {
		// A second link among the extensions, even for a moment, would stop the agent from starting.
		link := filepath.Join(extensionsDir(at.home), o.name)
		failures = append(failures, os.MkdirAll(o.data, 0o700), disk.SetLinkVia(link, o.folder.Root(), at.home.Path(".plugrack.next")))
	}
	t.On = linked
	return errors.Join(failures...)
}

// unlink takes away the set's other links, and what the agent has noted of them.
func (r *extensions) unlink(at site, t *written, kept map[string]bool) error {
	var gone []string
	var failures []error
	present := map[string]bool{}
	for _, e := range listExtensions(at.home) {
		present[e.name] = true
		if e.set == at.set && !kept[e.name] {
			gone = append(gone, e.name)
			failures = append(failures, os.Remove(filepath.Join(extensionsDir(at.home), e.name)))
		}
	}
	for name := range t.On {
		if !present[name] && !kept[name] {
			gone = append(gone, name)
		}
	}
	if err := errors.Join(failures...); err != nil || len(gone) == 0 {
		return err // without its rules, a project's view would hold everywhere
	}
	if r.forget != nil {
		r.forget(at.home, gone)
	}
	return editRules(at.home, gone, func(string, []string) []string { return nil })
}

func (r *extensions) withdraw(at site, t *written) error {
	if err := r.unlink(at, t, nil); err != nil {
		return err
	}
	if at.set == UserSet {
		removeBlank(enablementPath(at.home))
		removeEmptyUp(extensionsDir(at.home))
	}
	return os.RemoveAll(at.inStore(at.set))
}

func (r *extensions) switchOff(home Home, _ string, native NativeCopy) (alter.Alteration, error) {
	return alter.Alteration{File: enablementPath(home), Key: []string{native.ID, "overrides"}, Value: []string{offEverywhere}}, nil
}
