package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// vendorManifests are in order of precedence. Copilot is the client that reads the two with no vendor in their path.
var vendorManifests = []document{
	{path: ".claude-plugin/plugin.json", format: FormatClaude},
	{path: ".codex-plugin/plugin.json", format: FormatCodex},
	{path: ".github/plugin/plugin.json", format: FormatCopilot},
	{path: ".plugin/plugin.json", format: FormatCopilot},
	{path: portableManifest, format: FormatCopilot},
	{path: ".cursor-plugin/plugin.json", format: FormatCursor},
}

// readVendor reads the first vendor manifest, and reports false if that rejects the plugin.
// A broken one is never passed over for the next, which may describe another plugin.
func (l *loader) readVendor() bool {
	present := slices.DeleteFunc(slices.Clone(vendorManifests), func(d document) bool {
		return d.path == l.portable.path || !l.has(d.path)
	})
	if len(present) == 0 {
		return true
	}
	d := present[0]
	for _, other := range present[1:] {
		l.report(SeverityInfo, CodeOtherManifest, place{path: other.path}, "not read: %s comes first", d.path)
	}
	manifest, err := l.readObject(d.path)
	switch {
	case err == nil:
		d.fields = manifest.Fields(documentFields...)
		l.vendor = d
	case l.portable.exists():
		l.fail(CodeInvalidManifest, d.path, err, "this manifest is ignored")
	default:
		l.refuse(CodeInvalidManifest, d.path, err)
		return false
	}
	return true
}

// describe fills in the plugin's identity: from its manifest, and what that lacks from its entry.
func (l *loader) describe() {
	manifest := l.vendor
	if l.portable.exists() {
		manifest = l.portable // no other file may supplement it (§5.1)
	}
	p := l.plugin
	p.Name = l.metadata(manifest, "name")
	var tags []textfile.Value
	for _, d := range []document{manifest, l.entry} {
		var shown map[string]textfile.Value
		tags = append(tags, d.fields["keywords"])
		if d.format != FormatAgentPlugins {
			shown, tags = d.fields["interface"].Fields("shortDescription", "longDescription", "developerName"), append(tags, d.fields["tags"])
		}
		author := d.fields["author"]
		p.Version = cmp.Or(p.Version, l.metadata(d, "version"))
		p.Description = cmp.Or(p.Description, l.metadata(d, "description"), shown["shortDescription"].Text(), shown["longDescription"].Text())
		p.Author = cmp.Or(p.Author, author.Text(), author.Field("name").Text(), shown["developerName"].Text())
		p.License = cmp.Or(p.License, l.metadata(d, "license"))
		p.Homepage = cmp.Or(p.Homepage, l.metadata(d, "homepage"), d.text("repository"))
	}
	p.Tags = textfile.DistinctTexts(tags...)
}

func (l *loader) metadata(d document, field string) string {
	if v := d.fields[field]; v.Kind() == textfile.List || v.Kind() == textfile.Object {
		l.ignoreField(d, field, v, string(textfile.String))
	}
	return d.text(field)
}

// declarers are the documents that may declare parts, the later winning.
func (l *loader) declarers() []document { return []document{l.vendor, l.entry} }

func (l *loader) readSettings() {
	settings := map[string]Setting{}
	for _, d := range l.declarers() {
		config := d.fields["userConfig"]
		if config.Given() && config.Kind() != textfile.Object {
			l.ignoreField(d, "userConfig", config, string(textfile.Object))
		}
		for key, v := range config.Members() {
			if v.Kind() != textfile.Object {
				l.ignoreField(d, "userConfig."+key, v, string(textfile.Object))
				continue
			}
			f := v.Fields()
			settings[key] = Setting{
				Key: key, Type: f["type"].Text(), Title: f["title"].Text(), Description: f["description"].Text(),
				Default: strings.Join(f["default"].Texts(), ","), Required: f["required"].True(), Sensitive: f["sensitive"].True(),
			}
		}
	}
	l.plugin.UserConfig = sortedValues(settings)
}

func (l *loader) readDependencies() {
	dependencies := map[string]Dependency{}
	for _, d := range l.declarers() {
		for v := range d.fields["dependencies"].Items() {
			f := v.Fields()
			name, marketplace, _ := strings.Cut(cmp.Or(v.Text(), f["name"].Text()), "@")
			if name == "" {
				l.ignoreField(d, "dependencies", v, `a plugin's name, or an object with a "name"`)
				continue
			}
			marketplace = cmp.Or(marketplace, f["marketplace"].Text())
			dependencies[name+"@"+marketplace] = Dependency{Name: name, Marketplace: marketplace, Version: f["version"].Text()}
		}
	}
	l.plugin.Dependencies = sortedValues(dependencies)
}
