package offer

import (
	"encoding/json"
	"path"
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// A collection is a source with no manifest and no catalog, whose skills lie where no agent would look.
// It gets the entry that a catalog would give it, which is made again for each version.
type collectionEntry struct {
	Skills []string `json:"skills"`
}

// mayBeCollection is false of a version that was installed without such an entry, whose digest would change.
func (at Place) mayBeCollection() bool {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(at.Entry, &fields) // there may be none
	return at.Listing.Marketplace == "" && (at.typed != "" || len(fields) == 1 && fields["skills"] != nil)
}

// entryForCollection lists the skills that the load has passed over, or is nil if c is no collection.
// Where anything has loaded, only those in skills/ count: the others are templates and test data.
func (c *Candidate) entryForCollection() json.RawMessage {
	p := c.Contents
	holdsPlugins := slices.ContainsFunc(p.Files, func(f manifest.File) bool { return path.Base(f.Path) == "plugin.json" })
	if p.Format != manifest.FormatPlain || p.Refusal != "" || holdsPlugins || c.IsMarketplace() {
		return nil
	}
	within := "."
	if len(p.AllSkills())+len(p.AllServers())+len(p.AllParts()) > 0 {
		within = "skills"
	}
	found := manifest.FindSkills(c.Tree, c.Source.Root())
	isSkill := map[string]bool{}
	for _, f := range found {
		isSkill[f.Path] = true
	}
	var entry collectionEntry
	first := map[string]manifest.SkillFolder{} // by name
	for _, f := range found {
		namesake, taken := first[f.Name]
		if !paths.Under(within, f.Path) || liesInSkill(f.Path, isSkill) || taken && (f.Hidden() || sameSkill(c.Tree, f, namesake)) {
			continue
		}
		first[f.Name] = f
		if path.Dir(f.Path) != "skills" && f.Path != "." {
			entry.Skills = append(entry.Skills, "./"+f.Path)
		}
	}
	if entry.Skills == nil {
		return nil
	}
	text, _ := json.Marshal(entry) // texts cannot fail
	return text
}

func liesInSkill(dir string, isSkill map[string]bool) bool {
	for dir != "." {
		dir = path.Dir(dir)
		if isSkill[dir] {
			return true
		}
	}
	return false
}
