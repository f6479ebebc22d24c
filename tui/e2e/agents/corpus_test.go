package agents

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

var sampleSize = flag.Int("sample", 3, "how many plugins to take from each marketplace of the corpus")

// corpusMarkets are the repositories of the corpus that hold their own plugins, with the branch that does.
var corpusMarkets = []string{
	"anthropics/claude-plugins-official", "anthropics/knowledge-work-plugins", "anthropics/skills",
	"aws/agent-toolkit-for-aws", "blader/humanizer", "dotnet/skills", "expo/skills",
	"github/awesome-copilot#marketplace", "github/copilot-plugins", "mattpocock/skills",
	"obra/superpowers", "openai/plugins", "redis/agent-skills", "upstash/context7",
}

// The corpus names strangers' programs and hosts. These files and keys would start or reach them.
var (
	runningFiles = []string{"hooks.json", ".mcp.json", "mcp.json", ".lsp.json", "lsp.json", ".app.json", "monitors.json", "package-lock.json"}
	runningKeys  = []string{"hooks", "mcpServers", "lspServers", "apps", "monitors", "channels", "experimental", "extensions"}
)

// listedFile matches the files that decide what an agent lists, and those that links lead to.
// The rest would only slow the vendors' clones.
var listedFile = regexp.MustCompile(`((SKILL|README|CLAUDE|AGENTS)\.md|plugin\.json|marketplace\.json)$|^[^/]+$|(^|/)(agents|commands|workflows)/`)

type object = map[string]json.RawMessage

// disarm copies a repository of the corpus to server without its hooks and servers. It calls the
// catalogs name, since the vendors reserve theirs, and returns the plugins that lie in the repository.
func disarm(t *testing.T, server *fetchtest.Server, source, name string) (repo *fetchtest.Repo, plugins []string) {
	source, branch, _ := strings.Cut(source, "#")
	original := filepath.Join(harness.OptIn(t, "PLUGRACK_TEST_CORPUS"), source+".git")
	repo = server.Repo(t, "copy/"+name)
	harness.WriteFiles(t, repo.Dir, files{"objects/info/alternates": original + "/objects\n"})
	repo.Git("fetch", "--quiet", "--no-tags", original, cmp.Or(branch, "HEAD")+":refs/heads/main")

	changes := fetchtest.Files{}
	for line := range strings.SplitSeq(repo.Git("ls-tree", "-rz", "main"), "\x00") {
		mode, file, _ := strings.Cut(line, "\t")
		isFiller := strings.HasPrefix(mode, "100") && !listedFile.MatchString(file)
		if isFiller || slices.Contains(runningFiles, path.Base(file)) {
			changes[file] = fetchtest.Deleted
		}
	}
	keys := `"(plugins|` + strings.Join(runningKeys, "|") + `)"`
	for found := range strings.Lines(repo.Git("grep", "-lE", keys, "main", "--", "*plugin.json", "*marketplace.json")) {
		file := strings.TrimSpace(strings.TrimPrefix(found, "main:"))
		var document object
		if err := json.Unmarshal([]byte(repo.Git("show", "main:"+file)), &document); err != nil {
			t.Fatal(file, err)
		}
		dropRunningKeys(document)
		if path.Base(file) == "marketplace.json" {
			entries := localEntries(document)
			for _, entry := range entries {
				dropRunningKeys(entry)
				plugins = append(plugins, strings.Trim(string(entry["name"]), `"`))
			}
			document["name"] = json.RawMessage(toJSON(name))
			document["plugins"] = json.RawMessage(toJSON(entries))
		}
		changes[file] = toJSON(document)
	}
	// Without its history, each clone is small.
	tree := repo.Change(changes) + "^{tree}"
	repo.Git("update-ref", "refs/heads/main", repo.Git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit-tree", "-m", "Copy", tree))
	slices.Sort(plugins)
	return repo, slices.Compact(plugins)
}

func dropRunningKeys(document object) {
	maps.DeleteFunc(document, func(key string, _ json.RawMessage) bool { return slices.Contains(runningKeys, key) })
}

// localEntries leaves out the entries that lead to another repository, which would arrive with its hooks.
func localEntries(catalog object) []object {
	var entries []object
	_ = json.Unmarshal(catalog["plugins"], &entries)
	return slices.DeleteFunc(entries, func(entry object) bool {
		var source struct{ Source string }
		return json.Unmarshal(entry["source"], &source) == nil && source.Source != "local"
	})
}

// spread returns up to n of items, evenly spaced.
func spread(items []string, n int) []string {
	n = min(n, len(items))
	picked := make([]string, n)
	for i := range picked {
		picked[i] = items[i*len(items)/n]
	}
	return picked
}

func TestNothingNativeIsMissingFromTheCorpus(t *testing.T) {
	harness.OptIn(t, "PLUGRACK_TEST_NODE_MODULES")
	t.Parallel()
	server := fetchtest.New(t, fetchtest.Options{})
	var markets []*market
	var groups [][]string      // of up to three plugins of one marketplace
	taken := map[string]bool{} // plugrack has one plugin of each name
	for i, source := range corpusMarkets {
		name := fmt.Sprint("corpus-", i)
		repo, plugins := disarm(t, server, source, name)
		markets = append(markets, &market{server: server, repo: repo})
		var ids []string
		for _, plugin := range spread(slices.DeleteFunc(plugins, func(p string) bool { return taken[p] }), *sampleSize) {
			taken[plugin] = true
			ids = append(ids, plugin+"@"+name)
		}
		// The three of anthropics/skills must stay together: by itself, Copilot gives each the skills of all.
		groups = slices.AppendSeq(groups, slices.Chunk(ids, 3))
	}

	// Too many plugins overflow a session, natively too.
	const groupsPerSession = 14
	batches := make([][]string, (len(groups)+groupsPerSession-1)/groupsPerSession)
	for i, group := range groups {
		batches[i%len(batches)] = append(batches[i%len(batches)], group...)
	}
	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			parts := 0
			for _, batch := range batches {
				parts += a.compareListings(t, markets, batch)
			}
			if parts < len(taken) {
				t.Errorf("the native side lists only %d parts of %d plugins", parts, len(taken))
			}
		})
	}
}

// hiddenByItsAuthor is marked disable-model-invocation, which Codex ignores by itself.
const hiddenByItsAuthor = "claude-security:claude-security"

// compareListings installs the plugins natively and through plugrack, and fails if only the first offers some part.
// It returns how many the first offers.
func (a *agent) compareListings(t *testing.T, markets []*market, ids []string) int {
	native := newHome(t)
	native.Setenv(markets[0].server.Env()...)
	managed := newHome(t)
	managed.OK("agent", "connect", a.name)
	// Each vendor refuses some of the others' catalogs and plugins, and some entries hold
	// nothing to install. One that plugrack refuses wrongly shows as missing.
	for _, m := range markets {
		native.try(a, "plugin", "marketplace", "add", m.repo.URL)
		managed.addMarket(m)
	}
	var refusals []string
	for _, id := range ids {
		native.try(a, "plugin", a.install, id)
		if r := managed.Run("install", "--yes", id); r.Code != 0 {
			refusals = append(refusals, r.Stderr)
		}
	}

	want := a.listedParts(native)
	got := a.listedParts(managed)
	t.Logf("%d plugins: %d parts natively, %d through plugrack", len(ids), len(want), len(got))
	missing := slices.DeleteFunc(slices.Clone(want), func(part string) bool {
		return slices.Contains(got, part) || a == codex && part == hiddenByItsAuthor
	})
	if len(missing) > 0 {
		t.Errorf("missing through plugrack: %q\nrefused: %q", missing, refusals)
	}
	return len(want)
}

// listedParts returns the skills, commands and subagents that the agent offers the model in a home.
func (a *agent) listedParts(h *home) []string {
	h.Setenv(a.listAll.env...)
	run := h.start(a, a.listAll.args...)
	defer run.finish()
	parts := a.skills.in(run.request)
	if a == copilot {
		// It puts a plugin's name before a skill's only where two skills share a name.
		for i, name := range parts {
			parts[i] = name[strings.Index(name, ":")+1:]
		}
	}
	for _, name := range a.subagents.in(run.request) {
		parts = append(parts, "subagent "+name)
	}
	return parts
}
