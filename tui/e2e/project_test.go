package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// A team has a marketplace with the plugins notes and tasks, and a lead who works in the repository shop.
type team struct {
	t      *testing.T
	server *fetchtest.Server
	market *fetchtest.Repo
	lead   *harness.User
}

const lockName = "plugrack.lock"

func newTeam(t *testing.T) *team {
	tm := &team{t: t, server: fetchtest.New(t, fetchtest.Options{})}
	tm.market = tm.server.Repo(t, "acme/market")
	tm.market.Commit(fetchtest.Files{
		".claude-plugin/marketplace.json": `{"name": "acme", "plugins": [{"name": "notes", "source": "./notes"}, {"name": "tasks", "source": "./tasks"}]}`,
		"notes/.mcp.json":                 `{"pad": {"command": "plugrack", "args": ["example-server"], "env": {"PLUGIN_DATA": "${CLAUDE_PLUGIN_DATA}"}}}`,
		"tasks/skills/plan/SKILL.md":      "---\nname: plan\ndescription: Plans.\n---\n",
	})
	tm.publish("1.0.0")
	tm.lead = tm.member(nil)
	tm.lead.OK("marketplace", "add", "acme/market")
	tm.lead.OK("install", "notes", "tasks", "--project", "--yes")
	return tm
}

func (tm *team) publish(version string) {
	tm.market.Change(fetchtest.Files{"notes/.claude-plugin/plugin.json": fmt.Sprintf(`{"name": "notes", "version": %q}`, version)})
}

// member is a user with a home of their own, in a repository of these files.
func (tm *team) member(files map[string]string) *harness.User {
	u := harness.NewUser(tm.t)
	u.Setenv(tm.server.Env()...)
	return u.Repository("shop", files)
}

func (tm *team) lockfile() map[string]string {
	return map[string]string{lockName: tm.lead.Read(lockName)}
}

// inEffect names the plugins that list shows, as "name version scope".
func inEffect(u *harness.User) string {
	var rows []string
	for _, r := range harness.RunJSON[[]struct {
		Name, Version, Project string
		Enabled                bool
	}](u, "list") {
		row := strings.TrimSpace(r.Name + " " + r.Version)
		if r.Project != "" {
			row += " project"
		}
		if !r.Enabled {
			row += " off"
		}
		rows = append(rows, row)
	}
	return strings.Join(rows, ", ")
}

func wantInEffect(u *harness.User, want string) {
	u.T.Helper()
	if got := inEffect(u); got != want {
		u.T.Fatalf("in %s: got %q, want %q", u.Dir, got, want)
	}
}

func TestAProjectDoesNothingUntilItIsAccepted(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	mate := tm.member(tm.lockfile())
	tm.server.Reset()

	harness.Contains(t, mate.At("src").Run("list").Stderr, "wait for your review", "plugrack project sync")
	refused := mate.Fails(1, "--yes", "project", "sync")
	harness.Contains(t, refused.Stderr, "notes from", "acme/market")
	mate.Fails(1, "plugrack project sync", "install", "acme/market", "--path", "tasks", "--project", "--yes")
	wantInEffect(mate, "")
	if n := tm.server.Requests(); n > 0 {
		t.Errorf("%d requests were sent before the project was accepted", n)
	}

	harness.Contains(t, mate.Run("project", "sync", "--yes").Stderr, "runs a program", "example-server")
	wantInEffect(mate.At("src"), "notes 1.0.0 project, tasks project")
	wantInEffect(mate.At(mate.Home), "")
	if status := mate.Git("status", "--porcelain") + mate.Run("list").Stderr; status != "" {
		t.Errorf("after the sync: %s", status)
	}
	tm.server.Reset()
	mate.OK("project", "sync")
	mate.Repository("../second", tm.lockfile()).OK("project", "sync", "--yes")
	if versions, _ := os.ReadDir(filepath.Join(mate.Store, "versions")); tm.server.Requests() > 0 || len(versions) != 2 {
		t.Errorf("what the store has cost %d requests, and it holds %d versions", tm.server.Requests(), len(versions))
	}

	mate.OK("project", "forget")
	mate.OK("project", "forget", "../second")
	wantInEffect(mate, "")
	if versions, _ := os.ReadDir(filepath.Join(mate.Store, "versions")); len(versions) > 0 {
		t.Errorf("%d versions are left", len(versions))
	}
}

func TestAfterAPullTheAcceptedSetStaysAndTheReviewShowsTheDifference(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	mate := tm.member(tm.lockfile())
	mate.OK("project", "sync", "--yes")

	tm.publish("2.0.0")
	tm.lead.OK("update", "--project", "--yes")
	mate.Commit(tm.lockfile())
	harness.Contains(t, mate.Run("status").Stderr, "has changed")
	wantInEffect(mate, "notes 1.0.0 project, tasks project")
	if review := mate.Fails(1, "--yes", "project", "sync").Stderr; !strings.Contains(review, "2.0.0") || strings.Contains(review, "tasks") {
		t.Errorf("the review is:\n%s", review)
	}
	mate.OK("project", "sync", "--yes")
	wantInEffect(mate, "notes 2.0.0 project, tasks project")

	tm.lead.OK("rollback", "notes", "--project")
	tm.lead.OK("remove", "tasks", "--project")
	mate.Commit(tm.lockfile())
	mate.OK("project", "sync", "--yes")
	wantInEffect(mate, "notes 1.0.0 project")

	// The teammate has never added the marketplace.
	mate.OK("update", "--project", "--yes")
	harness.Contains(t, mate.Read(lockName), `"version": "2.0.0"`)
	if added := harness.RunJSON[[]struct{ Name string }](mate, "marketplace", "list"); len(added) > 0 {
		t.Errorf("the update has added %v", added)
	}
}

func TestAProjectsPluginWinsAndLoosensNothing(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	tm.lead.OK("install", "acme/market", "--path", "tasks", "--as", "noisy", "--yes")
	tm.lead.OK("disable", "noisy", "--project")
	tm.lead.OK("policy", "notes/pad/list_notes", "deny", "--project")
	tm.lead.Fails(1, "deny, ask or ask-writes", "policy", "notes", "allow", "--project")
	tm.lead.Fails(1, "--project", "remove", "notes")

	tm.publish("2.0.0")
	mate := tm.member(tm.lockfile())
	home := mate.At(mate.Home)
	home.OK("marketplace", "add", "acme/market")
	home.OK("install", "notes", "--allow-tools", "--yes")
	home.OK("install", "tasks", "--as", "noisy", "--yes")
	home.OK("policy", "notes/pad/add_note", "deny")
	harness.Contains(t, mate.Run("project", "sync", "--yes").Stderr, "takes the place of your own notes 2.0.0", "turns off your own")

	wantInEffect(mate, "noisy off, notes 1.0.0 project, tasks project")
	wantInEffect(home, "noisy, notes 2.0.0")
	home.OK("call", "notes", "list_notes")
	mate.Fails(1, "project rule", "call", "notes", "list_notes")
	mate.Fails(1, "tool rule", "call", "notes", "add_note", "--args", `{"text": "x"}`, "--yes")
}

func TestAProjectsNamesakeFromAnotherOriginGetsNoData(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	mate := tm.member(tm.lockfile())
	home := mate.At(mate.Home)
	home.OK("marketplace", "add", "example")
	home.OK("install", "notes", "--allow-tools", "--yes")
	home.OK("call", "notes", "add_note", "--args", `{"text": "my secret"}`)

	mate.OK("project", "sync", "--yes")
	if notes := mate.OK("call", "notes", "list_notes"); strings.Contains(notes, "my secret") {
		t.Errorf("the project's plugin reads %q", notes)
	}
	harness.Contains(t, home.OK("call", "notes", "list_notes"), "my secret")
}

func TestAPluginInTheRepositoryIsNamedByItsRelativePath(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	files := map[string]string{"tools/lint/skills/lint/SKILL.md": "---\nname: lint\ndescription: Lints.\n---\n"}
	tm.lead.Commit(files)
	tm.lead.At("tools").OK("install", "./lint", "--project", "--yes")
	outside := tm.lead.At(t.TempDir())
	harness.WriteFiles(t, outside.Dir, files)
	tm.lead.Fails(1, "teammates cannot get", "install", filepath.Join(outside.Dir, "tools/lint"), "--as", "other", "--project", "--yes")

	files[lockName] = tm.lead.Read(lockName)
	if !strings.Contains(files[lockName], `"folder": "./tools/lint"`) || strings.Contains(files[lockName], os.TempDir()) {
		t.Fatalf("the lockfile is:\n%s", files[lockName])
	}
	files[lockName] = "\ufeff" + strings.ReplaceAll(files[lockName], "\n", "\r\n")
	mate := tm.member(files)
	harness.Contains(t, mate.OK("project", "check"), "lint", "notes", "tasks")
	wantInEffect(mate, "")
	mate.OK("project", "sync", "--yes")

	mate.Git("worktree", "add", "--quiet", "../branch")
	branch := mate.At("../branch")
	wantInEffect(branch, "lint project, notes 1.0.0 project, tasks project")
	branch.OK("remove", "tasks", "--project")
	wantInEffect(branch, "lint project, notes 1.0.0 project")
	wantInEffect(mate, "lint project, notes 1.0.0 project, tasks project")
	harness.Contains(t, branch.Read(lockName), `"folder": "./tools/lint"`)
}

func TestTeammatesGetOnlyTheChosenSkillsOfAFolderInTheRepository(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	files := map[string]string{"tools/skills/lint/SKILL.md": harness.Skill("lint"), "tools/skills/deploy/SKILL.md": harness.Skill("deploy")}
	tm.lead.Commit(files)
	tm.lead.OK("install", "./tools", "--skill", "lint", "--project", "--yes")

	files[lockName] = tm.lead.Read(lockName)
	mate := tm.member(files)
	mate.OK("project", "check")
	mate.OK("project", "sync", "--yes")
	if skills := mate.OK("skills"); !strings.Contains(skills, "tools:lint") || strings.Contains(skills, "deploy") {
		t.Fatalf("the teammate has these skills:\n%s", skills)
	}
}

func TestABadProjectFileIsNamedAndChangesNothing(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	mate := tm.member(tm.lockfile())
	mate.OK("project", "sync", "--yes")
	tm.publish("2.0.0")
	tm.lead.OK("update", "--project", "--yes")
	good := tm.lead.Read(lockName)
	if err := os.Symlink(mate.Home, filepath.Join(mate.Dir, "link")); err != nil {
		t.Fatal(err)
	}
	withEntry := func(entry string) string { return strings.Replace(good, `"plugins": [`, `"plugins": [`+entry+",", 1) }
	inFolder := func(folder string) string {
		return withEntry(`{"name": "x", "source": {"folder": "` + folder + `"}, "digest": "sha256:0"}`)
	}
	lastDigest := strings.LastIndex(good, "sha256:") + len("sha256:")

	for text, cause := range map[string]string{
		strings.Replace(good, "\n", "\n<<<<<<< HEAD\n=======\n>>>>>>> main\n", 1):      "plugrack.lock:2: it has a merge conflict",
		good[:lastDigest] + "0000" + good[lastDigest+4:]:                               "recorded digest",
		strings.Replace(good, `"format": 2`, `"format": 3`, 1):                         "newer plugrack",
		inFolder("../elsewhere"):                                                       "leads out of the repository",
		inFolder("/etc"):                                                               "leads out of the repository",
		inFolder("./link"):                                                             "leads out of the repository",
		withEntry(`{"name": "x", "source": {"url": "/etc"}, "digest": "sha256:0"}`):    "local folder",
		strings.Replace(good, `"digest"`, `"directServers": ["pad"], "digest"`, 1):     "past the gateway",
		strings.Replace(good, `"digest"`, `"rules": [{"rule": "allow"}], "digest"`, 1): "deny, ask or ask-writes",
	} {
		harness.WriteFiles(t, mate.Dir, map[string]string{lockName: text})
		mate.Fails(1, cause, "project", "sync", "--yes")
		mate.Fails(1, cause, "project", "check")
		wantInEffect(mate, "notes 1.0.0 project, tasks project")
		if mate.Read(lockName) != text {
			t.Errorf("the file was rewritten after %q", cause)
		}
	}
}
