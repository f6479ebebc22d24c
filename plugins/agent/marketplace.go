package agent

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/alter"
	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/disk"
	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/internal/view"
)

// A marketplace is the route of an agent that takes plugins from a local catalog, which a few keys in its config name.
type marketplace struct {
	file string // the config, in the agent's home
	keys keyFormat
	// projectFiles are a repository's configs, the later winning. plugrack writes to the last only.
	projectFiles []string
	// firstTreeWins is set if, in a linked work tree, the private file of the first one overrules its own.
	firstTreeWins bool
	// readMore adds what other files in its home say.
	readMore func(Home, *config)

	dir   func(site) string
	views string // in dir
	// tilde is set if it expands ~ in dir, which then holds on another machine too.
	tilde bool
	// versionFolder, if set, names the one child of a view's folder.
	versionFolder func(*view.Spec) string
	// dataDir is where it keeps a plugin's data, in its home.
	dataDir func(set, name string) string
	// takesOptions is set if its config holds plugins' settings.
	takesOptions bool
	// extend, if set, keeps its other files in step with the views. At a disconnect dir is "".
	extend func(at site, dir string, offers []builtView) error
	// enterMore, if set, does that for its other files in a project's work tree.
	enterMore func(at site, tree workTree) error
}

const (
	catalogFile = ".claude-plugin/marketplace.json" // the one that all these agents read
	ownerFile   = ".store"                          // names the store that the folder serves
)

func (m *marketplace) viewsDir(at site) string { return filepath.Join(m.dir(at), m.views) }

func (m *marketplace) leaf(spec *view.Spec) string {
	if m.versionFolder == nil {
		return ""
	}
	return m.versionFolder(spec)
}

func (m *marketplace) read(home Home, workDir string) (config, error) {
	c, err := m.keys.read(home.Path(m.file))
	if err != nil {
		return config{}, err
	}
	if m.readMore != nil {
		m.readMore(home, &c)
	}
	for _, dir := range slices.Backward(projectDirs(workDir)) {
		for _, name := range m.projectFiles {
			project, _ := m.keys.read(filepath.Join(dir, name)) // the agent passes over a damaged one too
			maps.Copy(c.plugins, project.plugins)
		}
	}
	return c, nil
}

// source returns the folder that the agent's config has under the set's name. Any other source stays as it is written.
func (m *marketplace) source(at site, c config) string {
	return paths.ExpandHome(c.marketplaces[at.set])
}

func (m *marketplace) sourceText(at site) string {
	if m.tilde {
		return paths.Abbreviate(m.dir(at))
	}
	return m.dir(at)
}

func (m *marketplace) isPreconfigured(at site, c config) bool {
	source := m.source(at, c)
	relative, inHome := paths.Inside(paths.InHome(""), m.dir(at))
	inAnotherHome := inHome && strings.HasSuffix(source, "/"+relative) && !disk.Exists(source)
	return (inAnotherHome || m.registered(at, c)) && m.check(at, c) == nil
}

func (m *marketplace) registered(at site, c config) bool {
	return disk.SameFolder(m.source(at, c), m.dir(at))
}

func (m *marketplace) check(at site, c config) error {
	source := m.source(at, c)
	// A source folder that does not exist came with shared dotfiles, or was left by a move.
	_, inStore := paths.Inside(at.inStore(), source)
	_, inFormerStore := paths.Inside(at.formerStore, source)
	ours := source == "" || inStore || inFormerStore || m.registered(at, c) || disk.SameFolder(source, at.inStore()) || filepath.IsAbs(source) && !disk.Exists(source)
	if data, err := os.ReadFile(filepath.Join(m.dir(at), ownerFile)); err == nil && ours {
		source = string(data)
		_, isInStore := paths.Inside(at.store, m.dir(at))
		ours = isInStore || disk.SameFolder(source, at.store) || source == at.formerStore || !disk.Exists(recordPath(source, at.home.Agent))
	}
	if !ours {
		return fault.NameTaken.Errorf("%s already has a marketplace named %s, from %s", at.home.Agent, at.set, source).
			With(fault.LeaveOtherStore, string(at.home.Agent))
	}
	return nil
}

func (m *marketplace) deliver(at site, offers []builtView, t *written) error {
	if err := m.writeCatalog(at, offers); err != nil {
		return err
	}
	failures := []error{m.extendTo(at, m.dir(at), offers)}
	next := written{On: map[string]bool{}, Options: map[string]map[string]any{}, Absent: t.Absent}
	for _, o := range offers {
		next.On[o.name] = o.on
		failures = append(failures, linkData(at.home.Path(m.dataDir(at.set, o.name)), o.data))
	}
	m.unlinkData(at, t, next.On)

	path := at.home.Path(m.file)
	isNew := !disk.Exists(path)
	err := m.keys.update(path, func(c config) []conffile.Edit {
		var edits []conffile.Edit
		if !m.registered(at, c) {
			edits = m.keys.register(at.set, m.sourceText(at))
		}
		if len(t.On) == 0 && c.marketplaces[at.set] == "" {
			next.Absent = absentKeys(m.keys, c, isNew)
		} else if t.On == nil && t.Absent == nil { // a killed sync wrote the keys, and not what had been there
			next.Absent = m.keys.topLevel()
		}
		if at.set == UserSet { // a project's are turned on in its work trees
			edits = append(edits, m.switchEdits(at, c, t, offers, next.On)...)
		}
		if m.takesOptions {
			edits = append(edits, optionEdits(at, c, t, offers, next.Options)...)
		}
		return edits
	})
	if err == nil {
		*t = next
	}
	return errors.Join(append(failures, err)...)
}

// switchEdits leaves off a view that the user has turned off in the agent, and leaves alone
// a switch that this store did not write: through shared dotfiles, it may be another machine's.
func (m *marketplace) switchEdits(at site, c config, t *written, offers []builtView, wanted map[string]bool) []conffile.Edit {
	var edits []conffile.Edit
	for _, o := range offers {
		s, listed := c.plugins[at.id(o.name)]
		wasOn, known := t.On[o.name]
		if !listed || s.implied || s.On != o.on && (!o.on || known && !wasOn) {
			edits = append(edits, m.keys.setSwitch(at.id(o.name), o.on))
		}
	}
	for name := range t.On {
		if _, stays := wanted[name]; !stays {
			edits = append(edits, m.keys.dropSwitch(at.id(name))...)
		}
	}
	return edits
}

func (m *marketplace) extendTo(at site, dir string, offers []builtView) error {
	if m.extend == nil {
		return nil
	}
	return m.extend(at, dir, offers)
}

func absentKeys(keys keyFormat, c config, isNew bool) []string {
	absent := slices.DeleteFunc(keys.topLevel(), func(key string) bool { return slices.Contains(c.keys, key) })
	if isNew {
		absent = append(absent, "")
	}
	return absent
}

func (m *marketplace) writeCatalog(at site, offers []builtView) error {
	type entry struct {
		Name        string `json:"name"`
		Description string `json:"description,omitempty"`
		Source      string `json:"source,omitempty"`
	}
	catalog := struct {
		Name    string  `json:"name"`
		Owner   entry   `json:"owner"`
		Plugins []entry `json:"plugins"`
	}{at.set, entry{Name: UserSet}, []entry{}}
	dir := m.dir(at)
	for _, o := range offers {
		source, _ := paths.Inside(dir, o.folder.Root())
		catalog.Plugins = append(catalog.Plugins, entry{o.name, o.description, "./" + source})
	}
	text, err := textfile.EncodeJSON(catalog, "  ")
	if err != nil {
		return err
	}
	return errors.Join(writeChanged(filepath.Join(dir, ownerFile), []byte(at.store)), writeChanged(filepath.Join(dir, catalogFile), text))
}

// writeChanged is for files that the next sync would make again.
func writeChanged(path string, data []byte) error {
	if have, err := os.ReadFile(path); err == nil && bytes.Equal(have, data) {
		return nil
	}
	return safefile.WriteCache(path, data)
}

// linkData makes the agent's data folder for a plugin lead to the store's. What a plugin has
// written to a real folder there moves to the store, or is put aside if its name is taken.
func linkData(path, data string) error {
	if err := os.MkdirAll(data, 0o700); err != nil {
		return err
	}
	if !disk.IsFolder(path) {
		return disk.SetLink(path, data)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if to := filepath.Join(data, entry.Name()); !disk.Exists(to) {
			_ = os.Rename(filepath.Join(path, entry.Name()), to) // what stays is put aside
		}
	}
	if os.Remove(path) != nil {
		if err := os.Rename(path, path+".old"); err != nil {
			return err
		}
	}
	return disk.SetLink(path, data)
}

func (m *marketplace) unlinkData(at site, t *written, wanted map[string]bool) {
	for name := range t.On {
		if _, stays := wanted[name]; !stays {
			path := at.home.Path(m.dataDir(at.set, name))
			_ = os.Remove(path) // a folder with data in it stays
			disk.RemoveEmpty(filepath.Dir(path))
		}
	}
}

func (m *marketplace) withdraw(at site, t *written) error {
	path := at.home.Path(m.file)
	err := m.keys.update(path, func(c config) []conffile.Edit {
		edits := []conffile.Edit{m.keys.unregister(at.set)}
		for id := range c.plugins {
			if strings.HasSuffix(id, at.id("")) {
				edits = append(edits, m.keys.dropSwitch(id)...)
			}
		}
		edits = append(edits, optionEdits(at, c, t, nil, nil)...)
		for _, key := range t.Absent {
			edits = append(edits, conffile.Prune(key))
		}
		if !disk.Exists(path) {
			return nil
		}
		return edits
	})
	if err != nil {
		return err
	}
	if slices.Contains(t.Absent, "") {
		removeBlank(path)
	}
	m.unlinkData(at, t, nil)
	return errors.Join(m.extendTo(at, "", nil), os.RemoveAll(m.dir(at)))
}

func (m *marketplace) switchOff(home Home, workDir string, native NativeCopy) (alter.Alteration, error) {
	path := home.Path(m.file)
	// A repository's shared file is its team's.
	for _, dir := range projectDirs(workDir) {
		if slices.ContainsFunc(m.projectFiles, func(name string) bool { return filepath.Join(dir, name) == native.File }) {
			path = filepath.Join(dir, m.projectFile())
			native.File = path
		}
	}
	if native.File != path {
		return alter.Alteration{}, fault.Unsupported.Errorf("%s is listed in %s, and has no switch; uninstall it in %s", native.ID, native.File, home.Agent.Title())
	}
	return alter.Alteration{File: path, Key: m.keys.setSwitch(native.ID, false).Path(), Value: false}, nil
}

// inStoreDir is the place of a marketplace that may lie anywhere.
func inStoreDir(at site) string { return at.inStore(at.set) }
