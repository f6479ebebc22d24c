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

// commands lists every command, as in "marketplace add".
func (u *user) commands() (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^\.SS \\&plugrack ([a-z]+(?: [a-z]+\b)?)`).FindAllStringSubmatch(u.ok("man"), -1) {
		names = append(names, match[1])
	}
	if len(names) == 0 {
		u.t.Fatal("the manual page names no command")
	}
	return names
}

func TestManualNamesEveryCommandAndFlag(t *testing.T) {
	t.Parallel()
	manual := commandsManual(t)
	u := newUser(t)
	for _, command := range u.commands() {
		if !strings.Contains(manual, "`"+command) {
			t.Errorf("docs/commands.md lacks the command %s", command)
		}
	}
	page := strings.ReplaceAll(u.ok("man"), `\-`, "-")
	for _, flag := range regexp.MustCompile(`--[a-z-]+`).FindAllString(page, -1) {
		if !strings.Contains(manual, "`"+flag) {
			t.Errorf("docs/commands.md lacks the flag %s", flag)
		}
	}
}
