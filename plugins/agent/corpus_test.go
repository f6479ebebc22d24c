package agent

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pb33f/go-yaml"

	catalogs "github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// installCatalog installs each plugin that lies in a bare repository's own tree.
func (r *rig) installCatalog(bare string) {
	repo := r.TempDir()
	if out, err := exec.Command("sh", "-c", `git --git-dir "$1" archive HEAD | tar -xC "$2"`, "sh", bare, repo).CombinedOutput(); err != nil {
		r.Fatalf("%v: %s", err, out)
	}
	catalog, err := catalogs.Read(os.DirFS(repo), "")
	r.must(err)
	for _, entry := range catalog.Entries {
		contents := manifest.Load(os.DirFS(repo), manifest.Options{Dir: entry.Location.Path, Name: entry.Name, Entry: entry.Manifest})
		if entry.Location.URL != "" || entry.Unavailable != "" || contents.Refusal != "" {
			continue
		}
		dir := r.TempDir()
		for _, file := range contents.Files {
			r.must(os.MkdirAll(filepath.Join(dir, path.Dir(file.Path)), 0o755))
			r.must(os.Link(filepath.Join(repo, file.Source), filepath.Join(dir, file.Path)))
		}
		r.plugins = append(r.plugins, Plugin{Name: entry.Name, Package: contents, Version: dir, Entry: entry.Manifest, Files: os.DirFS(dir)})
	}
}

func TestRealPluginsSkillsReachTheirViews(t *testing.T) {
	corpus := os.Getenv("PLUGRACK_TEST_CORPUS")
	if corpus == "" {
		t.Skip("set PLUGRACK_TEST_CORPUS to run this test")
	}
	for _, repo := range []string{
		"anthropics/skills", "blader/humanizer", "mattpocock/skills", "obra/superpowers",
	} {
		t.Run(repo, func(t *testing.T) {
			r := newRig(t)
			r.installCatalog(filepath.Join(corpus, repo+".git"))
			r.connect(marketplaceAgents...)
			skills := 0
			for _, agent := range marketplaceAgents {
				status := r.status(agent)
				for _, p := range r.plugins {
					for _, skill := range p.Package.For(agent.Format()).Skills {
						r.checkSkill(os.DirFS(r.view(agent, status.Delivery(p.Name).Name)), skill)
						skills++
					}
				}
			}
			if skills == 0 {
				t.Error("no skill was checked")
			}
		})
	}
}

func (r *rig) checkSkill(view fs.FS, skill manifest.Skill) {
	if skill.Path == "." {
		skill.Path = "skills/" + skill.Name
	}
	text, err := fs.ReadFile(view, path.Join(skill.Path, manifest.SkillFile))
	r.must(err)
	var front struct{ Description string }
	r.must(yaml.Unmarshal([]byte(strings.SplitN(string(text), "\n---", 2)[0]), &front))
	if front.Description == "" {
		r.Errorf("%s came out as %.300s", skill.Path, text)
	}
}
