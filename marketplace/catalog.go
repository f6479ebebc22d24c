// Package marketplace reads the Codex, Claude and Copilot catalogs of a repository
// into one list of entries, and searches such lists.
package marketplace

import (
	"encoding/json"
	"errors"
)

// Limits on a catalog file. Past one, it is refused.
const (
	MaxCatalogBytes = 64 << 20
	MaxEntries      = 100_000
)

// Kind is whose catalog a file is.
type Kind string

// The kinds, in the order in which they are read.
const (
	Codex   Kind = "codex"
	Claude  Kind = "claude"
	Copilot Kind = "copilot"
)

// ErrNoCatalog says that a repository is no marketplace.
var ErrNoCatalog = errors.New("no catalog")

// Catalog is all of a repository's catalogs, merged. It survives a round trip through JSON.
type Catalog struct {
	Name        string   `json:"name"` // as written: check it before it is used as a path
	Description string   `json:"description,omitempty"`
	Files       []string `json:"files"` // the catalogs that were read
	Entries     []Entry  `json:"entries"`
	// Renames maps a plugin's old name to its new one, or to "" if it was removed.
	Renames  map[string]string `json:"renames,omitempty"`
	Warnings []string          `json:"warnings,omitempty"`
}

// Entry is one plugin that a catalog offers.
type Entry struct {
	Name        string   `json:"name"` // unique in its Catalog, and as written
	Description string   `json:"description,omitempty"`
	Version     string   `json:"version,omitempty"`
	Category    string   `json:"category,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Catalog     Kind     `json:"catalog,omitempty"` // the one that Location is from
	Location    Location `json:"location,omitzero"`
	// Others are the places where later catalogs put the same plugin.
	Others []Alternative `json:"others,omitempty"`
	// Unavailable says why the entry cannot be installed.
	Unavailable string `json:"unavailable,omitempty"`
	// Withheld is set if that is the marketplace's choice, and no fault.
	Withheld bool `json:"withheld,omitempty"`
	// Manifest holds the entry's manifest fields, for manifest.Options.Entry. In place of the
	// source it has "source": "./" when it picks its skills from its catalog's whole repository.
	Manifest json.RawMessage `json:"manifest,omitempty"`
}

// Alternative is another catalog's entry for the same plugin.
type Alternative struct {
	Catalog  Kind            `json:"catalog"`
	Location Location        `json:"location"`
	Manifest json.RawMessage `json:"manifest,omitempty"`
}

// Location is where a plugin's files are.
type Location struct {
	URL    string `json:"url,omitempty"` // a git URL; empty for the catalog's own repository
	Ref    string `json:"ref,omitempty"`
	Commit string `json:"commit,omitempty"` // beats Ref
	Path   string `json:"path,omitempty"`   // the plugin root in the repository; empty for its root
	// Dir is an absolute local folder or file: repository, in place of URL.
	// The caller must refuse it unless the catalog is itself local.
	Dir string `json:"dir,omitempty"`
}
