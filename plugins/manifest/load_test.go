package manifest_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/plugrack/plugrack/plugins/manifest"
)

func everyCase() []loadCase { return slices.Concat(conformance, vendorCases) }

func TestTheInstalledCopyLoadsAsItsSourceDid(t *testing.T) {
	for _, c := range everyCase() {
		repo := c.files.under("plugin").with(outside).inMemory()
		before := manifest.Load(repo, manifest.Options{Dir: "plugin", Name: "acme", Entry: []byte(c.entry)})
		if before.Refusal != "" {
			continue
		}
		installed := fstest.MapFS{}
		for _, file := range before.Files {
			installed[file.Path] = repo[file.Source]
		}
		after := manifest.Load(installed, manifest.Options{Name: "acme", Entry: []byte(c.entry)})
		before.Files = nil
		after.Files = nil
		equal(t, c.name, after, before)

		cached, err := json.Marshal(before)
		must(t, err)
		var restored *manifest.Plugin
		must(t, json.Unmarshal(cached, &restored))
		equal(t, c.name+", from JSON", restored, before)
	}
}

// manifestsOnly is a snapshot: it lists every file, and holds only the manifests.
type manifestsOnly struct{ fstest.MapFS }

func (m manifestsOnly) Open(name string) (fs.File, error) {
	if !slices.Contains(manifest.Paths("plugin"), name) {
		return nil, errors.New("not fetched")
	}
	return m.MapFS.Open(name)
}

func TestSummaryNeverHidesAUsablePlugin(t *testing.T) {
	for _, c := range vendorCases {
		repo := c.files.under("plugin").with(outside).inMemory()
		p := manifest.Load(repo, manifest.Options{Dir: "plugin", Entry: []byte(c.entry)})
		want := manifest.NothingUsable
		switch {
		case p.Format == "":
			want = ""
		case len(p.Skills)+len(p.Servers) > 0 || strings.Contains(c.want.Diagnostics, "invalid-skill"): // only reading it tells
			want = manifest.Usable
		case len(p.Parts) > 0:
			want = manifest.OtherPartsOnly
		}
		equal(t, c.name, manifest.NewRepository(manifestsOnly{repo}).Summarize("plugin", []byte(c.entry)).Usability, want)
	}
}

func TestSummaryOfAHostedConnector(t *testing.T) {
	repo := files{codexPath: `{"version": "1", "description": "d", "keywords": ["k"], "apps": "./.app.json"}`, ".app.json": "{}"}.under("plugin").inMemory()
	equal(t, "summary", manifest.NewRepository(manifestsOnly{repo}).Summarize("plugin", nil), manifest.Summary{
		Description: "d", Version: "1", Tags: []string{"k"}, Usability: manifest.NothingUsable, Parts: []manifest.PartKind{manifest.PartApps},
	})
}

func TestEntriesDoNotMultiplyALargeManifest(t *testing.T) {
	repo := manifest.NewRepository(files{claudePath: `{"description": "` + strings.Repeat("x", 7<<20) + `"}`}.inMemory())
	described := 0
	for range 100 {
		if repo.Summarize(".", nil).Description != "" {
			described++
		}
	}
	equal(t, "entries described", described, 10)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := files{
		"plugin.json":           portable(`"description": "Отчёты 報告 🧾"`, `"x": 1`),
		"mcp.json":              portableMCP(`"a": `+stdioServer, `"bad": {}`),
		"skills/отчёт/SKILL.md": "---\nname: отчёт\ndescription: |\n  Two\n  lines 報告\n---\nBody\ntext\n",
	}
	want := manifest.Load(clean.inMemory(), manifest.Options{})
	equal(t, "clean", outcomeOf(want), loads("отчёт", "a", "unknown-field plugin.json:3, invalid-server mcp.json:3"))
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, save := range map[string]func(string) string{
		"CRLF":      crlf,
		"BOM, CRLF": func(text string) string { return "\uFEFF" + crlf(text) },
		"tabs":      strings.NewReplacer(`": `, "\":\t", "---\n", "---\t\n", "name: ", "name:\t").Replace,
		"UTF-16": func(text string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
			return wide
		},
	} {
		saved := files{}
		for file, text := range clean {
			saved[file] = save(text)
		}
		got := manifest.Load(saved.under("My Plugins").onDisk(t), manifest.Options{Dir: "My Plugins"})
		got.Files = want.Files
		equal(t, name, got, want)
	}
}

// The kernel is the reference: whatever the links, each file is the one that it would open, and is in bounds.
func TestLinksResolveAsTheKernelDoes(t *testing.T) {
	segments := func(from ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(from), 1, 4), func(s []string) string { return strings.Join(s, "/") })
	}
	links := rapid.MapOfN(rapid.SampledFrom([]string{"p/x", "p/y", "p/d/x", "d/y", "x"}), segments("..", "..", ".", "p", "d", "f", "f", "x", "y"), 1, 3)
	rapid.Check(t, func(rt *rapid.T) {
		f := files{"f": "", "p/f": "", "p/d/f": "", "d/f": ""}
		bound := "."
		if rapid.Bool().Draw(rt, "portable") {
			f["p/plugin.json"] = portable()
			bound = "p"
		}
		for name, target := range links.Draw(rt, "links") {
			f[name] = "-> " + target
		}
		dir, _ := filepath.EvalSymlinks(f.write(t))
		p := manifest.Load(os.DirFS(dir), manifest.Options{Dir: "p"})
		for _, file := range p.Files {
			opened, err := filepath.EvalSymlinks(filepath.Join(dir, "p", file.Path))
			if err != nil || opened != filepath.Join(dir, file.Source) || !strings.HasPrefix(opened, filepath.Join(dir, bound)+"/") {
				rt.Fatalf("%+v is %s, %v", file, opened, err)
			}
		}
		for _, name := range []string{"x", "y", "d/x"} {
			listed := slices.ContainsFunc(p.Files, func(f manifest.File) bool { return strings.HasPrefix(f.Path+"/", name+"/") })
			if f["p/"+name] != "" && !listed && p.Refusal == "" {
				rt.Fatalf("%s vanished in silence", name)
			}
		}
	})
}

func TestAnyTextMakesAValidName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-cA._/ -]{0,90}`)).Draw(t, "text")
		name := manifest.MakeName(text)
		repo := files{"plugin.json": "{" + pluginSchema + `, "name": "` + name + `"}`}
		if p := manifest.Load(repo.inMemory(), manifest.Options{}); manifest.ValidName(name) != nil || p.Refusal != "" {
			t.Fatalf("%q made %q: %s", text, name, p.Refusal)
		}
		if manifest.ValidName(text) == nil && (path.Base(text) != text || !filepath.IsLocal(text)) {
			t.Fatalf("%q passes for a name", text)
		}
	})
}

func checkSound(t *testing.T, p *manifest.Plugin) {
	t.Helper()
	must(t, manifest.ValidName(p.Name))
	if p.Format == "" && (p.Refusal == "" || len(p.Skills)+len(p.Servers)+len(p.Parts) > 0) {
		t.Errorf("a rejected manifest gave %+v", p)
	}
	for _, s := range p.Skills {
		if s.Description == "" || s.Name != path.Base(s.Name) || !filepath.IsLocal(s.Name) || !fs.ValidPath(s.Path) {
			t.Errorf("unsound skill %+v", s)
		}
	}
	for _, s := range p.Servers {
		if _, err := s.Expand(values(nil)); err != nil && len(s.Variables()) == 0 && !s.Portable {
			t.Errorf("%+v reads no variable, yet: %v", s, err)
		}
	}
	_, err := json.Marshal(p)
	must(t, err)
}

func FuzzManifest(f *testing.F) {
	for _, c := range everyCase() {
		f.Add(cmp.Or(c.files["plugin.json"], c.files[claudePath], "{}"), cmp.Or(c.files["mcp.json"], c.files[".mcp.json"], hooksFile), c.entry)
	}
	f.Fuzz(func(t *testing.T, content, mcp, entry string) {
		repo := twoPlaces.with(files{"hooks/hooks.json": mcp, "mcp.json": mcp, ".mcp.json": mcp}).inMemory()
		repo["plugin.json"] = &fstest.MapFile{Data: []byte(content)}
		checkSound(t, manifest.Load(repo, manifest.Options{Entry: []byte(entry)}))
		manifest.NewRepository(repo).Summarize(".", []byte(entry))
	})
}

func FuzzFrontMatter(f *testing.F) {
	for _, c := range everyCase() {
		for name, content := range c.files {
			if path.Base(name) == "SKILL.md" && content != skill(path.Base(path.Dir(name))) {
				f.Add(content)
			}
		}
	}
	f.Add("---\nname: &n other\ndescription: *n\n? [a]\n: b\n---\n")
	f.Fuzz(func(t *testing.T, content string) {
		repo := fstest.MapFS{"skills/other/SKILL.md": {Data: []byte(content)}}
		lenient := manifest.Load(repo, manifest.Options{})
		repo["plugin.json"] = &fstest.MapFile{Data: []byte(portable())}
		strict := manifest.Load(repo, manifest.Options{Strict: true})
		checkSound(t, lenient)
		if clean := len(lenient.Diagnostics) == 0; clean != (len(strict.Skills) == 1) {
			t.Errorf("lenient says %v, strict %v", lenient.Diagnostics, strict.Diagnostics)
		}
		if _, _, err := manifest.FrontMatter([]byte(content)); err != nil && len(lenient.Skills) > 0 {
			t.Errorf("the skill loads, yet: %v", err)
		}
	})
}

// BenchmarkLoad has a skill for every 20 files, and a link in each skill.
func BenchmarkLoad(b *testing.B) {
	for _, count := range []int{2_000, 20_000} {
		b.Run(fmt.Sprint("files=", count), func(b *testing.B) {
			f := files{claudePath: `{"name": "big"}`}
			for i := range count / 20 {
				dir := fmt.Sprint("skills/s", i)
				f[dir+"/SKILL.md"] = skill(path.Base(dir))
				f[dir+"/link"] = "-> SKILL.md"
				for j := range 18 {
					f[fmt.Sprint(dir, "/references/", j)] = "text"
				}
			}
			repo := f.onDisk(b)
			b.ReportAllocs()
			for b.Loop() {
				if p := manifest.Load(repo, manifest.Options{}); len(p.Skills) != count/20 {
					b.Fatal(p.Diagnostics)
				}
			}
		})
	}
}

// BenchmarkSummarize is the worst case: every entry names the same folder, which has a skill for each.
func BenchmarkSummarize(b *testing.B) {
	for _, count := range []int{600, 6_000} {
		b.Run(fmt.Sprint("entries=", count), func(b *testing.B) {
			f := files{}
			for i := range count {
				f[fmt.Sprint("skills/s", i, "/SKILL.md")] = ""
			}
			disk := f.onDisk(b)
			b.ReportAllocs()
			for b.Loop() {
				repo := manifest.NewRepository(disk)
				for range count {
					if repo.Summarize(".", nil).Usability != manifest.Usable {
						b.Fatal("not usable")
					}
				}
			}
		})
	}
}

// repeated joins count copies of format, each with its own number.
func repeated(format string, count int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func TestConfigPastALimitCostsOnlyItself(t *testing.T) {
	for name, c := range map[string]struct{ content, says string }{
		".mcp.json":  {"{" + repeated(`"%d": {"command": "a"}`, 10_001) + "}", "limit of 10,000 servers"},
		"hooks.json": {`{"hooks": ` + strings.Repeat("[", 40) + `{"command": "hidden"}` + strings.Repeat("]", 40) + "}", "limit of 32 levels"},
	} {
		loadCase{
			files: files{"skills/a/SKILL.md": skill("a"), name: c.content},
			want:  outcome{Format: "plain", Skills: "a", Diagnostics: "limit " + name}, says: c.says,
		}.check(t, false)
	}
}

// BenchmarkLoadLargeFile reads files that come near the limit of 8 MiB.
func BenchmarkLoadLargeFile(b *testing.B) {
	for name, f := range map[string]files{
		"unknown fields": {"plugin.json": portable(repeated(`"%d":1`, 700_000))},
		"vendor fields":  {claudePath: "{" + repeated(`"%d":1`, 700_000) + "}"},
		"hooks":          {"hooks.json": `{"hooks": {"Stop": [` + repeated(`{"hooks": [{"command": "%d"}]}`, 200_000) + "]}}"},
	} {
		b.Run(name, func(b *testing.B) {
			repo := f.inMemory()
			b.ReportAllocs()
			for b.Loop() {
				if p := manifest.Load(repo, manifest.Options{}); p.Refusal != "" {
					b.Fatal(p.Refusal)
				}
			}
		})
	}
}

func BenchmarkRefuseLinkBomb(b *testing.B) {
	repo := linkBomb(12, files{"a": "", "b": ""}).onDisk(b)
	b.ReportAllocs()
	for b.Loop() {
		if manifest.Load(repo, manifest.Options{Dir: "p"}).Refusal == "" {
			b.Fatal("not refused")
		}
	}
}
