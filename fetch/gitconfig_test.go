package fetch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

const awkwardConfig = "\ufeff# a comment\r\n[Core]\r\n\tsshCommand = \"ssh -i \\\"my key\\\"\" -v ; why\r\n" + `
[alias]
	lg = !git log --format='%h\t%s' \
| head
	empty =
[url "git@forge:\"x\"/"] insteadOf = "a#b"   # comment
[old.Style]
	flag
	naive = é  è  `

func TestConfigIsReadAsGitReadsIt(t *testing.T) {
	file := filepath.Join(t.TempDir(), "config")
	must(t, os.WriteFile(file, []byte(awkwardConfig), 0o600))
	out, err := exec.CommandContext(t.Context(), "git", "config", "--file", file, "--list").Output()
	must(t, err)
	settings, err := parseConfig(file, awkwardConfig)
	must(t, err)
	var got string
	for _, s := range settings {
		got += fmt.Sprintf("%s.%s=%s\n", strings.TrimSuffix(s.section+"."+s.subsection, "."), s.name, s.value)
	}
	if want := strings.Replace(string(out), "flag\n", "flag=true\n", 1); got != want {
		t.Errorf("got:\n%s\ngit reads:\n%s", got, want)
	}

	_, err = parseConfig("config", "[a]\nb = 1\nc = \"open\n")
	wantError(t, err, nil, "config, line 3")
}

func FuzzConfig(f *testing.F) {
	f.Add(awkwardConfig)
	f.Fuzz(func(t *testing.T, text string) {
		settings, _ := parseConfig("config", text)
		for _, s := range settings {
			if s.name == "" {
				t.Errorf("a setting with no name: %+v", s)
			}
		}
	})
}

func TestInsteadOfTakesTheLongestMatchFromAnyFile(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{"a": "a"})
	included := filepath.Join(filepath.Dir(server.ConfigFile()), "work")
	must(t, os.WriteFile(included, fmt.Appendf(nil, "[url \"file://%s\"]\ninsteadOf = https://github.com/acme/mirrored\n", repo.Dir), 0o600))
	appendConfig(t, server, "[include]\npath = work\n")
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "url."+repo.URL+".insteadOf")
	t.Setenv("GIT_CONFIG_VALUE_0", "work:tools")

	wantFetched(t, open(t, newClient(t), "acme/mirrored"), "a", "a")
	wantRequests(t, server, 0)
	wantFetched(t, open(t, newClient(t), "work:tools"), "a", "a")

	_, err := newClient(t).Open(t.Context(), Source{URL: "file://" + repo.Dir})
	wantError(t, err, nil, "not a valid URL")
}

func TestIncludeIfMatchesTheURLAsGitDoes(t *testing.T) {
	server, _ := serve(t, fetchtest.Options{})
	const remote = "https://git.acme.example/team/tools.git"
	must(t, os.WriteFile(filepath.Join(filepath.Dir(server.ConfigFile()), "work"), []byte("[work]\nread = yes\n"), 0o600))
	for pattern, want := range map[string]string{
		remote: "yes", "https://*.acme.example/**": "yes", "**/team/*": "yes", "https://*/**/team/[!x]ool?.git": "yes",
		"https://git.acme.example/*": "", "https://GIT.acme.example/**": "", remote + "/**": "", "https://git.acme**": "", "[": "",
	} {
		config := fmt.Appendf(nil, "[includeIf \"hasconfig:remote.*.url:%s\"]\npath = work\n", pattern)
		must(t, os.WriteFile(server.ConfigFile(), config, 0o600))
		gits, _ := command(t.Context(), false, "git", "-c", "remote.origin.url="+remote, "config", "work.read").Output()
		ours, err := loadGitConfig(remote)
		must(t, err)
		if got := ours.get("work", "", "read"); got != want || strings.TrimSpace(string(gits)) != want {
			t.Errorf("%s: we read %q and git %q, want %q", pattern, got, gits, want)
		}
	}
}
