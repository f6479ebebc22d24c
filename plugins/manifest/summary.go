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
	Refusal     string     `json:"refusal,omitempty"` // why its manifest is rejected
	OpenAI      bool       `json:"-"`                 // what makes it usable is an ai-plugin.json
}

// Paths lists where the plugin at dir may have a manifest.
func Paths(dir string) []string {
	paths := make([]string, len(vendorManifests))
	for i, manifest := range vendorManifests {
		paths[i] = path.Join(dir, manifest.path)
	}
	return paths
}

// maxSummarizedBytes keeps many entries that name one large manifest from multiplying it.
const maxSummarizedBytes = 64 << 20

// Summarize tells what it can from the file list and the files of Paths alone.
// It looks where Load looks, but takes each part that it finds there for sound.
// It tells nothing once r has read 64 MiB.
func (r *Repository) Summarize(dir string, entry json.RawMessage) Summary {
	l := &loader{options: Options{Dir: dir, Entry: entry}, plugin: &Plugin{}, oneSkill: true}
	var err error
	if l.tree, err = r.open(dir); err != nil || r.bytesRead > maxSummarizedBytes || !l.readManifests() {
		return Summary{Refusal: l.plugin.Refusal}
	}
	l.describe()
	s := Summary{Description: l.plugin.Description, Version: l.plugin.Version, Tags: l.plugin.Tags}
	for _, rule := range partRules {
		if slices.ContainsFunc(l.partDefinitions(rule), func(d definition) bool {
			return rule.config || rule.kind == PartExtensions || d.inline.Given() || l.mayHoldMarkdown(d.path)
		}) {
			s.Parts = append(s.Parts, rule.kind)
		}
	}
	switch {
	case len(l.skillDirs()) > 0 || l.usesPortableMCP() || len(l.mcpConfigs()) > 0:
		s.Usability = Usable
	case len(l.sought) > 0: // a submodule may hold anything
	case slices.ContainsFunc(s.Parts, PartKind.Transferable):
		s.Usability = OtherPartsOnly
	case l.openAIManifest() != "":
		s.Usability, s.OpenAI = Usable, true
	default:
		s.Usability = NothingUsable
	}
	return s
}

// mayHoldMarkdown looks one level down, and gives a folder there the benefit of the doubt.
func (l *loader) mayHoldMarkdown(name string) bool {
	entries, err := l.children(name)
	if err != nil {
		return IsMarkdown(name)
	}
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return IsMarkdown(e.Name()) || !e.Type().IsRegular() })
}
