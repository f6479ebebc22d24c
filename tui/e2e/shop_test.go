package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// A shop is a user with the marketplace acme/shop on a git server of their own.
// It offers notes, which has a skill, and lint, which also has a server.
type shop struct {
	*harness.User
	server *fetchtest.Server
	repo   *fetchtest.Repo
}

func newShop(t *testing.T, o fetchtest.Options) shop {
	t.Helper()
	s := shop{User: harness.NewUser(t), server: fetchtest.New(t, o)}
	s.Setenv(s.server.Env()...)
	s.repo = s.server.Repo(t, "acme/shop")
	s.repo.Commit(fetchtest.Files{
		".claude-plugin/marketplace.json": `{"name": "shop", "plugins": [
			{"name": "notes", "source": "./notes", "description": "Keeps notes", "category": "writing", "tags": ["memo"]},
			{"name": "lint", "source": "./lint", "description": "Checks the style of notes"}]}`,
		"notes/.claude-plugin/plugin.json": `{"name": "notes", "version": "1.0.0"}`,
		"notes/skills/jot/SKILL.md":        jotSkill("Write it down."),
		"lint/.claude-plugin/plugin.json":  `{"name": "lint", "version": "2.0.0"}`,
		"lint/skills/jot/SKILL.md":         jotSkill("Check it."),
		"lint/.mcp.json": `{"mcpServers": {"check": {"command": "sh",
			"args": ["-c", "echo no rules file >&2; exit 3"], "env": {"LEVEL": "${LINT_LEVEL:-low}"}}}}`,
	})
	return s
}

// openShop is newShop with the marketplace added.
func openShop(t *testing.T) shop {
	t.Helper()
	s := newShop(t, fetchtest.Options{})
	s.OK("marketplace", "add", "acme/shop")
	return s
}

func jotSkill(body string) string {
	return "---\nname: jot\ndescription: Jots things\n---\n" + body + "\n"
}

func (s shop) releaseNotes2() {
	s.repo.Change(fetchtest.Files{
		"notes/.claude-plugin/plugin.json": `{"name": "notes", "version": "2.0.0"}`,
		"notes/skills/jot/SKILL.md":        jotSkill("Write it down twice."),
	})
}

func (s shop) installed(name string) reportJSON {
	s.T.Helper()
	return harness.RunJSON[[]reportJSON](s.User, "list", name)[0]
}

// leavesStoreAlone fails the test if do changes a file in the store, its log and empty lock files aside.
func leavesStoreAlone(u *harness.User, do func()) {
	u.T.Helper()
	before := storeSums(u)
	do()
	if diff := cmp.Diff(before, storeSums(u)); diff != "" {
		u.T.Errorf("the store changed:\n%s", diff)
	}
}

func storeSums(u *harness.User) map[string]string {
	u.T.Helper()
	sums := map[string]string{}
	err := filepath.WalkDir(u.Store, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.Name() == "activity":
			return fs.SkipDir
		case !d.Type().IsRegular():
			return nil
		}
		data, err := os.ReadFile(path)
		if len(data) > 0 {
			sums[path[len(u.Store):]] = fmt.Sprintf("%x", sha256.Sum256(data))
		}
		return err
	})
	if err != nil {
		u.T.Fatal(err)
	}
	return sums
}
