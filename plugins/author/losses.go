package author

import (
	"cmp"
	"io/fs"
	"iter"
	"slices"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/manifest"
)

const lossCure = "make sure that the plugin can do without"

// checkLosses names what an agent would drop or change.
func checkLosses(r reporter, c *offer.Candidate, name agent.Name) {
	plugin := agent.Chosen(c.Contents, nil)
	plugin.Files = c
	plugin.Entry = c.Entry
	for _, loss := range plugin.Losses(name, c.Contents.Files) {
		r.in(cmp.Or(loss.Path, c.Contents.ManifestPath), CodeDropped).warn(0, "", "%s; %s", loss.Text, lossCure)
	}
	if usable, _ := agent.Support(name, manifest.PartHooks); !usable || name.Converted() { // whose view notes each event that it lacks
		return
	}
	for file, config := range hookConfigs(c, c.Contents.For(name.Format())) {
		for event, hooks := range manifest.HookEvents(config).Members() {
			// The view translates the other dialect's events, and notes those that it cannot.
			if event < "a" && manifest.IsEvent(event) && name.Format().LacksEvent(event) {
				r.in(file, CodeDropped).warn(hooks.Line, event, "its %s hooks never run: the agent has no such event; %s", event, lossCure)
			}
		}
	}
}

// hookConfigs yields a plugin's hooks as they stand in their files, with their lines.
func hookConfigs(files fs.FS, p *manifest.Plugin) iter.Seq2[string, textfile.Value] {
	return func(yield func(string, textfile.Value) bool) {
		for _, part := range p.Parts {
			if part.Kind != manifest.PartHooks || part.Path == "" {
				continue
			}
			configs := []textfile.Value{readJSON(files, part.Path)}
			if part.Inline != nil {
				configs = slices.Collect(configs[0].Field("hooks").Items())
			}
			for _, config := range configs {
				if config.Kind() == textfile.Object && !yield(part.Path, config) {
					return
				}
			}
		}
	}
}
