package manifest_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/plugrack/plugrack/plugins/manifest"
)

func TestFilesResolveLinksAndKeepModes(t *testing.T) {
	repo := files{
		"p/run.sh": "#!/bin/sh\n", "p/a b.txt": "", "p/a/LICENSE": "-> ../../LICENSE", "p/lib": "-> ../alias", "p/.git/config": "", "p/.gitignore": "",
		"alias": "-> shared/lib", "shared/lib/tool": "#!/bin/sh\n", "shared/lib/up": "-> ../notes", "shared/notes": "", "LICENSE": "",
	}
	got, err := manifest.Files(repo.onDisk(t), "p")
	must(t, err)
	equal(t, "files", got, []manifest.File{
		{Path: ".gitignore", Source: "p/.gitignore"},
		{Path: "a b.txt", Source: "p/a b.txt"},
		{Path: "a/LICENSE", Source: "LICENSE"},
		{Path: "lib/tool", Source: "shared/lib/tool", Executable: true},
		{Path: "lib/up", Source: "shared/notes"},
		{Path: "run.sh", Source: "p/run.sh", Executable: true},
	})
}

// wantRefusal also checks that the sound skill beside the fault is still reported.
func wantRefusal(t *testing.T, repo fs.FS, says string) {
	t.Helper()
	p := manifest.Load(repo, manifest.Options{Dir: "p"})
	if !strings.Contains(p.Refusal, says) || len(p.Skills) != 1 {
		t.Errorf("got refusal %q and %d skills; want %q and 1", p.Refusal, len(p.Skills), says)
	}
	if _, err := manifest.Files(repo, "p"); err == nil {
		t.Error("Files found no fault")
	}
}

var oneSkill = files{"p/skills/a/SKILL.md": skill("a")}

func TestBadLinksAreNamedAndRefuseThePackage(t *testing.T) {
	secret := filepath.Join(files{"secret": "x"}.write(t), "secret")
	for name, c := range map[string]struct {
		links files
		says  string
	}{
		"absolute":                  {files{"p/x": "-> " + secret}, "x: this link is absolute or leads outside its repository"},
		"above the repository":      {files{"p/x": "-> ../../secret"}, "x: this link is absolute or leads outside"},
		"above, by way of a link":   {files{"p/x": "-> ../deep/er/top/../secret", "deep/er/top": "-> ../.."}, "x: this link is absolute or leads outside"},
		"into git's own folder":     {files{"p/x": "-> ../.git/config", ".git/config": "token"}, "x: this link points to nothing"},
		"dangling":                  {files{"p/x": "-> gone"}, "x: this link points to nothing"},
		"through a file":            {files{"p/x": "-> f/..", "p/f": ""}, "x: this link points to nothing"},
		"to itself":                 {files{"p/x": "-> x"}, "x: this link leads back to itself"},
		"to each other":             {files{"p/x": "-> y", "p/y": "-> x"}, "x: this link leads back to itself"},
		"to a folder above it":      {files{"p/d/x": "-> ../.."}, "d/x: this link leads back to itself"},
		"two folders to each other": {files{"p/d/x": "-> ../e", "p/e/y": "-> ../d"}, "d/x/y: this link leads back to itself"},
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, oneSkill.with(c.links).onDisk(t), c.says) })
	}
}

func TestAChainOfLinksEndsWhereTheKernelsDoes(t *testing.T) {
	chain := files{"p/x": "-> ../0", "40": ""}
	for i := range 40 {
		chain[fmt.Sprint(i)] = fmt.Sprint("-> ", i+1)
	}
	wantRefusal(t, oneSkill.with(chain).inMemory(), "x: this link leads back")
}

func TestAPipeIsNeverOpened(t *testing.T) {
	dir := oneSkill.write(t)
	must(t, syscall.Mkfifo(filepath.Join(dir, "p/.mcp.json"), 0o600))
	wantRefusal(t, os.DirFS(dir), ".mcp.json: a pipe, socket or device")
}

func TestPathsThatCollideOnSomeDisksAreRefused(t *testing.T) {
	for _, pair := range [][2]string{{"README", "readme"}, {"Docs/a", "docs/b"}, {"caf\u00e9", "cafe\u0301"}} {
		wantRefusal(t, oneSkill.with(files{"p/" + pair[0]: "", "p/" + pair[1]: ""}).inMemory(), "on a disk that ignores case")
	}
}

func TestAMissingFolderIsRefused(t *testing.T) {
	for _, dir := range []string{"gone", "../p", "/p", "p/skills/a/SKILL.md"} {
		if p := manifest.Load(oneSkill.inMemory(), manifest.Options{Dir: dir}); !strings.Contains(p.Refusal, "no such folder") {
			t.Errorf("%s: got refusal %q", dir, p.Refusal)
		}
	}
}

// linkBomb has ten links at each level to the level below.
func linkBomb(levels int, bottom files) files {
	bomb := bottom.under(fmt.Sprint("level", levels)).with(files{"p/start": "-> ../level0"})
	for level := range levels {
		for i := range 10 {
			bomb[fmt.Sprintf("level%d/%d", level, i)] = fmt.Sprint("-> ../level", level+1)
		}
	}
	return bomb
}

func TestPackageLimitsRefuseByName(t *testing.T) {
	for says, repo := range map[string]func() fs.FS{
		"50,000 files":   func() fs.FS { return linkBomb(12, files{"a": "", "b": ""}).onDisk(t) },
		"50,000 folders": func() fs.FS { return linkBomb(12, files{".git": ""}).onDisk(t) },
		"64 levels":      func() fs.FS { return files{"p/" + strings.Repeat("d/", 64) + "f": ""}.onDisk(t) },
		"1024 bytes": func() fs.FS {
			return files{"p/" + strings.Repeat(strings.Repeat("d", 200)+"/", 6) + "f": ""}.inMemory()
		},
		"1 GiB": func() fs.FS {
			dir := files{"p/half": "", "p/other-half": "-> half"}.write(t)
			must(t, os.Truncate(filepath.Join(dir, "p/half"), manifest.MaxPackageBytes/2+1))
			return os.DirFS(dir)
		},
	} {
		fsys := repo()
		p := manifest.Load(fsys, manifest.Options{Dir: "p"})
		if !strings.Contains(p.Refusal, says) || outcomeOf(p).Diagnostics != "limit" {
			t.Errorf("%s: got %q, %v", says, p.Refusal, p.Diagnostics)
		}
		if _, err := manifest.Files(fsys, "p"); !errors.Is(err, manifest.ErrLimit) {
			t.Errorf("%s: Files gave %v", says, err)
		}
	}
}

func TestTheDeepestPathIsAccepted(t *testing.T) {
	_, err := manifest.Files(files{strings.Repeat("d/", manifest.MaxDepth-1) + "f": ""}.inMemory(), ".")
	must(t, err)
}

func TestFileLimitsCostOnlyTheirPart(t *testing.T) {
	for name, want := range map[string]outcome{
		"plugin.json":          {Refused: true, Diagnostics: "limit plugin.json"},
		"mcp.json":             loads("good", "", "limit mcp.json"),
		"skills/good/SKILL.md": loads("", "good", "limit skills/good/SKILL.md"),
	} {
		dir := sound.write(t)
		must(t, os.Truncate(filepath.Join(dir, name), manifest.MaxFileBytes+1))
		p := manifest.Load(os.DirFS(dir), manifest.Options{})
		equal(t, name, outcomeOf(p), want)
		equal(t, "names the limit", strings.Contains(p.Diagnostics[0].Message, "8 MiB"), true)
	}
}

func TestHostileFrontMatterCostsOnlyItsSkill(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for frontMatter, says := range map[string]string{
		bomb:                             "aliases expand past the limit",
		"a: &a [*a]\n":                   "aliases expand past the limit",
		strings.Repeat("k: v\n", 30_000): "128 KiB",
	} {
		loadCase{
			files: files{"skills/a/SKILL.md": skill("a"), "skills/b/SKILL.md": "---\n" + frontMatter + "description: d\n---\n"},
			want:  outcome{Format: "plain", Skills: "a", Diagnostics: "limit skills/b/SKILL.md:2"}, says: says,
		}.check(t, false)
	}
}

func TestDiagnosticsAreBounded(t *testing.T) {
	var fields []string
	for i := range 1500 {
		fields = append(fields, fmt.Sprintf(`"k%d": 0`, i))
	}
	p := manifest.Load(sound.with(files{"plugin.json": portable(fields...)}).inMemory(), manifest.Options{})
	equal(t, "count", len(p.Diagnostics), 1001)
	equal(t, "last", p.Diagnostics[1000].Message, "500 more diagnostics are past the limit of 1000")
}

func TestAnLFSPointerIsReported(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 7\n"
	loadCase{
		files: files{"SKILL.md": skill("a"), "model.bin": pointer, "same-size": strings.Repeat("x", len(pointer))},
		want:  outcome{Format: "plain", Skills: "a", Diagnostics: "lfs-pointer model.bin"},
	}.check(t, false)
}

type withSubmodules struct {
	fstest.MapFS
	paths []string
}

func (w withSubmodules) Submodules() []string { return w.paths }

func TestOnlySubmodulesThatHoldAPartAreWanted(t *testing.T) {
	repo := withSubmodules{
		MapFS: files{
			"p/" + claudePath: `{"agents": "./vendor/team/agents", "mcpServers": {"a": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server/main.js"]}}}`,
			"p/skills/linked": "-> ../../shared/linked", "p/skills/mounted/SKILL.md": skill("mounted"),
		}.inMemory(),
		paths: []string{"p/vendor/team", "p/server", "p/skills/whole", "shared", "p/test/fixtures", "elsewhere"},
	}
	for _, submodule := range repo.paths {
		repo.MapFS[submodule] = &fstest.MapFile{Mode: fs.ModeDir}
	}
	repo.paths = append(repo.paths, "p/skills/mounted")
	p := manifest.Load(repo, manifest.Options{Dir: "p"})
	equal(t, "wanted", p.Submodules, []string{"p/server", "p/skills/whole", "p/vendor/team", "shared"})
	equal(t, "names the one left out", strings.Contains(outcomeOf(p).Diagnostics, "submodule test/fixtures"), true)
}
