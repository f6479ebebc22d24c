package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/paths"
)

// Options say where a plugin is, and what is known of it from outside.
type Options struct {
	Dir string // the plugin root in the repository; "" means "."
	// Name is the catalog entry's name, or the one chosen by the user. Empty takes the manifest's.
	Name string
	// Folder names a plugin that nothing else names, such as one at the root of a
	// repository with no manifest. Empty takes the last segment of Dir.
	Folder  string
	Entry   json.RawMessage // the catalog entry's manifest fields, if any
	Strict  bool            // read Agent Plugins 1.0.0 and nothing else
	Derived fs.FS           // the Derived files of an earlier Load, if they were kept
	// Only, if set, makes the package of just these skills, each as skills/NAME.
	Only []SkillFolder
}

// Load reads the plugin at o.Dir. It never returns nil: faults are diagnostics.
// A copy of the plugin's Files, loaded with the same Name and Entry, has the same parts.
func Load(repo fs.FS, o Options) *Plugin {
	l := newLoader(o)
	var err error
	l.tree, err = NewRepository(repo).open(o.Dir)
	if err != nil {
		l.refuse(CodeMissingPath, o.Dir, err)
	} else {
		if len(o.Only) > 0 {
			l.gather(o.Only)
		}
		l.load()
	}
	l.settleName()
	l.noteSubmodules()
	l.noteDropped()
	return l.plugin
}

// loader holds what one Load has learnt so far.
type loader struct {
	*tree
	options Options
	plugin  *Plugin
	dropped int // diagnostics past the limit

	portable document // the Agent Plugins manifest
	vendor   document // the vendor manifest whose parts are being read
	entry    document
	vendors  map[string]document // by path

	// secondary marks a copy that reads for one agent. The copies share the maps below.
	secondary   bool
	mainConfigs []definition      // of the main manifest's servers
	configsRead map[string]bool   // by path
	skillsRead  map[string]*Skill // by folder; nil for one that is skipped
	partsRead   map[string]*Part  // by key; nil likewise
	sites       map[ServerSite]bool
}

func newLoader(o Options) *loader {
	return &loader{
		options:     o,
		plugin:      &Plugin{},
		vendors:     map[string]document{},
		configsRead: map[string]bool{},
		skillsRead:  map[string]*Skill{},
		partsRead:   map[string]*Part{},
		sites:       map[ServerSite]bool{},
	}
}

// document is a manifest or a catalog entry. The zero value is one that is not there.
type document struct {
	path   string // empty for an entry
	format Format
	fields map[string]textfile.Value
}

// documentFields are all the fields that are read from a document.
var documentFields = []string{
	"$schema", "name", "version", "description", "author", "homepage", "repository", "license", "keywords", "tags", "interface", "source",
	"skills", "skills_dir", "mcpServers", "commands", "agents", "hooks", "lspServers", "outputStyles", "apps", "extensions", "userConfig", "dependencies",
	"workflows", "themes", "monitors", "channels", "settings", "experimental", "defaultEnabled",
}

// vendorFields returns the fields of a vendor's manifest or an entry. Claude takes some under "experimental" too.
func vendorFields(object textfile.Value) map[string]textfile.Value {
	fields := object.Fields(documentFields...)
	maps.Copy(fields, fields["experimental"].Fields("workflows", "themes", "monitors"))
	return fields
}

func (d document) exists() bool { return d.fields != nil }

func (d document) text(key string) string { return strings.TrimSpace(d.fields[key].Text()) }

// at returns the place of one of d's values.
func (d document) at(v textfile.Value) place { return placeOf(d.path, v) }

func (l *loader) load() {
	_, _ = l.list(l.root) // a listing makes names match by exact case; the walk reports a failure
	if l.isSnapshot() {
		if l.listFiles() {
			l.loadSnapshot()
		}
		return
	}
	if !l.readManifests() {
		return
	}
	l.describe()
	if !l.listFiles() {
		return
	}
	l.readSettings()
	l.readDependencies()
	l.readOtherManifests()
	p := l.plugin
	p.Skills = l.readSkills(l.skillDirs())
	l.mainConfigs = l.mcpConfigs()
	p.Servers = l.readServers(l.mainConfigs)
	l.readParts()
	l.readForAgents()
	l.notePassedOver()
	l.readNestedSkills()
	l.noteUnreadServers()
	l.findServerSites()
	l.readPrompts()
	l.findHiddenText()
	l.noteApps()
	l.readNPM()
	l.readOpenAIManifest()
	l.noteGemini(len(p.AllSkills())+len(p.AllServers()) > 0)
	if len(p.AllSkills())+len(p.AllServers())+len(p.AllParts())+len(p.Dependencies) == 0 && p.Refusal == "" {
		l.report(SeverityWarning, CodeEmpty, place{path: p.ManifestPath}, "the plugin has no skill, server or other part that loads")
	}
}

// readManifests picks the manifests, and reports false if the plugin is rejected.
func (l *loader) readManifests() bool {
	if l.options.Strict || l.declaresPortable() {
		l.bound = l.root
		if !l.readPortable() {
			return false
		}
	}
	if !l.options.Strict {
		if entry, err := textfile.ParseObject("", l.options.Entry); err == nil {
			l.entry = document{fields: vendorFields(entry)}
		}
		if !l.readVendor() {
			return false
		}
	}
	l.plugin.Format = cmp.Or(l.portable.format, l.vendor.format, FormatPlain)
	l.plugin.ManifestPath = cmp.Or(l.portable.path, l.vendor.path)
	return true
}

// listFiles reports false if the package is past a limit, and so not worth more work.
func (l *loader) listFiles() bool {
	w, err := l.walk()
	if err != nil {
		l.refuse(CodeLimit, "", err)
		return false
	}
	l.plugin.Files = w.files
	for _, fault := range w.faults {
		l.refuse(CodeInvalidFile, "", fault)
	}
	for _, file := range w.pointers {
		if isLFSPointer(l.repo, file) {
			l.addGap(GapLFS, file.Path)
			l.report(SeverityWarning, CodeLFSPointer, place{path: file.Path},
				"this is a Git LFS pointer, and is installed without the content; commit the file itself")
		}
	}
	return true
}

// filesUnder returns the files at or under a path of the package.
func (l *loader) filesUnder(name string) []File {
	files := l.plugin.Files
	index := func(name string) (int, bool) {
		return slices.BinarySearchFunc(files, name, func(f File, name string) int { return strings.Compare(f.Path, name) })
	}
	if name == "." {
		return files
	}
	if i, found := index(name); found {
		return files[i : i+1]
	}
	first, _ := index(name + "/")
	end, _ := index(name + "0") // '0' follows '/'
	return files[first:end]
}

func (l *loader) settleName() {
	p := l.plugin
	given := cmp.Or(l.options.Name, p.Name)
	if given == "" {
		p.Name = MakeName(cmp.Or(l.options.Folder, path.Base(l.options.Dir)))
		return
	}
	p.Name = given
	if err := ValidName(given); err != nil {
		p.Name = MakeName(given)
		l.report(SeverityWarning, CodeInvalidField, place{path: p.ManifestPath}, "%v; the plugin goes by %q", err, p.Name)
	}
}

func (l *loader) noteSubmodules() {
	p := l.plugin
	p.Submodules = slices.Sorted(maps.Keys(l.sought))
	for _, submodule := range slices.Sorted(maps.Keys(l.unmounted)) {
		name := strings.TrimPrefix(submodule, l.root+"/")
		switch {
		case l.sought[submodule]:
			l.report(SeverityWarning, CodeSubmodule, place{path: name}, "this submodule holds a part of the plugin, and has not been fetched")
		case l.root == "" || !paths.Under(l.root, submodule):
		case l.mayRead(name):
			p.OptionalSubmodules = append(p.OptionalSubmodules, submodule)
			l.addGap(GapSubmodule, name)
			l.report(SeverityWarning, CodeSubmodule, place{path: name}, "this submodule is left out, though the plugin may read it")
		default:
			l.report(SeverityInfo, CodeSubmodule, place{path: name}, "this submodule holds no declared part, and is left out")
		}
	}
}

// mayRead reports whether the plugin could use a folder that no part names. Its code could read any,
// and a skill those that lie in it or that it mentions.
func (l *loader) mayRead(dir string) bool {
	p := l.plugin
	runs := func(part Part) bool { return len(part.Runs) > 0 || part.Kind == PartBin || part.Kind == PartWorkflows }
	local := func(s Server) bool { return s.Transport == TransportStdio }
	refers := func(skill Skill) bool {
		text, _ := l.read(path.Join(skill.Path, SkillFile))
		return paths.Under(skill.Path, dir) || bytes.Contains(text, []byte(dir+"/"))
	}
	return slices.ContainsFunc(p.AllParts(), runs) || slices.ContainsFunc(p.AllServers(), local) || slices.ContainsFunc(p.AllSkills(), refers)
}

// locate finds a path that a manifest's field names, or reports why it cannot.
func (l *loader) locate(d document, field string, v textfile.Value) (string, node, bool) {
	if v.Kind() != textfile.String {
		l.ignoreField(d, field, v, "a path")
		return "", node{}, false
	}
	name, err := packagePath(v.Text())
	if err != nil {
		l.report(SeverityError, CodeEscapingPath, d.at(v), "%s: %v", field, err)
		return "", node{}, false
	}
	n, err := l.find(name)
	if errors.Is(err, fs.ErrNotExist) {
		l.report(SeverityError, CodeMissingPath, d.at(v), "%s names %q, which is not in the plugin; mend the path", field, v.Text())
	} else if err != nil {
		l.fail(CodeInvalidFile, name, err, "")
	}
	return name, n, err == nil
}
