package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// presentManifests returns the vendor manifests that the package has, in order of precedence.
func (l *loader) presentManifests() []Manifest {
	return slices.DeleteFunc(slices.Clone(vendorManifests), func(m Manifest) bool {
		return m.Path == l.portable.path || !l.has(m.Path)
	})
}

// readVendor reads the first vendor manifest, and reports false if that rejects the plugin.
// A broken one is never passed over for the next, which may describe another plugin.
func (l *loader) readVendor() bool {
	present := l.presentManifests()
	if len(present) == 0 {
		return true
	}
	main := present[0]
	for _, other := range present[1:] {
		if _, known := rulesOf(other.Format); known && other.Format != main.Format {
			l.report(SeverityInfo, CodeOtherManifest, place{path: other.Path}, "read for %s only: %s comes first", other.Format, main.Path)
		} else {
			l.report(SeverityInfo, CodeOtherManifest, place{path: other.Path}, "%s comes first", main.Path)
		}
	}
	err := l.addManifest(main)
	switch {
	case err == nil:
		l.vendor = l.vendors[main.Path]
	case l.portable.exists():
		l.fail(CodeInvalidManifest, main.Path, err, "this manifest is ignored")
	default:
		l.refuse(CodeInvalidManifest, main.Path, err)
		return false
	}
	return true
}

// readOtherManifests reads the vendor manifests after the first. A broken one costs only itself.
func (l *loader) readOtherManifests() {
	if l.options.Strict {
		return
	}
	for i, m := range l.presentManifests() {
		if i == 0 {
			continue
		}
		if err := l.addManifest(m); err != nil {
			l.ignoreManifest(m.Path, err)
		}
	}
}

func (l *loader) ignoreManifest(path string, cause error) {
	d := diagnose(CodeInvalidManifest, path, cause)
	d.Severity = SeverityWarning
	l.add(d, "this manifest is ignored: %s", d.Message)
}

func (l *loader) addManifest(m Manifest) error {
	object, err := l.readObject(m.Path)
	if err != nil {
		return err
	}
	d := document{path: m.Path, format: m.Format, fields: vendorFields(object)}
	l.vendors[m.Path] = d
	m.Name = d.text("name")
	m.Version = d.text("version")
	l.plugin.Manifests = append(l.plugin.Manifests, m)
	return nil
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
			shown = d.fields["interface"].Fields("shortDescription", "longDescription", "developerName")
			tags = append(tags, d.fields["tags"])
		}
		author := d.fields["author"]
		p.Version = cmp.Or(p.Version, l.metadata(d, "version"))
		p.Description = cmp.Or(p.Description, l.metadata(d, "description"), shown["shortDescription"].Text(), shown["longDescription"].Text())
		p.Author = cmp.Or(p.Author, author.Text(), author.Field("name").Text(), shown["developerName"].Text())
		p.License = cmp.Or(p.License, l.metadata(d, "license"))
		p.Homepage = cmp.Or(p.Homepage, l.metadata(d, "homepage"), d.text("repository"))
	}
	p.Tags = textfile.DistinctTexts(tags...)
	p.StartsOff = cmp.Or(l.entry.text("defaultEnabled"), l.vendor.text("defaultEnabled")) == "false"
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
