package fetch

import (
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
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

func TestProxyFollowsGitsRules(t *testing.T) {
	for _, name := range []string{"https_proxy", "no_proxy", "ALL_PROXY", "all_proxy"} {
		t.Setenv(name, "")
	}
	t.Setenv("HTTPS_PROXY", "http://127.0.0.1:1")
	t.Setenv("NO_PROXY", "near.example")
	config, err := parseConfig("config", `
[http "https://*.acme.example/open"]
	proxy =
[http "https://*.acme.example"]
	proxy = socks5://127.0.0.1:2`)
	must(t, err)
	for address, want := range map[string]string{
		"https://far.example/r":             "http://127.0.0.1:1",
		"https://near.example/r":            "<nil>",
		"https://git.acme.example/r":        "socks5://127.0.0.1:2",
		"https://git.acme.example/opener/r": "socks5://127.0.0.1:2",
		"https://git.acme.example/open/r":   "<nil>",
	} {
		u, err := url.Parse(address)
		must(t, err)
		transport, err := gitConfig(config).route(u).newPool()
		must(t, err)
		if got, err := transport.Proxy(&http.Request{URL: u}); fmt.Sprint(got) != want {
			t.Errorf("%s goes by %v (%v), want %s", address, got, err, want)
		}
	}
}

// Go reads the system's authorities once. Have it do so before a test names the test server's in SSL_CERT_FILE.
func TestMain(m *testing.M) {
	_, _ = x509.SystemCertPool()
	m.Run()
}

func TestCompanyAuthority(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{"a": "a"})
	try := func(certFile, caInfo string) error {
		t.Setenv("SSL_CERT_FILE", certFile)
		t.Setenv("GIT_SSL_CAINFO", caInfo)
		return openError(t.Context(), t, newClient(t), "acme/tools")
	}
	wantError(t, try("", ""), nil, "not trusted", "SSL_CERT_FILE")
	wantError(t, try("", server.ConfigFile()), nil, "no PEM certificate", "GIT_SSL_CAINFO")
	must(t, try(server.CertFile(), ""))
	must(t, try("", server.CertFile()))
	appendConfig(t, server, "[http]\nsslCAInfo = "+server.CertFile()+"\n")
	must(t, try("", ""))
}
