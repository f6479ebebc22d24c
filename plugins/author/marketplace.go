package author

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/diagnostic"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/source"
)

// checkMarketplace checks each catalog in dir, and returns the places of the plugins that lie there.
func checkMarketplace(dir string, agents []agent.Name) (findings []Finding, places []place) {
	repo := os.DirFS(dir)
	listed := map[string]bool{}
	for _, kind := range []marketplace.Kind{marketplace.Claude, marketplace.Codex, marketplace.Copilot} {
		r := reporter{findings: &findings, file: kind.Path(), code: CodeInvalidCatalog}
		catalog, err := marketplace.Read(repo, kind)
		if errors.Is(err, marketplace.ErrNoCatalog) {
			continue
		}
		if err != nil {
			r.failWith(err)
			continue
		}
		top := readJSON(repo, kind.Path())
		written := slices.Collect(top.Field("plugins").Items())
		if len(written) != len(catalog.Entries) {
			r.fail(0, "", "the file changed while it was read; try again")
			continue
		}
		checkCatalog(r, top, catalog)
		if kind == marketplace.Claude && slices.Contains(agents, agent.Claude) {
			forClaude := r
			forClaude.agents = []agent.Name{agent.Claude}
			checkClaudeCatalog(forClaude, repo, top, catalog.Entries)
		}
		for i, e := range catalog.Entries {
			key := e.Name + "\x00" + e.Location.Path
			if checkEntry(r.in(r.file, CodeInvalidEntry), e, written[i]) && !listed[key] {
				listed[key] = true
				places = append(places, place{Place: placeIn(dir, e), catalog: r.file, line: written[i].Line})
			}
		}
	}
	_, err := fs.Stat(repo, claudeManifest)
	if err == nil && !slices.ContainsFunc(places, func(at place) bool { return at.Source.Path == "" }) {
		places = append(places, place{Place: offer.Place{Source: source.Folder(dir)}})
	}
	return findings, places
}

func placeIn(dir string, e marketplace.Entry) offer.Place {
	at := offer.Place{Source: source.Folder(dir), Name: offer.UsableName(e.Name), Entry: e.Manifest}
	at.Source.Path = e.Location.Path
	return at
}

func (r reporter) failWith(err error) {
	if fault, ok := errors.AsType[*textfile.Error](err); ok {
		r.fail(fault.Line, "", "%s", fault.Message())
	} else {
		r.fail(0, "", "%v", err)
	}
}

func checkCatalog(r reporter, top textfile.Value, catalog *marketplace.Catalog) {
	object(fields{"name": identifier}, "name")(r, "", top)
	if len(catalog.Entries) == 0 {
		r.warn(top.Field("plugins").Line, "plugins", `"plugins" is empty; add an entry`)
	}
	for old, v := range top.Field("renames").Members() {
		if !resolves(catalog, old) {
			r.fail(v.Line, inside("renames", old), "the rename of %.80q leads to no plugin; name one that is listed, or write null", old)
		}
	}
}

// resolves follows a chain of renames, which may be a circle.
func resolves(catalog *marketplace.Catalog, name string) bool {
	for range len(catalog.Renames) {
		next, renamed := catalog.Renames[name]
		if !renamed {
			return false
		}
		if next == "" || slices.ContainsFunc(catalog.Entries, func(e marketplace.Entry) bool { return e.Name == next }) {
			return true
		}
		name = next
	}
	return false
}

// checkEntry reports whether the entry's plugin lies in the marketplace.
func checkEntry(r reporter, e marketplace.Entry, written textfile.Value) bool {
	kind := written.Field("source").Field("source").Keyword()
	switch {
	case written.Field("policy").Field("installation").Keyword() == "not_available":
	case e.Unavailable != "":
		// Agents install these themselves.
		r.lenient = slices.Contains([]string{"npm", "pip", "archive", "command"}, kind)
		cause, _, _ := strings.Cut(e.Unavailable, " ("+r.file+":")
		if _, rest, placed := strings.Cut(cause, ": "); placed && strings.HasPrefix(cause, r.file) {
			cause = rest
		}
		r.fail(cmp.Or(written.Field("source").Line, written.Line), "plugins", "%.80s cannot be installed: %s", e.Name, cause)
	case e.Location.URL != "" || e.Location.Dir != "":
		r.in(r.file, CodeRemoteEntry).add(diagnostic.Info, 0, "", "plugins that lie elsewhere are not fetched; validate each in its own folder")
	default:
		return true
	}
	return false
}

func checkClaudeCatalog(r reporter, repo fs.FS, top textfile.Value, entries []marketplace.Entry) {
	metadata := top.Field("metadata")
	folder := relativePath()
	if metadata.Field("pluginRoot").Given() {
		folder = text
	}
	revision := fields{"ref": text, "sha": textThat(plumbing.IsHash, "give all 40 digits of the commit"), "path": text, "url": text, "repo": text}
	remote := variant("source", fields{
		"github": object(revision, "repo"), "url": object(revision, "url"), "git-subdir": object(revision, "url", "path"),
		"npm": object(nil, "package"), "pip": object(nil, "package"), "archive": object(nil, "url"), "command": object(nil, "command"),
	})
	entry := closed(sharedFields(nil).with(fields{
		"source": either(folder, remote), "category": text, "tags": texts, "strict": flag, "relevance": tolerated(anyObject),
		"id": anything, "headers": mapOf(text), "headersHelper": text,
		"hooks": either(advise("is read from an entry only as an object; name the file in the plugin's manifest"), anything),
	}), "name", "source")
	closed(fields{
		"$schema": text, "name": marketplaceName, "owner": person(), "description": text, "version": text, "plugins": listOf(entry),
		"metadata": object(fields{"description": text, "version": text, "pluginRoot": text}), "renames": anyObject,
		"allowCrossMarketplaceDependenciesOn": texts, "forceRemoveDeletedPlugins": flag,
	}, "owner")(r, "", top)
	if !metadata.Field("description").Given() {
		wants("description")(r, "", top)
	}
	for i, written := range slices.Collect(top.Field("plugins").Items()) {
		if e := entries[i]; e.Unavailable == "" && e.Location.URL == "" && e.Location.Dir == "" {
			compareEntry(r, written, readJSON(repo, path.Join(e.Location.Path, claudeManifest)))
		}
	}
}

func marketplaceName(r reporter, field string, v textfile.Value) {
	switch name := v.Text(); {
	case claimsToBeOfficial(name):
		r.fail(v.Line, field, "the name %.80q passes for one of Anthropic's; choose another", name)
	case slices.Contains([]string{"org", "org-provisioned", "unknown"}, name):
		r.warn(v.Line, field, "Claude Desktop reserves the name %q; choose another", name)
	}
}

// compareEntry finds where an entry is at odds with its plugin's manifest.
func compareEntry(r reporter, entry, own textfile.Value) {
	if !own.Given() {
		return
	}
	listed := entry.Field("version")
	version := own.Field("version").Text()
	if listed.Given() && version != "" && listed.Text() != version {
		r.warn(listed.Line, "version", `"version" is %.40q here, and the plugin's own %.40q wins; make them the same`, listed.Text(), version)
	}
	if entry.Field("strict").Text() != "false" {
		return
	}
	for _, key := range []string{"skills", "commands", "agents", "hooks", "outputStyles", "themes"} {
		if v := entry.Field(key); v.Given() {
			r.fail(v.Line, key, `with "strict": false, an entry may not set %q for a plugin that has a manifest; remove one of the two`, key)
		}
	}
}
