package marketplace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// catalogFiles are in order of precedence.
var catalogFiles = []struct {
	kind Kind
	path string
}{
	{Codex, ".agents/plugins/marketplace.json"},
	{Claude, ".claude-plugin/marketplace.json"},
	{Copilot, ".github/plugin/marketplace.json"},
}

// Paths lists the catalog files that Read looks for.
func Paths() []string {
	paths := make([]string, len(catalogFiles))
	for i, file := range catalogFiles {
		paths[i] = file.path
	}
	return paths
}

// Kinds names the kinds of catalog.
func Kinds() []string {
	kinds := make([]string, len(catalogFiles))
	for i, file := range catalogFiles {
		kinds[i] = string(file.kind)
	}
	return kinds
}

// Path is where a repository keeps the catalog of this kind. It is "" for no known kind.
func (k Kind) Path() string {
	for _, file := range catalogFiles {
		if file.kind == k {
			return file.path
		}
	}
	return ""
}

// Read merges the catalogs of repo, or reads just the one of kind only. The first names the
// marketplace and wins for each plugin name. A broken catalog is an error only if no other can be read.
func Read(repo fs.FS, only Kind) (*Catalog, error) {
	merged := &Catalog{}
	var sought []string
	var faults []error
	for _, file := range catalogFiles {
		if only != "" && only != file.kind {
			continue
		}
		sought = append(sought, file.path)
		catalog, err := readFile(entryReader{repo: repo, kind: file.kind, file: file.path})
		switch {
		case err == nil:
			merged.merge(catalog)
		case !errors.Is(err, fs.ErrNotExist):
			faults = append(faults, err)
			merged.Warnings = append(merged.Warnings, "not read: "+err.Error())
		}
	}
	switch {
	case len(sought) == 0:
		return nil, fmt.Errorf("%q is no kind of catalog; use codex, claude or copilot", only)
	case len(merged.Files) > 0:
		return merged, nil
	case len(faults) > 0:
		return nil, faults[0]
	}
	return nil, fmt.Errorf("%w: looked for %s", ErrNoCatalog, strings.Join(sought, ", "))
}

// ReadAlone reads a catalog that is one file, with no repository around it. It may be written as any vendor's.
func ReadAlone(files fs.FS, name string) (*Catalog, error) {
	return readFile(entryReader{repo: files, kind: Claude, file: name, alone: true})
}

func readFile(r entryReader) (*Catalog, error) {
	name := r.file
	data, err := textfile.Read(r.repo, name, MaxCatalogBytes)
	if err != nil {
		return nil, err
	}
	top, err := textfile.ParseObject(name, data)
	if err != nil {
		return nil, err
	}
	fields := top.Fields("name", "description", "metadata", "interface", "renames", "plugins")
	plugins := fields["plugins"]
	metadata := fields["metadata"].Fields("description", "pluginRoot")
	if plugins.Kind() != textfile.List {
		return nil, &textfile.Error{File: name, Line: plugins.Line, Cause: `"plugins" is ` + string(plugins.Kind()), Hint: "make it a list of entries"}
	}
	c := &Catalog{
		Name:        strings.TrimSpace(fields["name"].Text()),
		Description: cmp.Or(fields["description"].Text(), metadata["description"].Text(), fields["interface"].Field("displayName").Text()),
		Files:       []string{name},
		Renames:     map[string]string{},
	}
	for old, current := range fields["renames"].Members() {
		c.Renames[old] = current.Text()
	}
	r.pluginRoot = metadata["pluginRoot"].Text()
	return c, c.readEntries(r, plugins)
}

func (c *Catalog) readEntries(r entryReader, plugins textfile.Value) error {
	// Count first, so that a refusal comes before the work and the memory.
	count := 0
	for range plugins.Items() {
		count++
		if count > MaxEntries {
			return &textfile.Error{File: r.file, Cause: "it has more than the limit of 100,000 entries", Hint: "split the marketplace"}
		}
	}
	c.Entries = make([]Entry, 0, count)
	lines := make(map[string]int, count)
	for v := range plugins.Items() {
		entry := r.read(v, len(c.Entries)+1)
		if first, taken := lines[entry.Name]; taken {
			entry.Unavailable = fmt.Sprintf("%s:%d: the entry on line %d is also called %q; rename one", r.file, v.Line, first, entry.Name)
			entry.Name = fmt.Sprintf("%s (entry %d)", entry.Name, len(c.Entries)+1)
		}
		lines[entry.Name] = v.Line
		c.Entries = append(c.Entries, entry)
	}
	return nil
}

// merge adds what a later catalog has, and c lacks.
func (c *Catalog) merge(later *Catalog) {
	c.Name = cmp.Or(c.Name, later.Name)
	c.Description = cmp.Or(c.Description, later.Description)
	c.Files = append(c.Files, later.Files...)
	for old, current := range later.Renames {
		if c.Renames == nil {
			c.Renames = map[string]string{}
		}
		if _, known := c.Renames[old]; !known {
			c.Renames[old] = current
		}
	}
	if len(c.Entries) == 0 {
		c.Entries = later.Entries
		return
	}
	index := make(map[string]int, len(c.Entries))
	for i, entry := range c.Entries {
		index[entry.Name] = i
	}
	for _, entry := range later.Entries {
		if i, known := index[entry.Name]; known {
			c.Entries[i].merge(entry)
		} else {
			c.Entries = append(c.Entries, entry)
		}
	}
}

func (e *Entry) merge(later Entry) {
	e.Description = cmp.Or(e.Description, later.Description)
	e.Category = cmp.Or(e.Category, later.Category)
	if len(e.Tags) == 0 {
		e.Tags = later.Tags
	}
	offered := slices.ContainsFunc(e.Others, func(a Alternative) bool { return a.Location == later.Location })
	if later.Unavailable == "" && !offered && (later.Location != e.Location || e.Unavailable != "") {
		e.Others = append(e.Others, Alternative{Catalog: later.Catalog, Location: later.Location, Manifest: later.Manifest})
	}
}
