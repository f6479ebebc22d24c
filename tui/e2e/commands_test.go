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
)

func TestCommandsFromMarketplaceToRemoval(t *testing.T) {
	t.Parallel()
	s := newShop(t, fetchtest.Options{})
	contains(t, s.ok("marketplace", "add", "acme/shop"), "shop added, with 2 plugins")
	contains(t, s.ok("marketplace", "list"), "shop\t2\tready\t")
	if got := s.ok("search", "notes"); !strings.HasPrefix(got, "notes\tshop\t1.0.0\t\tKeeps notes\nlint\t") {
		t.Errorf("search does not put the exact name first, between tabs:\n%s", got)
	}
	contains(t, s.ok("load", "lint"), "can be installed", "echo no rules file", "LINT_LEVEL (optional)", "jot")

	contains(t, s.ok("install", "notes", "lint@shop", "-y"), "notes installed 1.0.0", "lint installed 2.0.0")
	contains(t, s.ok("list"), "lint\t2.0.0\t1/1\t0/1\tnot checked\tshop\n", "notes\t1.0.0\t1/1\t-\tready\tshop\n")
	if got := s.ok("skills", "plugin:notes:jot"); got != jotSkill("Write it down.") {
		t.Errorf("skills printed %q", got)
	}

	s.ok("disable", "lint/check")
	s.ok("disable", "plugin:lint:jot")
	s.ok("disable", "notes")
	if lint := s.installed("lint"); lint.Skills[0].State != "off" || lint.MCPServers[0].State != "off" || s.installed("notes").Enabled {
		t.Errorf("something is still on:\n%s", s.ok("list"))
	}
	s.ok("enable", "notes")

	s.ok("marketplace", "disable", "shop")
	if got := s.ok("search"); got != "" {
		t.Errorf("a disabled marketplace offers %q", got)
	}
	s.ok("marketplace", "enable", "shop")
	s.ok("marketplace", "remove", "shop")

	data := writeFiles(t, s.installed("notes").DataPath, map[string]string{"kept": "mine"})
	s.ok("remove", "notes")
	if _, err := os.Stat(filepath.Join(data, "kept")); err != nil {
		t.Errorf("remove took the data: %v", err)
	}
	s.ok("remove", "notes", "--purge")
	if _, err := os.Stat(data); err == nil {
		t.Error("--purge left the data")
	}
	contains(t, s.ok("doctor"), "no problem")
}

func TestCommandsUpdatePinRollBackAndRestore(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.ok("install", "notes", "--yes")
	contains(t, s.ok("update"), "notes: up to date")
	s.releaseNotes2()

	contains(t, s.ok("update", "--check"), "notes 1.0.0 › 2.0.0", "~ skill")
	contains(t, s.ok("diff", "notes"), "-Write it down.\n+Write it down twice.\n")
	s.fails(1, "--yes", "update")
	contains(t, s.ok("pin", "notes"), "pinned at 1.0.0")
	contains(t, s.ok("update", "--yes"), "pinned")
	s.ok("unpin", "notes")
	contains(t, s.ok("update", "--yes"), "updated from 1.0.0 to 2.0.0")
	contains(t, s.ok("rollback", "notes"), "rolled back to 1.0.0")
	s.fails(1, "--yes", "pin", "notes", "main")

	lockfile := s.ok("lock")
	other := newUser(t)
	other.setenv(s.server.Env()...)
	if r := other.pipe(lockfile, "restore", "-"); r.code != 1 || !strings.Contains(r.stderr, "--yes") {
		t.Errorf("restore did not want consent: %v", r)
	}
	if r := other.pipe(lockfile, "restore", "-", "--yes"); r.code != 0 {
		t.Fatal(r)
	}
	if got := other.ok("lock"); got != lockfile {
		t.Errorf("the restored home locks as\n%s\nnot\n%s", got, lockfile)
	}
}

func TestOneBadTargetDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	contains(t, s.fails(1, `did you mean "lint"?`, "install", "notes", "lnit", "--yes").stdout, "notes installed")
	outcome := runJSON[map[string][]struct{ Name string }](s.user, "install", "notes", "lnit", "lint", "--yes")
	for list, name := range map[string]string{"done": "lint", "failed": "lnit", "skipped": "notes"} {
		if got := outcome[list]; len(got) != 1 || got[0].Name != name {
			t.Errorf("%s is %v, want %s", list, got, name)
		}
	}
}

func TestMistypedNamesAreNotTakenInSilence(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.installAcme(`{"db": {"command": "true", "env": {"KEY": "${ACME_KEY}"}}}`)
	contains(t, u.pipe("value", "set", "acme", "ACME_KYE").stderr, "does not declare ACME_KYE, and still needs ACME_KEY")
	if r := u.pipe("value", "set", "acme", "ACME_KEY"); r.code != 0 || r.stderr != "" {
		t.Error(r)
	}
	u.fails(2, "an argument is empty", "set", "acme", "")
	u.fails(1, `did you mean "acme"?`, "logs", "acne")
	u.ok("remove", "acme")
	contains(t, u.ok("logs", "acme"), "removed")
}

func TestHelpFitsEightyColumns(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, command := range append(u.commands(), "") {
		for line := range strings.Lines(u.ok(strings.Fields("help " + command)...)) {
			if len(line) > 80+len("\n") && !strings.HasPrefix(line, `Use "`) { // that line is cobra's
				t.Errorf("help %s: %q", command, line)
			}
		}
	}
}

func TestJSONHasItsKeysAndNoNull(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.ok("install", "notes", "--yes")
	hasKeys := func(object map[string]any, keys string) {
		t.Helper()
		for key := range strings.FieldsSeq(keys) {
			if _, ok := object[key]; !ok {
				t.Errorf("no key %q in %v", key, object)
			}
		}
	}
	hasKeys(runJSON[[]map[string]any](s.user, "search")[0], "name marketplace description version category tags installed")
	for _, target := range []string{"notes", "lint", "no-such-plugin"} {
		hasKeys(runJSON[map[string]any](s.user, "info", target), `name version description author license tags format source
			marketplace commit installable reason installed enabled pinned path dataPath skills mcpServers otherParts diagnostics`)
	}
	contains(t, runJSON[struct{ Error string }](s.user, "list", "no-such-plugin").Error, "unknown plugin")

	for _, u := range []*user{s.user, newUser(t)} {
		for _, command := range []string{
			"search", "search zzz", "info lint", "list", "marketplace list", "marketplace refresh", "update --check", "update",
			"status", "logs", "skills", "policy", "approvals", "mcp config", "agent list", "doctor", "lock", "version", "enable notes",
		} {
			if value := runJSON[any](u, strings.Fields(command)...); holdsNull(value) {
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
	u := newUser(t)
	for command, message := range map[string]string{
		"instal x":                       "did you mean install?",
		"marketplace ad x":               "did you mean add?",
		"install":                        "too few arguments",
		"install a b --as c":             "--as names one plugin",
		"remove a b":                     `unexpected argument "b"`,
		"list --nope":                    "unknown flag",
		"marketplace add x --catalog vs": "codex, claude, copilot",
		"agent connect emacs":            "choose claude, codex or copilot",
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
		if r := u.fails(2, message, strings.Fields(command)...); r.stdout != "" {
			t.Errorf("bad usage wrote to stdout: %v", r)
		}
	}
}

func TestHelpAndManualNeedNoHome(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.setenv("HOME=", "PLUGRACK_HOME=")
	contains(t, u.ok(), "Usage:", "marketplace")
	contains(t, u.ok("version"), "plugrack ")
	contains(t, u.ok("completion", "bash"), "__complete")
	contains(t, u.ok("man"), ".TH PLUGRACK 1", "plugrack marketplace add SOURCE", `\-\-sparse`)
	u.fails(1, "PLUGRACK_HOME", "list")
}

func TestCompletionKnowsNames(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.ok("install", "lint", "--yes")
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
		words := strings.Fields(s.ok(append([]string{"__complete"}, strings.Split(line, " ")...)...))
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
	cmd := newUser(t).command("lock")
	cmd.Stdout = full
	if r := start(t, cmd).wait(); r.code != 1 || !strings.Contains(r.stderr, "no space left") {
		t.Error(r)
	}
}

func TestStatusPrintsItsJSONWhenAServerFails(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.ok("install", "notes", "lint", "--yes")
	follower := s.start("logs", "lint", "--follow", "--json")

	contains(t, s.fails(1, "not everything loaded in lint", "status", "--json").stdout, `"state": "failed"`, "exited 3")
	s.ok("status", "notes")
	contains(t, s.ok("list"), "failed", "no rules file")

	waitFor(t, "the server's stderr in the log", func() bool { return strings.Contains(follower.stdout.String(), "exited 3") })
	follower.signal(syscall.SIGINT)
	r := follower.wait()
	for line := range strings.Lines(r.stdout) {
		if r.code != 130 || !json.Valid([]byte(line)) {
			t.Fatalf("want an object on each line, and exit 130: %v", r)
		}
	}
}
