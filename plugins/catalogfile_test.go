package plugins_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/report"
)

func TestACatalogThatIsOneFile(t *testing.T) {
	w := newWorld(t)
	w.lone("acme/jot", "first")
	local := w.folder("local", map[string]string{"skills/jot/SKILL.md": skillText("jot", "")})
	const jot = `{"name": "jot", "source": {"source": "github", "repo": "acme/jot"}}`
	site := w.folder("site", map[string]string{"list.json": "\ufeff" + catalogText(
		jot, notesEntry, fmt.Sprintf(`{"name": "local", "source": %q}`, local), `{"name": "packed", "source": {"source": "npm", "package": "x"}}`,
	)})
	host := httptest.NewServer(http.FileServer(http.Dir(site)))
	defer host.Close()
	market, err := w.Catalog.Add(t.Context(), host.URL+"/list.json", catalog.Options{})
	w.must(err)
	w.says(market.Count(), "4 plugins, 3 of them broken")
	w.install("jot")
	w.refuses(w.tryInstall("notes"), fault.Invalid, "./plugins/notes", "list.json:1")
	w.refuses(w.tryInstall("local"), fault.Invalid, "folder", "list.json:1")
	w.refuses(w.tryInstall("packed"), fault.Invalid, "npm")

	w.must(os.WriteFile(filepath.Join(site, "list.json"), []byte(catalogText(jot)), 0o600))
	refreshed, err := w.Catalog.Refresh(t.Context())
	if err != nil || refreshed[0].Entries != 1 || refreshed[0].Broken != 0 {
		t.Fatalf("%+v, %v", refreshed, err)
	}
	lock, err := w.Install.Lock()
	w.must(err)
	other := w.elsewhere()
	other.must(other.carryOut(other.Install.PlanRestore(t.Context(), "lock", bytes.NewReader(lock))))

	w.must(os.WriteFile(filepath.Join(site, "list.json"), []byte("<html>"), 0o600))
	_, err = other.Catalog.Refresh(t.Context())
	other.explains(err, "list.json")
	if entries, _ := other.Catalog.Entries(); len(entries) != 1 || !entries[0].Installed {
		t.Errorf("got %+v", entries)
	}
}

func TestASourceThatIsNotTakenIsRefusedByName(t *testing.T) {
	w := newWorld(t)
	kinds := map[string]string{
		"npm:@acme/x": "npm package", "@acme/x": "npm package", "pypi:x": "Python package", "./x.mcpb": "MCPB bundle",
		"./x.zip": "archive", "https://127.0.0.1:1/x.tar.gz?v=1": "archive", "https://github.com/acme/x/releases/download/v1/x.mcpb": "MCPB bundle",
	}
	var entries []string
	for source, kind := range kinds {
		err := w.tryInstall(source)
		w.refuses(err, fault.Unsupported, kind)
		if !errors.Is(err, fault.Unsupported) {
			t.Errorf("%s: %v", source, err)
		}
		entries = append(entries, fmt.Sprintf(`{"name": %q, "source": %[1]q}`, source))
	}
	kinds["gem"] = "Gemini CLI"
	repo := w.market(fetchtest.Files{
		catalogFile: catalogText(append(entries, `{"name": "gem", "source": "./gem"}`)...), "x.mcpb": "PK",
		"gem/gemini-extension.json": `{"name": "gem"}`, "gem/agents/a.md": "---\nname: a\n---\n",
	})
	listed, err := w.Catalog.Entries()
	w.must(err)
	for _, e := range listed {
		w.says(e.Reason, kinds[e.Name])
	}
	w.refuses(w.tryInstall(repo.Name+"#:gem"), fault.Invalid, "Gemini CLI")
	w.install(w.lone("acme/tools.zip", "only named so").Name, w.folder("dir.zip", map[string]string{"SKILL.md": skillText("dir", "")}))
}

func TestTheFolderThatIsTakenSuitsTheAgentsHere(t *testing.T) {
	for want, agents := range map[string][][]string{
		"codex": {{}, {"codex"}}, "copilot": {{"copilot"}}, "claude": {{"claude"}, {"claude", "codex"}, {"codex", "copilot"}},
	} {
		for _, here := range agents {
			t.Run(fmt.Sprint(here), func(t *testing.T) {
				w := newWorld(t)
				files := fetchtest.Files{}
				for agent, dir := range map[string]string{"codex": ".agents/plugins", "claude": ".claude-plugin", "copilot": ".github/plugin"} {
					files[dir+"/marketplace.json"] = catalogText(fmt.Sprintf(`{"name": "docs", "source": "./%s"}`, agent))
					files[agent+"/skills/"+agent+"/SKILL.md"] = skillText(agent, "first")
				}
				repo := w.market(files)
				bin := t.TempDir()
				git, err := exec.LookPath("git")
				w.must(err)
				w.must(os.Symlink(git, filepath.Join(bin, "git")))
				for _, agent := range here {
					w.must(os.WriteFile(filepath.Join(bin, agent), []byte("#!/bin/sh\n"), 0o700))
				}
				path := os.Getenv("PATH")
				t.Setenv("PATH", bin)
				info, err := w.Reports.Info(t.Context(), "docs", report.Options{})
				w.must(err)
				w.says(info.Skills[0].Name, want)
				w.install("docs")

				t.Setenv("PATH", path)
				repo.Change(fetchtest.Files{want + "/skills/" + want + "/SKILL.md": skillText(want, "second")})
				w.update()
				w.install("docs")
				w.hasSkills("docs", want)
			})
		}
	}
}
