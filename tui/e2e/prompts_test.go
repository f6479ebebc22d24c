package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/termios"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

// echoes reports whether the terminal shows what is typed.
func (term *terminal) echoes() bool {
	term.t.Helper()
	state, err := termios.GetTermios(int(term.pty.Fd()))
	if err != nil {
		term.t.Fatal(err)
	}
	return state.Lflag&syscall.ECHO != 0
}

func (term *terminal) waitUntilHidden() {
	term.t.Helper()
	waitFor(term.t, "the echo to stop", func() bool { return !term.echoes() })
}

func TestCommandAsksTheTerminalNothing(t *testing.T) {
	t.Parallel()
	term := newUser(t).terminal("version")
	term.exits(0)
	if raw := term.raw.String(); strings.Contains(raw, "\x1b") {
		t.Errorf("version wrote an escape code: %q", raw)
	}
}

func TestInstallWithNobodyToAskNamesYes(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	r := s.pipe("y\n", "install", "lint")
	contains(t, r.stderr, "runs a program", "--yes")
	if r.code != 1 || s.ok("list") != "" {
		t.Errorf("a piped y counted as consent: %v", r)
	}
}

func TestInstallPrompt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		keys         string
		code         int
		list, policy string
	}{
		"yes":          {keys: "y\r", list: "not checked"},
		"yes, but off": {keys: "o\r", list: "\toff\t"},
		"yes, trusted": {keys: "t\r", list: "not checked", policy: "lint\tallow\t\n"},
		"asks again":   {keys: "what\rYES\r", list: "not checked"},
		"no":           {keys: "n\r", code: 1},
		"enter":        {keys: "\r", code: 1},
		"ctrl+d":       {keys: "\x04", code: 1},
		"ctrl+c":       {keys: "\x03", code: 130},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := openShop(t)
			term := s.terminal("install", "lint")
			term.see("runs a program", "echo no rules file", "LINT_LEVEL", "Install lint?", "[y/o/t/N]")
			term.press(c.keys)
			term.exits(c.code)
			if list := s.ok("list"); !strings.Contains(list, c.list) || (list == "") != (c.list == "") {
				t.Errorf("list is %q, want %q in it", list, c.list)
			}
			if policy := s.ok("policy"); policy != c.policy {
				t.Errorf("policy is %q, want %q", policy, c.policy)
			}
		})
	}
}

func TestUpdatePromptShowsTheDiff(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.ok("install", "notes", "--yes")
	s.releaseNotes2()
	term := s.terminal("update")
	term.see("Update notes?")
	term.press("d\r")
	term.see("+Write it down twice.")
	term.press("y\r")
	term.exits(0)
	term.see("updated from 1.0.0 to 2.0.0")
}

func TestMovedFolderGetsItsDataOnlyWhenTheUserSaysSo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, place := range []string{"old", "new", "newer"} {
		writeFiles(t, filepath.Join(u.dir, place, "mine"), map[string]string{"skills/jot/SKILL.md": jotSkill("Mine.")})
	}
	kept := filepath.Join(u.store, "plugin-data", "mine", "kept")
	hasData := func() bool { _, err := os.Stat(kept); return err == nil }
	u.ok("install", "./old/mine", "--yes")
	writeFiles(t, filepath.Dir(kept), map[string]string{"kept": "data"})
	u.ok("remove", "mine")

	term := u.terminal("install", "./new/mine")
	term.see("Install mine?")
	term.press("y\r")
	term.see("its namesake left?")
	term.press("y\r")
	term.exits(0)
	if !hasData() {
		t.Fatal("the data was not taken over")
	}

	u.ok("remove", "mine")
	u.ok("install", "./newer/mine", "--yes")
	if hasData() {
		t.Error("--yes alone gave a namesake the data")
	}
}

func TestTableFitsTheTerminalAndForeignTextStaysText(t *testing.T) {
	t.Parallel()
	s := newShop(t, fetchtest.Options{})
	const description = `数据库 \u001b]0;title\u0007 \u009b2J \u202e tab\there\nand a description that is far too long for the terminal`
	s.repo.Change(fetchtest.Files{
		".claude-plugin/marketplace.json": `{"name": "shop", "plugins": [{"name": "notes", "source": "./notes", "description": "` + description + `"}]}`,
	})
	s.ok("marketplace", "add", "acme/shop")
	s.setenv("NO_COLOR=1")
	term := startTerminal(t, s.command("search"), 60, 10)
	term.exits(0)
	if lines := strings.Split(strings.TrimSpace(term.screen()), "\n"); len(lines) != 2 || !strings.HasPrefix(lines[0], "PLUGIN") {
		t.Errorf("want a header and one row, got:\n%s", term.screen())
	}
	for _, output := range []string{term.raw.String(), s.ok("search"), s.ok("search", "--json"), s.ok("info", "notes")} {
		if strings.Contains(output, "\x1b]") || strings.ContainsAny(output, "\a\u009b\u202e") || !strings.Contains(output, "数据库") {
			t.Errorf("foreign text was not cleaned: %q", output)
		}
	}
	if row := s.ok("search"); strings.Count(row, "\t") != 4 || strings.Count(row, "\n") != 1 {
		t.Errorf("a description broke its row: %q", row)
	}
}

func withExample(t *testing.T, plugin string) *user {
	t.Helper()
	u := newUser(t)
	u.ok("marketplace", "add", "example")
	u.ok("install", plugin, "--yes")
	return u
}

func TestSetHidesWhatIsTyped(t *testing.T) {
	t.Parallel()
	u := withExample(t, "signed-notes")
	contains(t, u.fails(1, "signed-notes", "status").stdout, "plugrack set signed-notes author")

	term := u.terminal("set", "signed-notes", "author")
	term.see("Value of author")
	term.waitUntilHidden()
	term.press("\x03")
	term.exits(130)
	if !term.echoes() {
		t.Error("ctrl+c left the terminal with no echo")
	}

	term = u.terminal("set", "signed-notes", "author")
	term.waitUntilHidden()
	term.press("Acme Corp\r")
	term.exits(0)
	if strings.Contains(term.raw.String(), "Acme") {
		t.Errorf("the value was shown:\n%s", term.screen())
	}

	u.fails(1, "--unset", "set", "signed-notes", "author") // an empty stdin must not erase it
	contains(t, u.ok("call", "signed-notes", "add_note", "--args", `{"text": "hi"}`, "--yes"), "hi (Acme Corp)")
	if r := u.fails(2, "only the key", "set", "signed-notes", "author=hunter2"); strings.Contains(r.stderr, "hunter2") {
		t.Errorf("the message repeats the secret: %v", r)
	}
	u.ok("set", "signed-notes", "author", "--unset")
	contains(t, u.ok("set", "signed-notes"), "author\tmissing")
}

func TestCallAsksAndRemembersAlways(t *testing.T) {
	t.Parallel()
	u := withExample(t, "notes")
	call := []string{"call", "notes", "add_note", "--args", `{"text": "milk"}`}
	u.fails(1, "--yes", call...)
	for _, step := range []struct {
		keys string
		code int
	}{{"\r", 1}, {"t\r", 0}} {
		term := u.terminal(call...)
		term.see("notes/notepad/add_note", "text  milk", "[y/t/s/N]")
		term.press(step.keys)
		term.exits(step.code)
	}
	u.ok(call...)
	contains(t, u.ok("policy", "notes"), "notes/notepad/add_note\tallow\ttool rule")
	if got := strings.Count(u.ok("call", "notes", "list_notes"), "milk"); got != 2 {
		t.Errorf("%d calls reached the server, want the 2 that were allowed", got)
	}
}
