package manifest

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"
)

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
	Skills      []string   `json:"skills,omitempty"`  // their folders' names
	Refusal     string     `json:"refusal,omitempty"` // why its manifest is rejected
	OpenAI      bool       `json:"-"`                 // what makes it usable is an ai-plugin.json
}

// Paths lists where the plugin at dir may have a manifest.
func Paths(dir string) []string {
	paths := make([]string, len(vendorManifests))
	for i, manifest := range vendorManifests {
		paths[i] = path.Join(dir, manifest.Path)
	}
	return paths
}

// maxSummarizedBytes keeps many entries that name one large manifest from multiplying it.
const maxSummarizedBytes = 64 << 20

// Summarize tells what it can from the file list and the files of Paths alone.
// It looks where Load looks, but assumes that each part it finds is valid.
// It tells nothing once r has read 64 MiB.
func (r *Repository) Summarize(dir string, entry json.RawMessage) Summary {
	l := newLoader(Options{Dir: dir, Entry: entry})
	var err error
	l.tree, err = r.open(dir)
	if err != nil || r.bytesRead > maxSummarizedBytes || !l.readManifests() {
		return Summary{Refusal: l.plugin.Refusal}
	}
	l.describe()
	s := Summary{Description: l.plugin.Description, Version: l.plugin.Version, Tags: l.plugin.Tags}
	for _, rule := range partRules {
		if rule.incidental && l.vendor.format != FormatClaude {
			continue
		}
		if slices.ContainsFunc(l.partDefinitions(rule), func(d definition) bool { return d.inline.Given() || l.mayHold(rule, d.path) }) {
			s.Parts = append(s.Parts, rule.kind)
		}
	}
	skillDirs := l.skillDirs()
	for _, dir := range skillDirs {
		if dir != "." {
			s.Skills = append(s.Skills, path.Base(dir))
		}
	}
	usable := len(skillDirs) > 0 || len(l.mcpConfigs()) > 0
	l.noteGemini(usable)
	switch {
	case l.plugin.Refusal != "":
		s.Refusal = l.plugin.Refusal
	case usable:
		s.Usability = Usable
	case len(l.sought) > 0 || l.declares("dependencies"): // a submodule or a dependency may hold anything
	case slices.ContainsFunc(s.Parts, PartKind.Transferable):
		s.Usability = OtherPartsOnly
	case l.openAIManifest() != "":
		s.Usability = Usable
		s.OpenAI = true
	default:
		s.Usability = NothingUsable
	}
	return s
}

// mayHold looks one level down, and assumes that a folder there holds a part.
func (l *loader) mayHold(rule partRule, name string) bool {
	if rule.matches == nil {
		return true
	}
	entries, err := l.children(name)
	if err != nil {
		return rule.matches(name)
	}
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return rule.matches(e.Name()) || !e.Type().IsRegular() })
}
