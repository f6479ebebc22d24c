package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func manualPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(harness.RepoRoot(), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// linkBinary puts plugrack on the user's PATH.
func linkBinary(u *harness.User) {
	u.T.Helper()
	if err := os.Symlink(harness.Binary(u.T), filepath.Join(u.Bin, "plugrack")); err != nil {
		u.T.Fatal(err)
	}
}

func TestTourInTheManualRuns(t *testing.T) {
	t.Parallel()
	_, tour, _ := strings.Cut(manualPage(t, "docs/commands.md"), "```sh\n")
	tour, _, _ = strings.Cut(tour, "```")
	u := harness.NewUser(t)
	linkBinary(u)
	shell := exec.CommandContext(t.Context(), "sh", "-exc", tour)
	shell.Dir = u.Dir
	shell.Env = u.Env
	if r := harness.Start(t, shell).Wait(); r.Code != 0 {
		t.Fatal(r)
	}
	harness.Contains(t, u.OK("skills"), "plugin:notes:take-notes\toff")
}

// commands lists every command, as in "marketplace add".
func commands(u *harness.User) (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^\.SS \\&plugrack ([a-z]+(?: [a-z]+\b)?)`).FindAllStringSubmatch(u.OK("man"), -1) {
		names = append(names, match[1])
	}
	if len(names) == 0 {
		u.T.Fatal("the manual page names no command")
	}
	return names
}

func TestManualNamesEveryCommandAndFlag(t *testing.T) {
	t.Parallel()
	manual := manualPage(t, "docs/commands.md")
	u := harness.NewUser(t)
	for _, command := range commands(u) {
		if !strings.Contains(manual, "`"+command) {
			t.Errorf("docs/commands.md lacks the command %s", command)
		}
	}
	page := strings.ReplaceAll(u.OK("man"), `\-`, "-")
	for _, flag := range regexp.MustCompile(`--[a-z-]+`).FindAllString(page, -1) {
		if !strings.Contains(manual, "`"+flag) {
			t.Errorf("docs/commands.md lacks the flag %s", flag)
		}
	}
}

var (
	relativeLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor  = regexp.MustCompile(`[^a-z0-9 -]`)
)

func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages, err := fs.Glob(os.DirFS(harness.RepoRoot()), "docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	for _, page := range pages {
		harness.Contains(t, manualPage(t, "README.md"), "("+page+")")
	}
	for _, page := range append(pages, "README.md", "CHANGELOG.md") {
		for _, link := range relativeLink.FindAllStringSubmatch(manualPage(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			text := manualPage(t, target)
			if anchor := link[2]; anchor != "" && !slices.Contains(anchors(text), anchor) {
				t.Errorf("%s links to #%s, which %s lacks", page, anchor, target)
			}
		}
	}
}
