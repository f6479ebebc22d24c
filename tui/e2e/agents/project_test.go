package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

const lockName = "plugrack.lock"

// kit returns a plugin whose skill and tool tell its version.
func kit(version string) files {
	return files{
		claudeManifest:                         manifest("kit", version+".0.0"),
		"skills/kit-v" + version + "/SKILL.md": "---\ndescription: Uses the kit.\n---\nUse it.\n",
		"agents/critic.md":                     "---\nname: critic\ndescription: Critic of kit " + version + ".\n---\nFind the faults.\n",
		".mcp.json":                            `{"db": {"command": "${CLAUDE_PLUGIN_ROOT}/serve", "args": ["version_` + version + `"]}}`,
		"serve":                                serverScript(legacy, ""),
	}
}

// lockOfKit publishes a version, and returns the files of a repository that names it.
func lockOfKit(t *testing.T, m *market, version string) files {
	m.publish(map[string]files{"kit": kit(version)})
	lead := harness.NewUser(t)
	lead.Setenv(m.server.Env()...)
	lead = lead.Repository("shop", nil)
	lead.OK("marketplace", "add", m.repo.URL)
	lead.OK("install", "kit", "--project", "--yes")
	return files{lockName: lead.Read(lockName)}
}

// trust gives the answer that only a user may: that the agents can read a repository's own files.
func (h *home) trust(roots ...string) {
	config := h.read(".codex/config.toml")
	for _, root := range roots {
		config += fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", root)
	}
	h.write(".codex/config.toml", config)
	h.write(".copilot/config.json", `{"trustedFolders": `+toJSON(roots)+`}`)
}

// wantKit runs a session, which must have the skill and the tool of this version alone, or of none for "".
func (h *home) wantKit(a *agent, version string) {
	h.T.Helper()
	run := h.startAllowing(a, a.toolName("kit", "db", "version_"+version))
	defer run.finish()
	for _, v := range []string{"1", "2", "3"} {
		skill := run.has("kit-v" + v)
		tools := len(run.toolsEnding("version_" + v))
		if skill != (v == version) || tools != map[bool]int{true: 1}[v == version] {
			h.T.Errorf("%s in %s wants version %q, and of version %s has the skill: %t, and %d tools", a.name, h.Dir, version, v, skill, tools)
		}
	}
	if version != "" && !h.T.Failed() {
		harness.Contains(h.T, run.use("version_"+version), "ran version_"+version)
	}
}

func TestEachRepositoryGetsExactlyItsSet(t *testing.T) {
	m := newMarket(t, map[string]files{"kit": kit("1")})
	one := lockOfKit(t, m, "1")
	two := lockOfKit(t, m, "2")
	m.publish(map[string]files{"kit": kit("3")})

	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			h.Setenv(m.server.Env()...)
			h.OK("agent", "connect", a.name)
			first := &home{h.Repository("first", one)}
			second := &home{h.Repository("second", two)}
			h.trust(first.Dir, second.Dir)
			first.OK("list")
			first.wantKit(a, "")

			first.OK("project", "sync", "--yes")
			second.OK("project", "sync", "--yes")
			(&home{first.At("src/deep")}).wantKit(a, "1")
			second.wantKit(a, "2")
			h.wantKit(a, "")

			// The user's own version gives way in the repository, and in a work tree that is made later.
			h.OK("marketplace", "add", m.repo.URL)
			h.OK("install", "kit", "--yes")
			first.Git("worktree", "add", "--quiet", "../branch")
			branch := &home{first.At("../branch")}
			branch.OK("list")
			branch.wantKit(a, "1")
			h.wantKit(a, "3")

			// A work tree whose branch names another version has a set of its own.
			branch.Commit(two)
			branch.OK("project", "sync", "--yes")
			if a == claude { // it lets the first work tree's file overrule this one's
				harness.Contains(t, branch.OK("list"), "first work tree")
				branch.wantKit(a, "1")
			} else {
				branch.wantKit(a, "2")
			}
			if status := first.Git("status", "--porcelain") + branch.Git("status", "--porcelain"); status != "" {
				t.Errorf("git sees:\n%s", status)
			}

			second.OK("project", "forget")
			second.wantKit(a, "3")
			if left := second.Git("status", "--porcelain", "--ignored"); left != "" || strings.Contains(second.Read(".git/info/exclude"), "plugrack") {
				t.Errorf("a forgotten project keeps:\n%s", left)
			}
		})
	}
}

func TestASyncSaysWhatItDoesToATrackedFileAndWhatNeedsTrust(t *testing.T) {
	m := newMarket(t, map[string]files{"kit": kit("1")})
	committed := lockOfKit(t, m, "1")
	committed[".codex/config.toml"] = "# the team's\nmodel = \"mock\"\n"
	h := newHome(t)
	h.Setenv(m.server.Env()...)
	h.OK("agent", "connect", "codex")
	h.OK("agent", "connect", "copilot")
	repo := h.Repository("shop", committed)
	// A link must not lead a project's switches into a file that holds elsewhere.
	if err := os.Symlink(h.Home, filepath.Join(repo.Dir, ".github")); err != nil {
		t.Fatal(err)
	}

	said := repo.Run("project", "sync", "--yes").Stderr
	harness.Contains(t, said, "git tracks", ".codex/config.toml", "Codex gets a project's plugins only in a folder that you trust", "leads out of the repository")
	harness.Contains(t, repo.Fails(1, "left", "doctor").Stdout, "that you trust")
	repo.OK("project", "forget")
	if got := repo.Read(".codex/config.toml"); got != committed[".codex/config.toml"] {
		t.Errorf("the tracked file is now:\n%s", got)
	}
}
