package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestCommandAsksTheTerminalNothing(t *testing.T) {
	t.Parallel()
	term := harness.NewUser(t).Terminal("version")
	term.Exits(0)
	if raw := term.Raw.String(); strings.Contains(raw, "\x1b") {
		t.Errorf("version wrote an escape code: %q", raw)
	}
}

func TestInstallWithNobodyToAskNamesYes(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	r := s.Pipe("y\n", "install", "lint")
	harness.Contains(t, r.Stderr, "runs a program", "--yes")
	if r.Code != 1 || s.OK("list") != "" {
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
			term := s.Terminal("install", "lint")
			term.See("runs a program", "echo no rules file", "LINT_LEVEL", "Install lint?", "[y/o/t/s/N]")
			term.Press(c.keys)
			term.Exits(c.code)
			if list := s.OK("list"); !strings.Contains(list, c.list) || (list == "") != (c.list == "") {
				t.Errorf("list is %q, want %q in it", list, c.list)
			}
			if policy := s.OK("policy"); policy != c.policy {
				t.Errorf("policy is %q, want %q", policy, c.policy)
			}
		})
	}
}

func TestInstallPromptTakesSomeSkills(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	kit := harness.WriteFiles(t, t.TempDir(), map[string]string{"skills/draft/SKILL.md": harness.Skill("draft"), "skills/edit/SKILL.md": harness.Skill("edit")})
	term := u.Terminal("install", kit, "--as", "kit")
	term.See("[y/o/s/N]")
	term.Press("s\r")
	term.See("Which ones?")
	term.Press("edit\r")
	term.See("[y/o/N]")
	term.Press("y\r")
	term.Exits(0)
	if skills := harness.RunJSON[plugins.Report](u, "info", "kit").Skills; len(skills) != 1 || skills[0].Name != "edit" {
		t.Errorf("got %+v", skills)
	}
}

func TestUpdatePromptShowsTheDiff(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.OK("install", "notes", "--yes")
	s.releaseNotes2()
	term := s.Terminal("update")
	term.See("Update notes?")
	term.Press("d\r")
	term.See("+Write it down twice.")
	term.Press("y\r")
	term.Exits(0)
	term.See("updated from 1.0.0 to 2.0.0")
}

func TestMovedFolderGetsItsDataOnlyWhenTheUserSaysSo(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	for _, place := range []string{"old", "new", "newer"} {
		harness.WriteFiles(t, filepath.Join(u.Dir, place, "mine"), map[string]string{"skills/jot/SKILL.md": jotSkill("Mine.")})
	}
	kept := filepath.Join(u.Store, "plugin-data", "mine", "kept")
	hasData := func() bool { _, err := os.Stat(kept); return err == nil }
	u.OK("install", "./old/mine", "--yes")
	harness.WriteFiles(t, filepath.Dir(kept), map[string]string{"kept": "data"})
	u.OK("remove", "mine")

	term := u.Terminal("install", "./new/mine")
	term.See("Install mine?")
	term.Press("y\r")
	term.See("its namesake left?")
	term.Press("y\r")
	term.Exits(0)
	if !hasData() {
		t.Fatal("the data was not taken over")
	}

	u.OK("remove", "mine")
	u.OK("install", "./newer/mine", "--yes")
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
	s.OK("marketplace", "add", "acme/shop")
	s.Setenv("NO_COLOR=1")
	term := harness.StartTerminal(t, s.Command("search"), 60, 10)
	term.Exits(0)
	if lines := strings.Split(strings.TrimSpace(term.Screen()), "\n"); len(lines) != 2 || !strings.HasPrefix(lines[0], "PLUGIN") {
		t.Errorf("want a header and one row, got:\n%s", term.Screen())
	}
	for _, output := range []string{term.Raw.String(), s.OK("search"), s.OK("search", "--json"), s.OK("info", "notes")} {
		if strings.Contains(output, "\x1b]") || strings.ContainsAny(output, "\a\u009b\u202e") || !strings.Contains(output, "数据库") {
			t.Errorf("foreign text was not cleaned: %q", output)
		}
	}
	if row := s.OK("search"); strings.Count(row, "\t") != 4 || strings.Count(row, "\n") != 1 {
		t.Errorf("a description broke its row: %q", row)
	}
}

func withExample(t *testing.T, plugin string) *harness.User {
	t.Helper()
	u := harness.NewUser(t)
	u.OK("marketplace", "add", "example")
	u.OK("install", plugin, "--yes")
	return u
}

func TestSetHidesWhatIsTyped(t *testing.T) {
	t.Parallel()
	u := withExample(t, "signed-notes")
	harness.Contains(t, u.Fails(1, "signed-notes", "status").Stdout, "plugrack set signed-notes author")

	term := u.Terminal("set", "signed-notes", "author")
	term.See("Value of author")
	term.WaitUntilHidden()
	term.Press("\x03")
	term.Exits(130)
	if !term.Echoes() {
		t.Error("ctrl+c left the terminal with no echo")
	}

	term = u.Terminal("set", "signed-notes", "author")
	term.WaitUntilHidden()
	term.Press("Acme Corp\r")
	term.Exits(0)
	if strings.Contains(term.Raw.String(), "Acme") {
		t.Errorf("the value was shown:\n%s", term.Screen())
	}

	u.Fails(1, "--unset", "set", "signed-notes", "author") // an empty stdin must not erase it
	harness.Contains(t, u.OK("call", "signed-notes", "add_note", "--args", `{"text": "hi"}`, "--yes"), "hi (Acme Corp)")
	if r := u.Fails(2, "only the key", "set", "signed-notes", "author=hunter2"); strings.Contains(r.Stderr, "hunter2") {
		t.Errorf("the message repeats the secret: %v", r)
	}
	u.OK("set", "signed-notes", "author", "--unset")
	harness.Contains(t, u.OK("set", "signed-notes"), "author\tmissing")
}

func TestCallAsksAndRemembersAlways(t *testing.T) {
	t.Parallel()
	u := withExample(t, "notes")
	call := []string{"call", "notes", "add_note", "--args", `{"text": "milk"}`}
	u.Fails(1, "--yes", call...)
	for _, step := range []struct {
		keys string
		code int
	}{{"\r", 1}, {"t\r", 0}} {
		term := u.Terminal(call...)
		term.See("notes/notepad/add_note", "text  milk", "[y/t/s/N]")
		term.Press(step.keys)
		term.Exits(step.code)
	}
	u.OK(call...)
	harness.Contains(t, u.OK("policy", "notes"), "notes/notepad/add_note\tallow\ttool rule")
	if got := strings.Count(u.OK("call", "notes", "list_notes"), "milk"); got != 2 {
		t.Errorf("%d calls reached the server, want the 2 that were allowed", got)
	}
}
