package git

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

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

	_, err := newClient(t).Open(t.Context(), Location{URL: "file://" + repo.Dir}, "", false)
	wantError(t, err, nil, "not a valid URL")
}

func TestBrokenConfigIsNamed(t *testing.T) {
	server, _ := serve(t, fetchtest.Options{})
	appendConfig(t, server, "[open\n")
	wantError(t, openError(t.Context(), t, newClient(t), "acme/tools"), nil, server.ConfigFile(), "line 3")
}

func TestOnlySettingsThatMatterLeadToGit(t *testing.T) {
	serve(t, fetchtest.Options{})
	u := &url.URL{Scheme: "https", Host: "git.acme.example", Path: "/open/r"}
	for list, plain := range map[string]bool{
		"http.postbuffer\n1":                              true,
		"http.sslverify\ntrue":                            true,
		"http.sslverify\nfalse":                           false,
		"http.settingofthefuture":                         false,
		"http.https://*.acme.example.proxy\np":            false,
		"http.https://git.acme.example:443/open.proxy\np": false,
		"http.https://git.acme.example/op.proxy\np":       true,
		"http.https://*.example.proxy\np":                 true,
	} {
		if isPlainHTTPS(parseConfigList(list+"\x00"), u) != plain {
			t.Errorf("%q: want plain to be %t", list, plain)
		}
	}
}
