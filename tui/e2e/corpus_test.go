package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// The corpus is a folder of bare repositories, as OWNER/NAME.git, that record real marketplaces.
// Its plugins name strangers' programs and hosts, so these tests never start or enable one.
type corpus struct {
	t        *testing.T
	server   *fetchtest.Server
	archives map[string]string // folders, by repository and revision
}

const (
	claudeMarketplace  = "anthropics/claude-plugins-official"
	codexMarketplace   = "openai/plugins"
	copilotMarketplace = "github/awesome-copilot"
)

func openCorpus(t *testing.T) *corpus {
	t.Helper()
	server := fetchtest.New(t, fetchtest.Options{Root: harness.OptIn(t, "PLUGRACK_TEST_CORPUS")})
	return &corpus{t: t, server: server, archives: map[string]string{}}
}

// user returns a new user who has added the marketplaces.
func (c *corpus) user(t *testing.T, marketplaces ...string) *harness.User {
	t.Helper()
	u := harness.NewUser(t)
	u.Setenv(c.server.Env()...)
	for _, repo := range marketplaces {
		u.OK("marketplace", "add", repo)
	}
	return u
}

// archive returns a folder with what git archive gives for a revision, or "" if the corpus lacks it.
func (c *corpus) archive(repo, revision string) string {
	c.t.Helper()
	gitDir := filepath.Join(c.server.Root, repo+".git")
	commit, err := exec.Command("git", "--git-dir", gitDir, "rev-parse", "--verify", revision+"^{commit}").Output()
	if err != nil {
		return ""
	}
	key := string(bytes.TrimSpace(commit))
	if c.archives[key] == "" {
		c.archives[key] = c.t.TempDir()
		unpack := exec.Command("sh", "-c", `git --git-dir "$1" archive "$2" | tar -x -C "$3"`, "sh", gitDir, key, c.archives[key])
		if out, err := unpack.CombinedOutput(); err != nil || len(out) > 0 {
			c.t.Fatalf("archive %s: %v\n%s", repo, err, out)
		}
	}
	return c.archives[key]
}

type archivedFile struct {
	Content          []byte
	Executable, Link bool
}

// walkThroughLinks calls visit for each file under dir, and says if the way to it was a link.
func walkThroughLinks(t *testing.T, dir, name string, viaLink bool, visit func(name string, info fs.FileInfo, viaLink bool)) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		child := filepath.Join(name, entry.Name())
		link := viaLink || entry.Type() == fs.ModeSymlink
		switch info, err := os.Stat(filepath.Join(dir, child)); {
		case err != nil:
			t.Fatal(err)
		case info.IsDir():
			walkThroughLinks(t, dir, child, link, visit)
		default:
			visit(child, info, link)
		}
	}
}

// sameAsArchive checks that an installed plugin has the files and modes of a folder of its commit, and no link.
func (c *corpus) sameAsArchive(t *testing.T, installed reportJSON, repo, dir string) {
	t.Helper()
	read := func(root string, linksAsCopies bool) map[string]archivedFile {
		files := map[string]archivedFile{}
		walkThroughLinks(t, root, ".", false, func(name string, info fs.FileInfo, viaLink bool) {
			content, err := os.ReadFile(filepath.Join(root, name))
			if err != nil {
				t.Fatal(err)
			}
			files[name] = archivedFile{content, info.Mode()&0o100 != 0, viaLink && !linksAsCopies}
		})
		return files
	}
	want := read(filepath.Join(c.archive(repo, installed.Commit), dir), true)
	got := read(installed.Path, false)
	if diff := cmp.Diff(want, got, cmp.Comparer(bytes.Equal)); diff != "" || len(want) == 0 {
		t.Errorf("%s differs from its archive of %d files (-want +got):\n%.2000s", installed.Name, len(want), diff)
	}
	if !installed.Installed || installed.Enabled {
		t.Errorf("%s is not installed and off", installed.Name)
	}
}

func TestCorpusMarketplacesAddWithoutAClone(t *testing.T) {
	t.Parallel()
	c := openCorpus(t)
	for repo, want := range map[string]int{claudeMarketplace: 286, codexMarketplace: 180, copilotMarketplace: 130} {
		c.server.Reset()
		u := c.user(t, repo)
		added := c.server.Bytes()
		entries := harness.RunJSON[[]catalog.Entry](u, "search")
		if len(entries) != want || slices.ContainsFunc(entries, func(e catalog.Entry) bool { return e.Description == "" }) {
			t.Errorf("%s: got %d entries; want %d, each with a description", repo, len(entries), want)
		}

		c.server.Reset()
		clone := exec.Command("git", "clone", "--quiet", "--bare", "--depth=1", "https://github.com/"+repo, t.TempDir())
		if repo == copilotMarketplace {
			clone.Args = append(clone.Args, "--branch=marketplace")
		}
		clone.Env = u.Env
		if out, err := clone.CombinedOutput(); err != nil {
			t.Fatalf("clone %s: %v\n%s", repo, err, out)
		}
		t.Logf("%s: adding moved %d bytes, a depth-1 clone %d", repo, added, c.server.Bytes())
		if added*10 >= c.server.Bytes() {
			t.Errorf("%s: adding moved a tenth of a clone's bytes, or more", repo)
		}
	}
}

var corpusInstalls = []struct{ name, marketplace, repo, dir string }{
	{"superpowers", "claude-plugins-official", "obra/superpowers", "."},
	{"aws-core", "claude-plugins-official", "aws/agent-toolkit-for-aws", "plugins/aws-core"},
	{"redis-development", "claude-plugins-official", "redis/agent-skills", "plugins/redis-development"},
	{"linear", "openai-curated", codexMarketplace, "plugins/linear"},
}

func TestCorpusPluginsInstallAsPublished(t *testing.T) {
	t.Parallel()
	c := openCorpus(t)
	u := c.user(t, claudeMarketplace, codexMarketplace)
	for _, plugin := range corpusInstalls {
		target := plugin.name + "@" + plugin.marketplace
		before := harness.RunJSON[reportJSON](u, "info", target)
		if !before.Installable || len(before.Skills) == 0 {
			t.Fatalf("the pre-check of %s: %+v", target, before)
		}
		u.OK("install", target, "--disabled", "--yes")
		after := harness.RunJSON[reportJSON](u, "info", plugin.name)
		c.sameAsArchive(t, after, plugin.repo, plugin.dir)
		if partsOf(before) != partsOf(after) {
			t.Errorf("%s was pre-checked as\n%s\nand installed as\n%s", target, partsOf(before), partsOf(after))
		}
	}
}

func TestCorpusPluginsInstallByKeyboard(t *testing.T) {
	t.Parallel()
	c := openCorpus(t)
	for _, plugin := range corpusInstalls {
		t.Run(plugin.name, func(t *testing.T) {
			from := claudeMarketplace
			if plugin.repo == codexMarketplace {
				from = codexMarketplace
			}
			u := c.user(t, from)
			term := u.Terminal()
			term.See("Browse")
			term.Press("2")
			term.See("DESCRIPTION")
			term.Press("/")
			term.See("clear")
			term.Press(plugin.name)
			term.See("/ " + plugin.name)
			term.Press("\r")
			term.See("❯   "+plugin.name+" ", "i install")
			term.Press("i")
			term.See("but leave it off")
			term.Press("o")
			harness.WaitFor(t, "the install", func() bool { return len(harness.RunJSON[[]reportJSON](u, "list")) == 1 })
			installed := harness.RunJSON[[]reportJSON](u, "list")[0]
			if installed.Name != plugin.name {
				t.Fatalf("got %s:\n%s", installed.Name, term.Screen())
			}
			c.sameAsArchive(t, installed, plugin.repo, plugin.dir)
		})
	}
}

// partsOf is a report's format and parts, on one line.
func partsOf(r reportJSON) string {
	words := []string{r.Format}
	for _, skill := range r.Skills {
		words = append(words, "skill:"+skill.Name)
	}
	for _, server := range r.MCPServers {
		words = append(words, "server:"+server.Name)
	}
	for _, part := range r.OtherParts {
		words = append(words, part.Kind+":"+part.Path)
	}
	return strings.Join(words, " ")
}

func TestCorpusLayouts(t *testing.T) {
	t.Parallel()
	c := openCorpus(t)
	u := c.user(t, claudeMarketplace, copilotMarketplace, "anthropics/skills", "anthropics/knowledge-work-plugins", "github/copilot-plugins",
		"dotnet/skills", "expo/skills", "upstash/context7", "obra/superpowers", "obra/superpowers-marketplace")
	for _, layout := range []struct {
		shows, target string
		skills        int
		has           string
	}{
		{"a plugin that is whole only on a branch", "context-engineering@awesome-copilot", 3, "agent-plugins skill:context-map"},
		{"a folder cut by its entries", "document-skills", 4, "plain skill:docx skill:pdf skill:pptx skill:xlsx"},
		{"a folder cut by its entries", "example-skills", 12, "skill:mcp-builder"},
		{"a folder cut by its entries", "claude-api", 1, "plain skill:claude-api"},
		{"an entry with no manifest", "clangd-lsp", 0, "plain lsp:"},
		{"a catalog that is a link", "spark@copilot-plugins", 1, "skill:spark-app-template"},
		{"a skill that is a link", "redis-development@claude-plugins-official", 1, "claude skill:redis-development"},
		{"skills found only through a list", "mattpocock-skills", 22, "skill:triage"},
		{"a skill at the root", "blader/humanizer", 1, "claude skill:humanizer"},
		{"a root manifest with no $schema", "dotnet-diag@dotnet-agent-skills", 6, "copilot skill:"},
		{"manifests side by side", "aws-core", 21, "server:aws-mcp hooks:com.anthropic.claude-code/hooks/hooks.json"},
		{"an unrelated submodule", "expo@expo-plugins", 24, "server:expo"},
		{"a name that only a later catalog has", "upgrading-expo", 24, "server:expo"},
		{"a url of ./", "superpowers@superpowers-dev", 14, "claude skill:brainstorming"},
		{"an external entry", "superpowers@superpowers-marketplace", 14, "hooks:hooks/hooks.json"},
		{"a plugin with no catalog", "figma/mcp-server-guide", 12, "server:figma"},
	} {
		r := harness.RunJSON[reportJSON](u, "info", layout.target)
		if len(r.Skills) != layout.skills || !strings.Contains(partsOf(r), layout.has) || r.Installable != (layout.skills > 0) {
			t.Errorf("%s, %s: got %d skills, want %d and %q in: %s %s", layout.shows, layout.target, len(r.Skills), layout.skills, layout.has, partsOf(r), r.Reason)
		}
	}

	t.Run("a renamed entry", func(t *testing.T) {
		harness.Contains(t, u.Run("info", "adlc@claude-plugins-official").String(), "agentforce-adlc")
	})
	t.Run("the authoring branch", func(t *testing.T) {
		r := harness.RunJSON[reportJSON](u, "info", copilotMarketplace+"#main:plugins/context-engineering")
		if r.Installable || len(r.Skills) > 0 || r.Reason == "" {
			t.Errorf("got %+v", r)
		}
	})
	t.Run("catalogs that disagree", func(t *testing.T) {
		const target = "context7@context7-marketplace"
		first := harness.RunJSON[plugins.Report](u, "info", target)
		picked := harness.RunJSON[reportJSON](u, "info", target, "--catalog", "claude")
		if first.Format != "codex" || len(first.Alternatives) != 2 || picked.Format != "claude" {
			t.Errorf("got %s with %v, and %s when picked", first.Format, first.Alternatives, picked.Format)
		}
	})
	t.Run("a placeholder URL", func(t *testing.T) {
		servers := harness.RunJSON[plugins.Report](u, "info", "sales@knowledge-work-plugins").MCPServers
		i := slices.IndexFunc(servers, func(s report.Server) bool { return s.Target == "" })
		if i < 0 || len(servers[i].Variables) != 1 || !servers[i].Variables[0].Required {
			t.Errorf("no server asks for its URL: %+v", servers)
		}
	})
	t.Run("no catalog", func(*testing.T) { u.Fails(1, "no catalog", "marketplace", "add", "figma/mcp-server-guide") })
}
