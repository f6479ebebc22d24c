package agent

import (
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Loss is something of a plugin that an agent goes without, or gets changed.
type Loss struct {
	Path string // the part's file or folder, if it is known
	Text string
}

// Losses works out the view that an agent would get of these files, and writes nothing.
func (p Plugin) Losses(name Name, files []manifest.File) []Loss {
	share := p.Share(name, OwnSkills{})
	spec := view.Spec{
		Dialect: &name.profile().Dialect, Name: p.Name, Plugin: p.Name, Package: p.Package.For(name.Format()),
		Entry: p.Entry, Files: p.Files, Skills: share.Skills, Settings: map[string]string{},
	}
	for _, setting := range p.Package.UserConfig {
		if !setting.Sensitive {
			spec.Settings[setting.Key] = setting.Default
		}
	}
	for _, server := range share.Servers {
		spec.Servers = append(spec.Servers, view.Server{Server: server, Alias: server.Name})
	}
	var losses []Loss
	add := func(path string, texts ...string) {
		for _, text := range texts {
			if !slices.ContainsFunc(losses, func(l Loss) bool { return l.Text == text }) {
				losses = append(losses, Loss{Path: path, Text: text})
			}
		}
	}
	add("", view.Notes(&spec, files)...)

	// One kind of part at a time, to learn which file a note is about.
	spec.Skills = nil
	for _, part := range spec.Package.Parts {
		if usable, why := Support(name, part.Kind); !usable {
			add(part.Path, why)
			continue
		}
		spec.Parts = slices.DeleteFunc(slices.Clone(share.Parts), func(other manifest.Part) bool { return other.Kind != part.Kind })
		add(part.Path, view.Notes(&spec, files)...)
	}
	return losses
}

// HookLosses names the hooks that a converted agent would go without, or that could not block there. It reads only their files.
func (p Plugin) HookLosses(name Name) []string {
	contents := p.Package.For(name.Format())
	hooks := slices.DeleteFunc(slices.Clone(contents.Parts), func(part manifest.Part) bool { return part.Kind != manifest.PartHooks })
	if len(hooks) == 0 || !name.Converted() {
		return nil
	}
	return view.Notes(&view.Spec{Dialect: &name.profile().Dialect, Name: p.Name, Package: contents, Files: p.Files, Parts: hooks}, nil)
}
