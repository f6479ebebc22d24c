package marketplace_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/plugrack/plugrack/fetch"
	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
	"github.com/plugrack/plugrack/marketplace"
)

const (
	codexPath   = ".agents/plugins/marketplace.json"
	claudePath  = ".claude-plugin/marketplace.json"
	copilotPath = ".github/plugin/marketplace.json"
	commit      = "0123456789abcdef0123456789abcdef01234567"
)

// repository has the given catalogs, and a few plugin folders.
func repository(catalogs map[string]string) fstest.MapFS {
	repo := fstest.MapFS{"a/x": {}, "b/x": {}, "plugins/a/x": {}, "my tools/x": {}}
	for name, content := range catalogs {
		repo[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return repo
}

// catalog has one entry on each line from the second.
func catalog(name string, entries ...string) string {
	return `{"name": "` + name + `", "plugins": [` + "\n" + strings.Join(entries, ",\n") + "]}"
}

func read(t testing.TB, repo fs.FS, only marketplace.Kind) *marketplace.Catalog {
	t.Helper()
	c, err := marketplace.Read(repo, only)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func withSource(source string) fstest.MapFS {
	return repository(map[string]string{claudePath: catalog("m", `{"name": "p", "source": `+source+`}`, `{"name": "good", "source": "./a"}`)})
}

var sourceShapes = map[string]marketplace.Location{
	`"./a"`:                               {Path: "a"},
	`"a/"`:                                {Path: "a"},
	`"./"`:                                {},
	`"."`:                                 {},
	`"./my tools"`:                        {Path: "my tools"},
	`".\\plugins\\a"`:                     {Path: "plugins/a"},
	`{"source": " Local", "path": "./b"}`: {Path: "b"},
	`{"source": "url", "url": "./"}`:      {},
	`{"source": "url", "url": "./", "path": "plugins/a"}`:                               {Path: "plugins/a"},
	`"https://git.acme.example/t.git"`:                                                  {URL: "https://git.acme.example/t.git"},
	`{"source": "url", "url": "git@acme.example:t/t.git", "path": "./x/", "ref": "v1"}`: {URL: "git@acme.example:t/t.git", Path: "x", Ref: "v1"},
	`{"source": "git-subdir", "url": "acme/t", "path": "x", "ref": "a/b", "sha": "` + strings.ToUpper(commit) + `"}`: {
		URL: "https://github.com/acme/t", Path: "x", Ref: "a/b", Commit: commit,
	},
	`{"source": "github", "repo": "acme/t", "path": "."}`: {URL: "https://github.com/acme/t"},
	`{"source": "github", "repo": "acme/t", "path": "x"}`: {URL: "https://github.com/acme/t", Path: "x"},
	`"/srv/plugins/p"`: {Dir: "/srv/plugins/p"},
	`{"source": "url", "url": "file:///srv/t", "path": "x"}`: {Dir: "/srv/t", Path: "x"},
}

func TestSourceShapes(t *testing.T) {
	for source, want := range sourceShapes {
		entry := read(t, withSource(source), "").Entries[0]
		equal(t, source, entry, marketplace.Entry{Name: "p", Catalog: marketplace.Claude, Location: want})
	}
}

type remote struct{ fstest.MapFS }

func (remote) Commit() string       { return commit }
func (remote) Submodules() []string { return []string{"vendor"} }

var badSources = map[string]string{
	`{"source": "npm", "package": "p"}`:        `an npm package`,
	`{"source": "hologram"}`:                   `the type "hologram"`,
	`{"source": "command", "command": "make"}`: "never run",
	`{"path": "./a"}`:                          "names no type",
	`null`:                                     `"source" is null`,
	`""`:                                       "names no folder",
	`"./gone"`:                                 "is not in the marketplace",
	`"../a"`:                                   `".."`,
	`"a\\..\\..\\b"`:                           `".."`,
	`{"source": "url", "url": "../sibling"}`:   `".."`,
	`{"source": "github", "repo": "acme/t", "path": "a/../b"}`: `".."`,
	`{"source": "github"}`: "names no repository",
	`{"source": "github", "repo": "acme/t", "sha": "0123abc"}`:      "all 40 digits",
	`{"source": "github", "repo": "acme/t", "ref": "a b"}`:          "cannot name a branch",
	`{"source": "url", "url": "http://git.acme.example/t"}`:         "HTTPS",
	`{"source": "url", "url": "~/t"}`:                               "not a git URL",
	`"/srv/p"`:                                                      "remote marketplace may not",
	`{"source": "local", "path": "/srv/p"}`:                         "remote marketplace may not",
	`{"source": "git-subdir", "url": "FILE:///srv/t", "path": "x"}`: "remote marketplace may not",
	`"./a", "policy": {"installation": "NOT_AVAILABLE"}`:            "not available",
}

func TestABadEntryCostsOnlyItself(t *testing.T) {
	for source, says := range badSources {
		entries := read(t, remote{withSource(source)}, "").Entries
		if reason := entries[0].Unavailable; !strings.Contains(reason, says) || !strings.Contains(reason, claudePath+":2") {
			t.Errorf("%s: got %q, want %q and the line", source, reason, says)
		}
		equal(t, source+", the next entry", entries[1], marketplace.Entry{Name: "good", Catalog: marketplace.Claude, Location: marketplace.Location{Path: "a"}})
	}
}

func TestEntriesWithNoNameOfTheirOwnStayListed(t *testing.T) {
	repo := repository(map[string]string{claudePath: catalog("m", `7`, `{"source": "./a"}`, `{"name": "p", "source": "./a"}`, `{"name": "p", "source": "./b"}`)})
	var got []string
	for _, entry := range read(t, repo, "").Entries {
		reason, _, _ := strings.Cut(entry.Unavailable, ";")
		got = append(got, entry.Name+": "+reason)
	}
	equal(t, "entries", got, []string{
		"(entry 1 of claude): the entry is a number", `(entry 2 of claude): the entry has no "name"`,
		"p: ", "p (entry 4): " + claudePath + `:5: the entry on line 4 is also called "p"`,
	})
}

func TestAFolderInASubmoduleIsAvailable(t *testing.T) {
	equal(t, "reason", read(t, remote{withSource(`"./vendor/p"`)}, "").Entries[0].Unavailable, "")
}

func TestPluginRootIsTriedFirst(t *testing.T) {
	c := read(t, repository(map[string]string{claudePath: `{"metadata": {"pluginRoot": "./plugins"}, "plugins": [{"name": "a", "source": "a"}, {"name": "b", "source": "./b"}]}`}), "")
	equal(t, "paths", []string{c.Entries[0].Location.Path, c.Entries[1].Location.Path}, []string{"plugins/a", "b"})
}

var threeCatalogs = map[string]string{
	codexPath: catalog("first", `{"name": "p", "source": {"source": "local", "path": "./a"}, "category": "Tools", "policy": {"installation": "AVAILABLE"}}`),
	claudePath: `{"name": "second", "metadata": {"description": "Ours."}, "renames": {"old": "p", "gone": null}, "plugins": [
		{"name": "p", "source": "./b", "description": "Другой", "tags": ["x"], "keywords": ["x", "y"]},
		{"name": "q", "source": "./", "version": "2", "skills": [ "./a" ]}]}`,
	copilotPath: catalog("third", `{"name": "p", "source": "a"}`, `{"name": "q", "source": "."}`),
}

func TestCatalogsMergeInOrder(t *testing.T) {
	got := read(t, repository(threeCatalogs), "")
	equal(t, "catalog", got, &marketplace.Catalog{
		Name: "first", Description: "Ours.", Files: marketplace.Paths(), Renames: map[string]string{"old": "p", "gone": ""},
		Entries: []marketplace.Entry{
			{
				Name: "p", Description: "Другой", Category: "Tools", Tags: []string{"x", "y"}, Catalog: marketplace.Codex, Location: marketplace.Location{Path: "a"},
				Others: []marketplace.Alternative{{
					Catalog: marketplace.Claude, Location: marketplace.Location{Path: "b"}, Manifest: json.RawMessage(`{"description":"Другой","keywords":["x","y"],"tags":["x"]}`),
				}},
			},
			{Name: "q", Version: "2", Catalog: marketplace.Claude, Manifest: json.RawMessage(`{"skills":["./a"],"source":"./","version":"2"}`)},
		},
	})
	stored, _ := json.Marshal(got)
	var restored *marketplace.Catalog
	if err := json.Unmarshal(stored, &restored); err != nil {
		t.Fatal(err)
	}
	equal(t, "from JSON", restored, got)
}

func TestOneKindReadsOneCatalog(t *testing.T) {
	c := read(t, repository(threeCatalogs), marketplace.Copilot)
	equal(t, "name and files", append(c.Files, c.Name), []string{copilotPath, "third"})
	if _, err := marketplace.Read(withSource(`"a"`), marketplace.Codex); !errors.Is(err, marketplace.ErrNoCatalog) || !strings.Contains(err.Error(), codexPath) {
		t.Errorf("a kind that is absent: got %v", err)
	}
	if _, err := marketplace.Read(withSource(`"a"`), "gemini"); err == nil || errors.Is(err, marketplace.ErrNoCatalog) {
		t.Errorf("an unknown kind: got %v", err)
	}
}

func TestACatalogMayBeALink(t *testing.T) {
	repo := withSource(`"b"`)
	repo[codexPath] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("../../" + claudePath)}
	c := read(t, repo, "")
	equal(t, "entries and alternatives", []int{len(c.Entries), len(c.Entries[0].Others)}, []int{2, 0})
}

func TestABrokenCatalogIsNamed(t *testing.T) {
	for content, says := range map[string]string{
		catalog("m", `{"name": "p"},`): codexPath + ":2: JSON allows no trailing comma",
		`{"name": "m"}`:                codexPath + `: "plugins" is missing`,
		catalog("m", strings.Repeat("0,", marketplace.MaxEntries)+"0"): "limit of 100,000 entries",
	} {
		repo := repository(map[string]string{codexPath: content})
		if _, err := marketplace.Read(repo, ""); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("alone: got %v, want %q", err, says)
		}
		repo[claudePath] = withSource(`"a"`)[claudePath]
		if c := read(t, repo, ""); len(c.Entries) != 2 || len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], says) {
			t.Errorf("beside a sound one: got %d entries and %q, want %q", len(c.Entries), c.Warnings, says)
		}
	}
}

func TestAnOversizedCatalogIsRefusedUnread(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.CopyFS(dir, withSource(`"a"`)), os.Truncate(filepath.Join(dir, claudePath), marketplace.MaxCatalogBytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := marketplace.Read(os.DirFS(dir), ""); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestACatalogSavedOnWindows(t *testing.T) {
	saved := map[string]string{}
	for name, content := range threeCatalogs {
		saved[name] = "\uFEFF" + strings.NewReplacer("\n", "\r\n", `": `, "\"\t:\t").Replace(content)
	}
	equal(t, "catalog", read(t, repository(saved), ""), read(t, repository(threeCatalogs), ""))
}

func TestAwesomeCopilotIsReadFromItsPublishedBranch(t *testing.T) {
	for text, want := range map[string]string{"github/awesome-copilot": "marketplace", "git@github.com:GitHub/awesome-copilot.git": "marketplace", "acme/awesome-copilot": ""} {
		source, err := fetch.ParseSource(text)
		if got := marketplace.DefaultRef(source); err != nil || got != want {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

// checkContained holds for anything that a remote catalog may say.
func checkContained(t interface{ Fatalf(string, ...any) }, c *marketplace.Catalog) {
	for _, entry := range c.Entries {
		l := entry.Location
		if entry.Name == "" || l.Dir != "" || l.Path != "" && !fs.ValidPath(l.Path) {
			t.Fatalf("got %+v", entry)
		}
		if source, err := fetch.ParseSource(l.URL); l.URL != "" && (err != nil || source.Local()) {
			t.Fatalf("got %+v: %v", entry, err)
		}
	}
}

func TestARemoteCatalogNeverReachesTheDisk(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"..", ".", "/", `\`, "a", "~", "file:", "https://github.com/", "#", ":", " ", "acme/t"}), 0, 6),
		func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(rt *rapid.T) {
		kind := rapid.SampledFrom([]string{"local", "url", "github"}).Draw(rt, "kind")
		address := text.Draw(rt, "address")
		for _, source := range []string{fmt.Sprintf("%q", address), fmt.Sprintf(`{"source": %q, "url": %q, "path": %q}`, kind, address, text.Draw(rt, "path"))} {
			checkContained(rt, read(t, remote{withSource(source)}, ""))
		}
	})
}

func FuzzCatalog(f *testing.F) {
	for source := range sourceShapes {
		f.Add(withSource(source)[claudePath].Data)
	}
	for source := range badSources {
		f.Add(withSource(source)[claudePath].Data)
	}
	f.Add([]byte(threeCatalogs[claudePath]))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := marketplace.Read(remote{repository(map[string]string{claudePath: string(data), copilotPath: threeCatalogs[copilotPath]})}, "")
		if err != nil {
			t.Fatalf("one catalog sank the other: %v", err)
		}
		checkContained(t, c)
		if _, err := json.Marshal(c); err != nil {
			t.Fatal(err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, count := range []int{600, 6_000} {
		b.Run(fmt.Sprint("entries=", count), func(b *testing.B) {
			var entries []string
			for _, doc := range documents(count) {
				entries = append(entries, fmt.Sprintf(`{"name": %q, "description": %q, "tags": ["a", "b"], "author": {"name": "Acme"},
					"source": {"source": "git-subdir", "url": "https://github.com/acme/t.git", "path": "plugins/%[1]s", "sha": %[3]q}}`, doc.Name, doc.Description, commit))
			}
			repo := repository(map[string]string{claudePath: catalog("m", entries...)})
			b.ReportAllocs()
			for b.Loop() {
				if c := read(b, repo, ""); len(c.Entries) != count || c.Entries[0].Unavailable != "" {
					b.Fatal(c.Entries[0])
				}
			}
		})
	}
}
