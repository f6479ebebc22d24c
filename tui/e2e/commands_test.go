package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestCommandsFromMarketplaceToRemoval(t *testing.T) {
	t.Parallel()
	s := newShop(t, fetchtest.Options{})
	harness.Contains(t, s.OK("marketplace", "add", "acme/shop"), "shop added, with 2 plugins")
	harness.Contains(t, s.OK("marketplace", "list"), "shop\t2\tready\t")
	if got := s.OK("search", "notes"); !strings.HasPrefix(got, "notes\tshop\t1.0.0\t\tKeeps notes\nlint\t") {
		t.Errorf("search does not put the exact name first, between tabs:\n%s", got)
	}
	harness.Contains(t, s.OK("load", "lint"), "can be installed", "echo no rules file", "LINT_LEVEL (optional)", "jot")

	harness.Contains(t, s.OK("install", "notes", "lint@shop", "-y"), "notes installed 1.0.0", "lint installed 2.0.0")
	harness.Contains(t, s.OK("list"), "lint\t2.0.0\t1/1\t0/1\tnot checked\tshop\n", "notes\t1.0.0\t1/1\t-\tready\tshop\n")
	if got := s.OK("skills", "plugin:notes:jot"); got != jotSkill("Write it down.") {
		t.Errorf("skills printed %q", got)
	}

	s.OK("disable", "lint/check")
	s.OK("disable", "plugin:lint:jot")
	s.OK("disable", "notes")
	if lint := s.installed("lint"); lint.Skills[0].State != "off" || lint.MCPServers[0].State != "off" || s.installed("notes").Enabled {
		t.Errorf("something is still on:\n%s", s.OK("list"))
	}
	s.OK("enable", "notes")

	s.OK("marketplace", "disable", "shop")
	if got := s.OK("search"); got != "" {
		t.Errorf("a disabled marketplace offers %q", got)
	}
	s.OK("marketplace", "enable", "shop")
	s.OK("marketplace", "remove", "shop")

	data := harness.WriteFiles(t, s.installed("notes").DataPath, map[string]string{"kept": "mine"})
	s.OK("remove", "notes")
	if _, err := os.Stat(filepath.Join(data, "kept")); err != nil {
		t.Errorf("remove took the data: %v", err)
	}
	s.OK("remove", "notes", "--purge")
	if _, err := os.Stat(data); err == nil {
		t.Error("--purge left the data")
	}
	harness.Contains(t, s.OK("doctor"), "no problem")
}

func TestCommandsUpdatePinRollBackAndRestore(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.OK("install", "notes", "--yes")
	harness.Contains(t, s.OK("update"), "notes: up to date")
	s.releaseNotes2()

	harness.Contains(t, s.OK("update", "--check"), "notes 1.0.0 › 2.0.0", "~ skill")
	harness.Contains(t, s.OK("diff", "notes"), "-Write it down.\n+Write it down twice.\n")
	s.Fails(1, "--yes", "update")
	harness.Contains(t, s.OK("pin", "notes"), "pinned at 1.0.0")
	harness.Contains(t, s.OK("update", "--yes"), "pinned")
	s.OK("unpin", "notes")
	harness.Contains(t, s.OK("update", "--yes"), "updated from 1.0.0 to 2.0.0")
	harness.Contains(t, s.OK("rollback", "notes"), "rolled back to 1.0.0")
	s.Fails(1, "--yes", "pin", "notes", "main")

	lockfile := s.OK("lock")
	other := harness.NewUser(t)
	other.Setenv(s.server.Env()...)
	if r := other.Pipe(lockfile, "restore", "-"); r.Code != 1 || !strings.Contains(r.Stderr, "--yes") {
		t.Errorf("restore did not want consent: %v", r)
	}
	if r := other.Pipe(lockfile, "restore", "-", "--yes"); r.Code != 0 {
		t.Fatal(r)
	}
	if got := other.OK("lock"); got != lockfile {
		t.Errorf("the restored home locks as\n%s\nnot\n%s", got, lockfile)
	}
}

func TestOneBadTargetDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	harness.Contains(t, s.Fails(1, `did you mean "lint"?`, "install", "notes", "lnit", "--yes").Stdout, "notes installed")
	outcome := harness.RunJSON[map[string][]struct{ Name string }](s.User, "install", "notes", "lnit", "lint", "--yes")
	for list, name := range map[string]string{"done": "lint", "failed": "lnit", "skipped": "notes"} {
		if got := outcome[list]; len(got) != 1 || got[0].Name != name {
			t.Errorf("%s is %v, want %s", list, got, name)
		}
	}
}

func TestMistypedNamesAreNotTakenInSilence(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	installAcme(u, `{"db": {"command": "true", "env": {"KEY": "${ACME_KEY}"}}}`)
	harness.Contains(t, u.Pipe("value", "set", "acme", "ACME_KYE").Stderr, "does not declare ACME_KYE, and still needs ACME_KEY")
	if r := u.Pipe("value", "set", "acme", "ACME_KEY"); r.Code != 0 || r.Stderr != "" {
		t.Error(r)
	}
	u.Fails(2, "an argument is empty", "set", "acme", "")
	u.Fails(1, `did you mean "acme"?`, "logs", "acne")
	u.OK("remove", "acme")
	harness.Contains(t, u.OK("logs", "acme"), "removed")
}

func TestHelpFitsEightyColumns(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	for _, command := range append(commands(u), "") {
		for line := range strings.Lines(u.OK(strings.Fields("help " + command)...)) {
			if len(line) > 80+len("\n") && !strings.HasPrefix(line, `Use "`) { // that line is cobra's
				t.Errorf("help %s: %q", command, line)
			}
		}
	}
}

func TestJSONHasItsKeysAndNoNull(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.OK("install", "notes", "--yes")
	hasKeys := func(object map[string]any, keys string) {
		t.Helper()
		for key := range strings.FieldsSeq(keys) {
			if _, ok := object[key]; !ok {
				t.Errorf("no key %q in %v", key, object)
			}
		}
	}
	hasKeys(harness.RunJSON[[]map[string]any](s.User, "search")[0], "name marketplace description version category tags installed")
	for _, target := range []string{"notes", "lint", "no-such-plugin"} {
		hasKeys(harness.RunJSON[map[string]any](s.User, "info", target), `name version description author license tags format source
			marketplace commit installable reason installed enabled pinned path dataPath skills mcpServers otherParts diagnostics`)
	}
	harness.Contains(t, harness.RunJSON[struct{ Error string }](s.User, "list", "no-such-plugin").Error, "unknown plugin")

	for _, u := range []*harness.User{s.User, harness.NewUser(t)} {
		for _, command := range []string{
			"search", "search zzz", "info lint", "list", "marketplace list", "marketplace refresh", "update --check", "update",
			"status", "logs", "skills", "policy", "approvals", "mcp config", "agent list", "doctor", "lock", "version", "enable notes",
		} {
			if value := harness.RunJSON[any](u, strings.Fields(command)...); holdsNull(value) {
				t.Errorf("%s --json holds null: %v", command, value)
			}
		}
	}
}

func holdsNull(value any) bool {
	switch v := value.(type) {
	case []any:
		return slices.ContainsFunc(v, holdsNull)
	case map[string]any:
		for _, member := range v {
			if holdsNull(member) {
				return true
			}
		}
	}
	return value == nil
}

func TestBadUsageExitsWithTwo(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	for command, message := range map[string]string{
		"instal x":                       "did you mean install?",
		"marketplace ad x":               "did you mean add?",
		"install":                        "too few arguments",
		"install a b --as c":             "--as names one plugin",
		"remove a b":                     `unexpected argument "b"`,
		"list --nope":                    "unknown flag",
		"marketplace add x --catalog vs": "codex, claude, copilot",
		"mcp add x npx -y server":        "before a command",
		"mcp add x --env KEY -- server":  "NAME=value",
		"agent connect emacs":            "choose claude, codex, copilot, opencode, gemini, qwen or pi",
		"agent direct a maybe":           "on or off",
		"policy a perhaps":               "perhaps",
		"tools a --schema-format xml":    "openai_chat",
		"call a b --args [1]":            "JSON object",
		"logs --level loud":              "debug, info, warn, error",
		"call a b --args {a:1}":          "invalid character 'a'",
		"mcp run a":                      "usage: plugrack mcp run PLUGIN SERVER",
		"help instal":                    "did you mean install?",
		"completion tcsh":                "unknown command",
	} {
		if r := u.Fails(2, message, strings.Fields(command)...); r.Stdout != "" {
			t.Errorf("bad usage wrote to stdout: %v", r)
		}
	}
}

func TestHelpAndManualNeedNoHome(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.Setenv("HOME=", "PLUGRACK_HOME=")
	harness.Contains(t, u.OK(), "Usage:", "marketplace")
	harness.Contains(t, u.OK("version"), "plugrack ")
	harness.Contains(t, u.OK("completion", "bash"), "__complete")
	harness.Contains(t, u.OK("man"), ".TH PLUGRACK 1", "plugrack marketplace add SOURCE", `\-\-sparse`)
	u.Fails(1, "PLUGRACK_HOME", "list")
}

func TestCompletionKnowsNames(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.OK("install", "lint", "--yes")
	for line, want := range map[string]string{
		"install ":              "lint notes",
		"install lint ":         "notes",
		"info notes@":           "notes@shop",
		"remove ":               "lint",
		"remove lint ":          "",
		"disable ":              "lint lint/check plugin:lint:jot",
		"marketplace remove ":   "shop",
		"agent connect co":      "codex copilot",
		"install x --catalog c": "codex claude copilot",
		"mcp run lint ":         "check",
		"set lint ":             "LINT_LEVEL",
	} {
		words := strings.Fields(s.OK(append([]string{"__complete"}, strings.Split(line, " ")...)...))
		if got := strings.Join(words[:len(words)-1], " "); got != want { // the last is cobra's directive
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}

func TestOutputThatCannotBeWrittenFailsTheCommand(t *testing.T) {
	t.Parallel()
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	cmd := harness.NewUser(t).Command("lock")
	cmd.Stdout = full
	if r := harness.Start(t, cmd).Wait(); r.Code != 1 || !strings.Contains(r.Stderr, "no space left") {
		t.Error(r)
	}
}

func TestStatusPrintsItsJSONWhenAServerFails(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.OK("install", "notes", "lint", "--yes")
	follower := s.Start("logs", "lint", "--follow", "--json")

	harness.Contains(t, s.Fails(1, "not everything loaded in lint", "status", "--json").Stdout, `"state": "failed"`, "exited 3")
	s.OK("status", "notes")
	harness.Contains(t, s.OK("list"), "failed", "no rules file")

	harness.WaitFor(t, "the server's stderr in the log", func() bool { return strings.Contains(follower.Stdout.String(), "exited 3") })
	follower.Signal(syscall.SIGINT)
	r := follower.Wait()
	for line := range strings.Lines(r.Stdout) {
		if r.Code != 130 || !json.Valid([]byte(line)) {
			t.Fatalf("want an object on each line, and exit 130: %v", r)
		}
	}
}
