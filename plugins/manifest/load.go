package manifest

import (
	"encoding/json"
	"errors"
	"io/fs"
)

// Options say where a plugin is, and what is known of it from outside.
type Options struct {
	Dir string // the plugin root in the repository; "" means "."
	// Name is the catalog entry's name, or the one chosen by the user. Empty takes the manifest's.
	Name string
	// Folder names a plugin that nothing else names, such as one at the root of a
	// repository with no manifest. Empty takes the last segment of Dir.
	Folder string
	Entry  json.RawMessage // the catalog entry's manifest fields, if any
	Strict bool            // read Agent Plugins 1.0.0 and nothing else
}

// Load reads the plugin at o.Dir. It never returns nil: faults are diagnostics.
func Load(repo fs.FS, o Options) *Plugin {
	return &Plugin{Name: o.Name, Refusal: errors.ErrUnsupported.Error()}
}

// Files lists the package at dir, sorted, without .git. It reads no file but symbolic links.
func Files(repo fs.FS, dir string) ([]File, error) { return nil, errors.ErrUnsupported }

// Usability is what a plugin has to offer.
type Usability string

// The degrees of usability. The zero value means that it is not known.
const (
	Usable         Usability = "usable"      // a skill or a server, which every agent can use
	OtherPartsOnly Usability = "other-parts" // only parts that some agent can use
	NothingUsable  Usability = "nothing"
)

// Summary is what a list shows of a plugin that has not been loaded.
type Summary struct {
	Description string     `json:"description,omitempty"`
	Version     string     `json:"version,omitempty"`
	Tags        []string   `json:"tags,omitempty"`
	Usability   Usability  `json:"usability,omitempty"`
	Parts       []PartKind `json:"parts,omitempty"`
}

// Summarize tells what it can from the file list and the files of ManifestPaths alone.
func Summarize(repo fs.FS, dir string, entry json.RawMessage) Summary { return Summary{} }

// ManifestPaths lists where the plugin at dir may have a manifest.
func ManifestPaths(dir string) []string { return nil }

// ReadSkill reads the skill in dir, as leniently as a vendor's plugin is read.
func ReadSkill(fsys fs.FS, dir string) (Skill, error) { return Skill{}, errors.ErrUnsupported }
