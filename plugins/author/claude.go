package author

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Claude Code is stricter than the loader, and drops or refuses what breaks its schemas.
// These rules hold the files that were written for it to them, so that a plugin also installs there natively.

const claudeManifest = ".claude-plugin/plugin.json"

func checkForClaude(r reporter, c *offer.Candidate) {
	if c.Contents.OwnManifest(manifest.FormatClaude) == "" && c.Contents.Format != manifest.FormatPlain {
		return
	}
	p := c.Contents.For(manifest.FormatClaude)
	top := readJSON(c, claudeManifest)
	if top.Given() {
		all(closed(manifestFields(p), "name"), wants("version", "description", "author"))(r.in(claudeManifest, manifest.CodeInvalidField), "", top)
		checkSkillPaths(r.in(claudeManifest, manifest.CodeInvalidField), c, top.Field("skills"))
	}
	for file, config := range hookConfigs(c, p) {
		checkHooks(r.in(file, CodeInvalidHook), config)
	}
	for _, file := range append(top.Field("mcpServers").Texts(), ".mcp.json") {
		if path.Ext(file) == ".json" {
			checkServerFile(r.in(path.Clean(file), manifest.CodeInvalidServer), c, p)
		}
	}
	for _, file := range []string{"CLAUDE.md", "CLAUDE.local.md"} {
		if _, err := fs.Stat(c, file); err == nil {
			r.in(file, CodeAdvice).warn(0, "", "no session loads this file from a plugin; put what the model should know in a skill")
		}
	}
}

func checkSkillPaths(r reporter, files fs.FS, skills textfile.Value) {
	for v := range skills.Items() {
		if info, err := fs.Stat(files, path.Clean(v.Text())); err == nil && !info.IsDir() {
			r.fail(v.Line, "skills", `"skills" names the file %q; name its folder`, v.Text())
		}
	}
}

func person() rule { return object(fields{"name": text, "email": text, "url": text}, "name") }

// sharedFields are those that a manifest and a catalog's entry both may have.
func sharedFields(p *manifest.Plugin) fields {
	paths := oneOrMany(relativePath())
	monitor := object(fields{"name": text, "command": text, "description": text}, "name", "command", "description")
	monitors := oneOrMany(either(relativePath(".json"), monitor))
	languageServer := object(fields{"command": text, "args": texts, "extensionToLanguage": mapOf(text)}, "command", "extensionToLanguage")
	dependencies := listOf(either(text, object(fields{"name": text}, "name")))
	experimental := advise(`is experimental; move it under "experimental"`)
	return fields{
		"$schema": text, "name": pluginName, "displayName": text, "version": text, "description": text, "author": person(),
		"homepage": textThat(isURL, "make it a full URL"), "repository": text, "license": text, "keywords": texts, "defaultEnabled": flag,
		"icon": anything, "privacyPolicyUrl": anything, "termsOfServiceUrl": anything, "supportUrl": anything, "documentationUrl": anything,

		"skills": paths, "outputStyles": paths, "workflows": paths,
		"commands":   either(paths, mapOf(anyObject)),
		"agents":     oneOrMany(relativePath(".md")),
		"hooks":      oneOrMany(either(relativePath(".json"), anything)),
		"mcpServers": oneOrMany(either(serverSource, mapOf(server(p)))),
		"lspServers": oneOrMany(either(relativePath(".json"), mapOf(languageServer))),
		"channels":   listOf(object(fields{"server": text}, "server")),
		"themes":     all(paths, experimental),
		"monitors":   all(monitors, experimental),
		"types":      relativePath(".d.ts"),
		"settings":   anyObject,
		"userConfig": userConfig,

		"dependencies":         dependencies,
		"optionalDependencies": tolerated(dependencies),
		"experimental":         either(tolerated(anyObject), object(fields{"themes": paths, "monitors": monitors})),
		"metadata":             tolerated(anyObject),
		"engines":              tolerated(mapOf(text)),
		"binaries":             tolerated(mapOf(object(fields{"sha256": text}, "sha256"))),
		"network":              tolerated(object(fields{"hosts": listOf(either(text, anything))}, "hosts")),
	}
}

func manifestFields(p *manifest.Plugin) fields {
	misplaced := advise("is read from a marketplace's entry alone; move it there")
	return sharedFields(p).with(fields{
		"category": misplaced, "tags": misplaced, "source": misplaced, "strict": misplaced, "relevance": misplaced, "id": misplaced,
	})
}

func userConfig(r reporter, field string, v textfile.Value) {
	setting := closed(fields{
		"type": oneOf("string", "number", "boolean", "directory", "file"), "title": text, "description": text,
		"required": flag, "sensitive": flag, "multiple": flag, "default": anything, "options": anything, "min": number, "max": number,
	}, "type", "title", "description")
	mapOf(setting)(r, field, v)
	for key, child := range v.Members() {
		if !manifest.IsVariableName(key) || key[0] <= '9' {
			r.fail(child.Line, inside(field, key), "%.80q cannot name a setting; use letters, digits and _, and start with a letter", key)
		}
	}
}

// identifier is a name that can stand in plugin@marketplace.
func identifier(r reporter, field string, v textfile.Value) {
	valid := func(name string) bool { return manifest.ValidName(name) == nil }
	textThat(valid, `use letters, digits, ".", "_" and "-", and start with a letter or a digit`)(r, field, v)
}

func pluginName(r reporter, field string, v textfile.Value) {
	identifier(r, field, v)
	name := v.Text()
	switch {
	case manifest.ValidName(name) != nil:
	case isReserved(name): // only a warning, since Anthropic's own plugins have such names
		r.warn(v.Line, field, "the name %q is reserved for Anthropic's own plugins; choose another", name)
	case manifest.MakeName(name) != name:
		r.warn(v.Line, field, "claude.ai takes only a name in kebab-case; write %q", manifest.MakeName(name))
	}
}

func isReserved(name string) bool {
	parts := strings.Split(manifest.MakeName(name), "-")
	return slices.Contains([]string{"claude", "anthropic", "anthropics"}, parts[0]) || strings.HasPrefix(name, "cc-plugin-") || claimsToBeOfficial(name)
}

func claimsToBeOfficial(name string) bool {
	name = manifest.MakeName(name)
	return slices.ContainsFunc([]string{"official-claude", "official-anthropic", "claude-official", "anthropic-official"},
		func(claim string) bool { return strings.Contains(name, claim) })
}
