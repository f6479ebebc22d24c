package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// census counts what a marketplace's entries offer.
type census struct {
	entries, resolved                 int
	installable, someAgent, notUsable int
	skills, servers                   int
}

// TestCorpusLosesNothing pre-checks every entry that the corpus can resolve, and compares
// the report with the files of git archive. The counts are the table of docs/formats.md.
func TestCorpusLosesNothing(t *testing.T) {
	c := openCorpus(t)
	c.server.Setenv(t)
	t.Setenv("HOME", t.TempDir())
	repos, err := fs.Glob(os.DirFS(c.server.Root), "*/*.git")
	if err != nil || len(repos) == 0 {
		t.Fatalf("no repositories in the corpus: %v", err)
	}
	manual, err := os.ReadFile(filepath.Join(harness.RepoRoot(), "docs/formats.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, repo := range repos {
		repo = strings.TrimSuffix(repo, ".git")
		if repo == "figma/mcp-server-guide" {
			continue // it has no catalog, and is reached through Claude's
		}
		n := c.count(repo)
		row := fmt.Sprintf("| %s | %d | %d | %d | %d | %d | %d | %d |", repo, n.entries, n.resolved, n.installable, n.someAgent, n.notUsable, n.skills, n.servers)
		t.Log(row)
		if !strings.Contains(string(manual), row) {
			t.Error("docs/formats.md has other counts")
		}
		if repo == codexMarketplace && n.someAgent != 108 {
			t.Errorf("%s has 108 plugins that only Codex can use; got %d", repo, n.someAgent)
		}
	}
}

func (c *corpus) count(repo string) census {
	t := c.t
	m, err := plugins.Open(plugins.Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	market, err := m.Catalog.Add(t.Context(), repo, catalog.Options{})
	if err != nil {
		t.Fatal(err)
	}
	own := c.archive(repo, cmp.Or(marketplace.DefaultRef(fetch.Source{URL: "https://github.com/" + repo}), "HEAD"))
	read, err := marketplace.Read(os.DirFS(own), "")
	if err != nil {
		t.Fatal(err)
	}
	browsed, err := m.Catalog.Entries()
	if err != nil {
		t.Fatal(err)
	}
	n := census{entries: len(read.Entries)}
	for _, entry := range read.Entries {
		if entry.Unavailable != "" {
			t.Errorf("%s: %s is unavailable: %s", repo, entry.Name, entry.Unavailable)
		}
		dir := c.folder(own, entry.Location)
		if dir == "" {
			continue
		}
		r, err := m.Reports.Info(t.Context(), entry.Name+"@"+market.Name, report.Options{})
		if err != nil {
			t.Errorf("%s: %s: %v", repo, entry.Name, err)
			continue
		}
		checkNothingIsLost(t, r, dir)
		n.add(r)
		listed := browsed[slices.IndexFunc(browsed, func(e catalog.Entry) bool { return e.Name == entry.Name })]
		if entry.Location.URL == "" && (listed.Reason == "") != r.Installable {
			t.Errorf("%s: Browse says %q of %s, and the pre-check %q", repo, listed.Reason, entry.Name, r.Reason)
		}
	}
	return n
}

func (n *census) add(r plugins.Report) {
	n.resolved++
	n.skills += len(r.Skills)
	n.servers += len(r.MCPServers)
	switch {
	case r.Installable: // with no agent connected
		n.installable++
	case slices.ContainsFunc(r.OtherParts, func(p report.Part) bool { return len(p.Agents) > 0 }):
		n.someAgent++
	default:
		n.notUsable++
	}
}

// folder returns the archived files of a location, or "" if it leads outside the corpus.
func (c *corpus) folder(own string, at marketplace.Location) string {
	root := own
	if at.URL != "" {
		repo, onGitHub := strings.CutPrefix(strings.TrimSuffix(at.URL, ".git"), "https://github.com/")
		if _, err := os.Stat(filepath.Join(c.server.Root, repo+".git")); err != nil || !onGitHub {
			return ""
		}
		root = c.archive(repo, cmp.Or(at.Commit, at.Ref, "HEAD"))
	}
	if _, err := os.Stat(filepath.Join(root, at.Path)); err != nil || root == "" {
		return ""
	}
	return filepath.Join(root, at.Path)
}

// checkNothingIsLost asks more than declared places: every SKILL.md in the package
// counts, and every server of every manifest, read or not.
func checkNothingIsLost(t *testing.T, r plugins.Report, dir string) {
	t.Helper()
	said := func(match func(manifest.Diagnostic) bool) bool { return slices.ContainsFunc(r.Diagnostics, match) }
	walkThroughLinks(t, dir, ".", false, func(name string, _ fs.FileInfo, _ bool) {
		if path.Base(name) != "SKILL.md" || slices.ContainsFunc(r.Skills, func(s report.Skill) bool { return s.Path == path.Dir(name) }) {
			return
		}
		if !said(func(d manifest.Diagnostic) bool { return d.Path == name }) {
			t.Errorf("%s: %s is neither loaded nor named", r.Name, name)
		}
		parent := path.Dir(path.Dir(name))
		if text, _ := os.ReadFile(filepath.Join(dir, name)); r.Format != "agent-plugins" && r.Format != "plain" && parent == "skills" && strings.Contains(string(text), "\ndescription:") {
			t.Errorf("%s: %s has a description, and is not loaded", r.Name, name)
		}
	})
	for _, name := range serversIn(dir) {
		if !slices.ContainsFunc(r.MCPServers, func(s report.Server) bool { return s.Name == name }) &&
			!said(func(d manifest.Diagnostic) bool { return strings.Contains(d.Message, "server "+strconv.Quote(name)) }) {
			t.Errorf("%s: the server %s is neither loaded nor named", r.Name, name)
		}
	}
	for _, d := range r.Diagnostics {
		skipped := d.Code == manifest.CodeInvalidServer || d.Code == manifest.CodeInvalidMCP ||
			d.Code == manifest.CodeInvalidSkill && !strings.Contains(d.Message, "description")
		if skipped && r.Format != "agent-plugins" {
			t.Errorf("%s: %s", r.Name, d)
		}
	}
}

// serversIn finds a plugin's servers without the loader's help.
func serversIn(dir string) []string {
	readObject := func(name string) (object map[string]json.RawMessage) {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		_ = json.Unmarshal(data, &object) // most of these files are absent
		return object
	}
	configs := []map[string]json.RawMessage{readObject(".mcp.json"), readObject("mcp.json")}
	for _, name := range manifest.Paths(".") {
		var file string
		if declared, ok := readObject(name)["mcpServers"]; json.Unmarshal(declared, &file) == nil {
			configs = append(configs, readObject(file))
		} else if ok {
			configs = append(configs, map[string]json.RawMessage{"mcpServers": declared})
		}
	}
	var names []string
	for _, config := range configs {
		if wrapped, ok := config["mcpServers"]; ok {
			config = nil
			_ = json.Unmarshal(wrapped, &config) // a list of paths has no names of its own
		}
		for name := range config {
			names = append(names, name)
		}
	}
	return names
}
