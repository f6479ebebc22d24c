package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func commandsManual(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(repoRoot, "docs", "commands.md"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTourInTheManualRuns(t *testing.T) {
	t.Parallel()
	_, tour, _ := strings.Cut(commandsManual(t), "```sh\n")
	tour, _, _ = strings.Cut(tour, "```")
	u := newUser(t)
	if err := os.Symlink(binary(t), filepath.Join(u.bin, "plugrack")); err != nil {
		t.Fatal(err)
	}
	shell := exec.CommandContext(t.Context(), "sh", "-exc", tour)
	shell.Dir, shell.Env = u.dir, u.env
	if r := start(t, shell).wait(); r.code != 0 {
		t.Fatal(r)
	}
	contains(t, u.ok("skills"), "plugin:notes:take-notes\toff")
}

func TestManualNamesEveryCommandAndFlag(t *testing.T) {
	t.Parallel()
	manual := commandsManual(t)
	page := strings.ReplaceAll(newUser(t).ok("man"), `\-`, "-")
	commands := regexp.MustCompile(`(?m)^\.SS \\&plugrack ([a-z]+(?: [a-z]+\b)?)`).FindAllStringSubmatch(page, -1)
	if len(commands) == 0 {
		t.Fatalf("no command in:\n%s", page)
	}
	for _, command := range commands {
		if !strings.Contains(manual, "`"+command[1]) {
			t.Errorf("docs/commands.md lacks the command %s", command[1])
		}
	}
	for _, flag := range regexp.MustCompile(`--[a-z-]+`).FindAllString(page, -1) {
		if !strings.Contains(manual, "`"+flag) {
			t.Errorf("docs/commands.md lacks the flag %s", flag)
		}
	}
}
