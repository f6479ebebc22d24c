package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	claudeRepo = "anthropics/claude-plugins-official"
	claudeName = "claude-plugins-official"
	openAIRepo = "openai/plugins"
)

// A step is one thing that a user wants, whichever commands a tool needs for it.
type step struct {
	verb   verb
	args   []string // a repository, perhaps with a skill; or plugins of Claude's marketplace
	sparse []string // folders to which a peer limits its clone; plugrack needs no such help
	env    []string // for every tool
}

type verb int

const (
	add verb = iota
	install
	refresh
	list
	connect // plugrack alone has this step
	installSkill
)

type task struct {
	name          string
	goal          float64 // times the fastest peer; 0 if there is none
	before, timed []step
	codexCatalog  bool // Claude Code cannot read it
}

func (t task) oneSkill() bool { return t.timed[0].verb == installSkill }

// repeatable reports whether the timed steps leave the home as they found it.
func (t task) repeatable() bool { return t.timed[0].verb == refresh || t.timed[0].verb == list }

func tasks() []task {
	adding := func(repo string, sparse ...string) []step {
		return []step{{verb: add, args: []string{repo}, sparse: sparse}}
	}
	installing := func(plugins ...string) []step { return []step{{verb: install, args: plugins}} }
	claude := adding(claudeRepo)
	refreshAll := []step{{verb: refresh}}
	// Any setting of git's own sends plugrack's requests through git. This one costs the peers nothing.
	throughGit := []step{{verb: add, args: []string{claudeRepo}, env: []string{"GIT_HTTP_USER_AGENT=git/2"}}}
	var ten []step
	for _, repo := range []string{
		claudeRepo, "anthropics/knowledge-work-plugins", "anthropics/skills", "aws/agent-toolkit-for-aws", "blader/humanizer",
		"dotnet/skills", "expo/skills", "mattpocock/skills", "obra/superpowers-marketplace", "redis/agent-skills",
	} {
		ten = append(ten, adding(repo)...)
	}
	return []task{
		{name: "Add Claude's marketplace", goal: 3, timed: claude},
		{name: "Add Claude's marketplace, through git's transport", goal: 2, timed: throughGit},
		{name: "Add OpenAI's marketplace", goal: 8, timed: adding(openAIRepo), codexCatalog: true},
		{name: "Install a pinned external plugin", goal: 2, before: claude, timed: installing("aws-agents-for-devsecops")},
		{name: "Refresh Claude's marketplace, nothing new", goal: 2, before: claude, timed: refreshAll},
		{name: "Add, then install a plugin of the same repository", goal: 2, timed: append(adding(claudeRepo), installing("skill-creator")...)},
		{name: "Refresh ten marketplaces", goal: 5, before: ten, timed: refreshAll},
		{
			name: "Install five pinned plugins from five repositories", goal: 5, before: claude,
			timed: installing("aws-agents-for-devsecops", "expo", "figma", "redis-development", "superpowers"),
		},
		{
			name: "Install five pinned plugins from two repositories", goal: 5, before: claude,
			timed: installing("aws-agents", "aws-agents-for-devsecops", "aws-core", "aws-data-analytics", "expo"),
		},
		{
			name: "Install one skill of awesome-copilot, for Codex", goal: 25, before: []step{{verb: connect}},
			timed: []step{{verb: installSkill, args: []string{"github/awesome-copilot", "git-commit"}}},
		},
		{name: "List all entries as JSON", goal: 1.5, before: claude, timed: []step{{verb: list}}},
		{name: "Add Claude's, peers with `--sparse`", timed: adding(claudeRepo, ".claude-plugin")},
		{name: "Add OpenAI's, peers with `--sparse` (no descriptions)", timed: adding(openAIRepo, ".agents"), codexCatalog: true},
		{name: "Install a plugin that is a whole repository", before: claude, timed: installing("superpowers")},
		{name: "Install from the marketplace's own repository", before: claude, timed: installing("skill-creator")},
	}
}

// stageRepositories returns a folder that serves repos, with one change that leaves
// the originals alone: Codex reserves the name of OpenAI's catalog, so it gets another.
func stageRepositories(repos, work string) (root string, err error) {
	repos, err = filepath.Abs(repos)
	if err != nil {
		return "", err
	}
	found, _ := filepath.Glob(filepath.Join(repos, "*", "*.git"))
	if len(found) == 0 {
		return "", fmt.Errorf("%s holds no OWNER/NAME.git; fill it with git clone --bare", repos)
	}
	root = filepath.Join(work, "repos")
	for _, original := range found {
		name := strings.TrimPrefix(original, repos+"/")
		staged := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(staged), 0o700); err != nil {
			return "", err
		}
		if name == openAIRepo+".git" {
			err = renameCatalog(original, staged)
		} else {
			err = os.Symlink(original, staged)
		}
		if err != nil {
			return "", err
		}
	}
	return root, nil
}

func renameCatalog(original, staged string) error {
	const script = `set -e
git clone --quiet --mirror "$1" "$2"
export GIT_DIR="$2"
catalog=.agents/plugins/marketplace.json
blob=$(git show HEAD:$catalog | sed 's/"openai-curated"/"openai-renamed"/' | git hash-object -w --stdin)
git read-tree HEAD
git update-index --cacheinfo "100644,$blob,$catalog"
git update-ref HEAD "$(git -c user.name=Acme -c user.email=git@acme.example commit-tree -p HEAD -m Rename "$(git write-tree)")"`
	if out, err := exec.Command("sh", "-c", script, "sh", original, staged).CombinedOutput(); err != nil {
		return fmt.Errorf("copy %s: %w: %s", original, err, out)
	}
	return nil
}
