package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// Names from Agent Plugins 1.0.0. Comments in this package cite its sections.
const (
	portableManifest = "plugin.json"
	portableMCP      = "mcp.json"
	specHost         = "agent-plugins.org"
	schemaPrefix     = "https://" + specHost + "/schemas/"
	specVersion      = "1.0.0"
)

var errUnsupportedSchema = errors.New("unsupported schema")

// declaresPortable reports whether the root manifest claims any version of Agent Plugins.
func (l *loader) declaresPortable() bool {
	data, err := l.read(portableManifest)
	if err != nil {
		// What cannot be read may not be passed over for another manifest (§4.1).
		return errors.Is(err, errEscapes) || errors.Is(err, textfile.ErrTooLarge)
	}
	manifest, err := textfile.ParseObject(portableManifest, data)
	if err != nil {
		return bytes.Contains(data, []byte(specHost))
	}
	return strings.Contains(strings.ToLower(manifest.Field("$schema").Text()), specHost)
}

// readPortable validates the root manifest (§5), and reports false if that rejects the plugin.
func (l *loader) readPortable() bool {
	manifest, err := l.readObject(portableManifest)
	if errors.Is(err, fs.ErrNotExist) {
		err = &textfile.Error{Cause: "there is no such file", Hint: `an Agent Plugins package needs one at its root, with "$schema" and "name"`}
	}
	d := document{path: portableManifest, format: FormatAgentPlugins, fields: manifest.Fields(documentFields...)}
	if err == nil {
		err = checkSchema(d.fields["$schema"], "plugin.schema.json")
	}
	if err != nil {
		code := CodeInvalidManifest
		if errors.Is(err, errUnsupportedSchema) {
			code = CodeUnsupportedSchema
		}
		l.refuse(code, d.path, err)
		return false
	}
	// Report every fault, so that an author needs one run and not one for each.
	check := func(err error) {
		if err != nil {
			l.refuse(CodeInvalidManifest, d.path, err)
		}
	}
	for key, v := range manifest.Members() {
		check(l.checkPortableField(d, key, v))
	}
	check(checkPortableName(d.fields["name"]))
	l.portable = d
	l.plugin.Manifests = append(l.plugin.Manifests, Manifest{Path: d.path, Format: d.format, Name: d.text("name"), Version: d.text("version")})
	return l.plugin.Refusal == ""
}

func (l *loader) checkPortableField(d document, key string, v textfile.Value) error {
	switch key {
	case "$schema", "name":
	case "version", "description", "homepage", "repository", "license":
		return expect(key, v, textfile.String)
	case "keywords":
		return expectTexts(key, v, textfile.List, textfile.String)
	case "author":
		for field, member := range v.Members() {
			if field != "name" && field != "email" && field != "url" {
				return faultAt(member, "it may hold only name, email and url", `"author" has the field %q`, field)
			}
		}
		return expectTexts(key, v, textfile.Object, textfile.String)
	case "extensions":
		// We implement no namespace, so no member is looked at (§8.1).
		if v.Kind() != textfile.Object {
			l.ignoreField(d, key, v, string(textfile.Object))
		}
	default:
		l.add(Diagnostic{Severity: SeverityWarning, Code: CodeUnknownField, Path: d.path, Line: v.Line, Field: key},
			`%q is no Agent Plugins field, and is ignored; remove it, or move it under "extensions"`, key)
	}
	return nil
}

func checkSchema(v textfile.Value, file string) error {
	want := schemaPrefix + specVersion + "/" + file
	if v.Text() == want {
		return nil
	}
	fault := &textfile.Error{Line: v.Line, Hint: "set it to " + want}
	rest, canonical := strings.CutPrefix(v.Text(), schemaPrefix)
	version, _, _ := strings.Cut(rest, "/")
	switch {
	case v.Kind() != textfile.String:
		fault.Cause = `"$schema" is ` + string(v.Kind())
	case canonical && version != specVersion:
		fault.Cause = fmt.Sprintf(`"$schema" targets Agent Plugins %s, and only %s is supported`, version, specVersion)
		fault.Err = errUnsupportedSchema
	default:
		fault.Cause = fmt.Sprintf(`"$schema" is %q, which is not recognised`, v.Text())
		fault.Err = errUnsupportedSchema
	}
	return fault
}

// checkPortableName applies §5.5.
func checkPortableName(v textfile.Value) error {
	if err := expect("name", v, textfile.String); err != nil {
		return err
	}
	name := v.Text()
	var rule string
	switch {
	case strings.ContainsFunc(name, func(r rune) bool { return !isLowerAlnum(r) && r != '-' && r != '.' }):
		rule = "may hold only a-z, 0-9, '-' and '.'"
	case name == "" || len(name) > maxNameLength:
		rule = "must have 1 to 64 characters"
	case strings.Trim(name, "-.") != name:
		rule = "must start and end with a letter or digit"
	case strings.Contains(name, "--") || strings.Contains(name, ".."):
		rule = "may not hold '--' or '..'"
	default:
		return nil
	}
	return faultAt(v, fmt.Sprintf("try %q", MakeName(name)), `"name" is %.80q, but %s`, name, rule)
}
