package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// withAgent puts a stand-in for an agent's CLI on the PATH, and connects it.
func withAgent(u *harness.User, name string) {
	u.T.Helper()
	if err := os.WriteFile(filepath.Join(u.Bin, name), []byte("#!/bin/sh\n"), 0o700); err != nil {
		u.T.Fatal(err)
	}
	u.OK("agent", "connect", name)
}

func TestALostStateCostsNoVersionAndEmptiesNoAgent(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	withAgent(u, "codex")
	u.OK("marketplace", "add", "example")
	u.OK("install", "notes", "--yes")
	store := u.At(u.Store)
	whole := func() {
		t.Helper()
		harness.Contains(t, u.OK("list"), "notes")
		harness.Contains(t, u.At(u.Home).Read(".codex/config.toml"), `"notes@plugrack"`)
		harness.Contains(t, store.Read("plugins/notes/plugin.json"), "notes")
	}

	harness.WriteFiles(t, u.Store, map[string]string{"state.json": store.Read("state.json")[:50]})
	u.Fails(1, "doctor --fix", "list")
	harness.Contains(t, u.OK("doctor", "--fix"), "last good state")
	whole()

	if err := os.Remove(filepath.Join(u.Store, "state.json")); err != nil {
		t.Fatal(err)
	}
	harness.Contains(t, u.OK("doctor"), "last good state")
	u.OK("install", "signed-notes", "--yes")
	whole()
}

func TestRemoveKeepsEdits(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	for _, flag := range []string{"--yes", "--purge"} {
		u.OK("install", notesFolder(t), "--yes")
		harness.WriteFiles(t, u.Store, map[string]string{"plugins/notes/skills/jot/SKILL.md": "edited before " + flag})
		_, kept, _ := strings.Cut(u.Run("remove", "notes", flag).Stderr, "your edits to notes are in ")
		kept, _, _ = strings.Cut(kept, "\n")
		harness.Contains(t, u.At(kept).Read("skills/jot/SKILL.md"), "edited before "+flag)
	}
}

func TestChoicesLast(t *testing.T) {
	t.Parallel()
	server := fetchtest.New(t, fetchtest.Options{})
	repo := server.Repo(t, "acme/notes")
	repo.Commit(fetchtest.Files{".mcp.json": `{"pad": {"command": "plugrack", "args": ["example-server"]}}`, "NEWS": "first"})
	u := harness.NewUser(t)
	u.Setenv(server.Env()...)
	u.OK("install", repo.Name, "--yes")

	t.Run("a rollback", func(t *testing.T) {
		u := u.In(t)
		repo.Change(fetchtest.Files{"NEWS": "broken"})
		u.OK("update", "--yes")
		u.OK("rollback", "notes")
		u.OK("update", "--yes")
		harness.Contains(t, u.At(u.Store).Read("plugins/notes/NEWS"), "first")
	})
	t.Run("a rule, in a lockfile", func(t *testing.T) {
		u.In(t).OK("policy", "notes/pad/list_notes", "deny")
		other := harness.NewUser(t)
		other.Setenv(server.Env()...)
		if restored := other.Pipe(u.In(t).OK("lock"), "restore", "-", "--yes"); restored.Code != 0 {
			t.Fatal(restored)
		}
		other.Fails(1, "tool rule", "call", "notes", "list_notes")
	})
}

func TestWhatCannotWorkIsNotReady(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ file, text, named string }{
		"a missing language server": {".lsp.json", `{"go": {"command": "acme-absent"}}`, "acme-absent"},
		"a hosted app":              {".app.json", `{"apps": {"drive": {"id": "1"}}}`, "drive"},
		"a native copy":             {"README.md", "", "its own copy"},
	} {
		t.Run(name, func(t *testing.T) {
			u := harness.NewUser(t)
			withAgent(u, "claude")
			folder := notesFolder(t)
			harness.WriteFiles(t, folder, map[string]string{c.file: c.text})
			if c.text == "" {
				harness.WriteFiles(t, u.Dir, map[string]string{".claude/settings.json": `{"enabledPlugins": {"notes@elsewhere": true}}`})
			}
			u.OK("install", folder, "--yes")
			if row := u.OK("list"); strings.Contains(row, "\tready") || !strings.Contains(row, c.named) {
				t.Errorf("the row is %q", row)
			}
		})
	}
}
