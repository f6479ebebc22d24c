package git

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/internal/transfer"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

// viaGit is a harmless setting that only git can apply.
const viaGit = "[http]\nuserAgent = git/test\n"

// setUp is a server, and what a user does to reach it.
type setUp struct {
	server fetchtest.Options
	// prepare returns the URL to use, if it is not acme/tools on GitHub.
	prepare func(*testing.T, *fetchtest.Server, *fetchtest.Repo) string
	fails   bool
	newGit  bool // it fails with an old git, and then for plugrack too
}

func withConfig(text string) func(*testing.T, *fetchtest.Server, *fetchtest.Repo) string {
	return func(t *testing.T, server *fetchtest.Server, repo *fetchtest.Repo) string {
		appendConfig(t, server, strings.NewReplacer("$URL", server.URL, "$CERT", server.CertFile(), "$DIR", repo.Dir).Replace(text))
		return ""
	}
}

// untrusted is withConfig for a server whose certificate the environment does not name.
func untrusted(text string) func(*testing.T, *fetchtest.Server, *fetchtest.Repo) string {
	return func(t *testing.T, server *fetchtest.Server, repo *fetchtest.Repo) string {
		must(t, os.Unsetenv("SSL_CERT_FILE"))
		must(t, os.Unsetenv("GIT_SSL_CAINFO"))
		return withConfig(text)(t, server, repo)
	}
}

// admitting answers with status, and the challenge if there is one, unless the request is admitted.
func admitting(admitted func(*http.Request) bool, status int, challenge string) fetchtest.Options {
	return fetchtest.Options{Intercept: func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if admitted(r) {
			git.ServeHTTP(w, r)
			return
		}
		if challenge != "" {
			w.Header().Set("WWW-Authenticate", challenge)
		}
		w.WriteHeader(status)
	}}
}

func hasPassword(r *http.Request) bool {
	_, password, _ := r.BasicAuth()
	return password == private.Password
}

const goodHelper = "[credential]\nhelper = \"!echo username=acme; echo password=s3cret #\"\n"

func setUps() map[string]setUp {
	return map[string]setUp{
		"an unknown authority":                 {prepare: untrusted(""), fails: true},
		"sslVerify off":                        {prepare: untrusted("[http]\nsslVerify = false\n")},
		"sslVerify off for another":            {prepare: untrusted("[http \"https://other.example\"]\nsslVerify = false\n"), fails: true},
		"sslCAInfo":                            {prepare: untrusted("[http \"$URL\"]\nsslCAInfo = $CERT\n")},
		"sslCAInfo, protocol v0":               {prepare: untrusted("[http]\nsslCAInfo = $CERT\n"), server: fetchtest.Options{V0: true}},
		"a private repository under sslCAInfo": {server: private, prepare: untrusted("[http]\nsslCAInfo = $CERT\n" + goodHelper)},
		"GIT_SSL_NO_VERIFY": {prepare: func(t *testing.T, server *fetchtest.Server, repo *fetchtest.Repo) string {
			t.Setenv("GIT_SSL_NO_VERIFY", "1")
			return untrusted("")(t, server, repo)
		}},
		"git -c": {prepare: func(t *testing.T, server *fetchtest.Server, repo *fetchtest.Repo) string {
			t.Setenv("GIT_CONFIG_PARAMETERS", "'http.sslverify=false'")
			return untrusted("")(t, server, repo)
		}},
		"conda's system config": {prepare: func(t *testing.T, server *fetchtest.Server, repo *fetchtest.Repo) string {
			t.Setenv("GIT_CONFIG_SYSTEM", server.ConfigFile())
			t.Setenv("GIT_CONFIG_NOSYSTEM", "0")
			t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
			untrusted("[http]\nsslVerify = true\nsslCAInfo = $CERT\nsslCAPath = $CERT\n")(t, server, repo)
			return repo.URL
		}},
		"no client certificate": {server: fetchtest.Options{ClientCertificate: true}, prepare: withConfig(""), fails: true},
		"a client certificate": {server: fetchtest.Options{ClientCertificate: true}, prepare: func(t *testing.T, server *fetchtest.Server, _ *fetchtest.Repo) string {
			appendConfig(t, server, fmt.Sprintf("[http]\nsslCert = %[1]s\nsslKey = %[1]s\n", clientCertificate(t)))
			return ""
		}},
		"a cookie": {
			server: admitting(func(r *http.Request) bool { return r.Header.Get("Cookie") == "o=yes" }, http.StatusForbidden, ""),
			prepare: func(t *testing.T, server *fetchtest.Server, _ *fetchtest.Repo) string {
				file := filepath.Join(t.TempDir(), "cookies")
				must(t, os.WriteFile(file, []byte("127.0.0.1\tFALSE\t/\tTRUE\t0\to\tyes\n"), 0o600))
				appendConfig(t, server, "[http]\ncookieFile = "+file+"\n")
				return ""
			},
		},
		"proactiveAuth": {
			server: admitting(hasPassword, http.StatusNotFound, ""), prepare: withConfig("[http]\nproactiveAuth = basic\n" + goodHelper), newGit: true,
		},
		"a helper that reads wwwauth[]": {
			server:  admitting(hasPassword, http.StatusUnauthorized, `Basic realm="staff"`),
			prepare: withConfig("[credential]\nhelper = \"!grep -q staff && echo username=acme && echo password=s3cret #\"\n"), newGit: true,
		},
		"a helper that gives a bearer token": {
			server:  admitting(func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer s3cret" }, http.StatusUnauthorized, "Bearer"),
			prepare: withConfig("[credential]\nhelper = \"!echo 'capability[]=authtype'; echo authtype=Bearer; echo credential=s3cret #\"\n"), newGit: true,
		},
		"a Digest login": {
			server: admitting(func(r *http.Request) bool {
				return strings.HasPrefix(r.Header.Get("Authorization"), `Digest username="acme"`)
			},
				http.StatusUnauthorized, `Digest realm="git", nonce="1"`),
			prepare: withConfig(goodHelper),
		},
		"a user name in the URL": {server: private, prepare: func(t *testing.T, server *fetchtest.Server, repo *fetchtest.Repo) string {
			appendConfig(t, server, goodHelper)
			return strings.Replace(repo.URL, "//", "//acme@", 1)
		}},
		"a login in insteadOf, through git": {server: private, prepare: func(t *testing.T, server *fetchtest.Server, _ *fetchtest.Repo) string {
			appendConfig(t, server, viaGit+fmt.Sprintf("[url %q]\ninsteadOf = work:\n", strings.Replace(server.URL, "//", "//acme:s3cret@", 1)+"/"))
			return "work:acme/tools"
		}},
		"http.proxy": {prepare: func(t *testing.T, server *fetchtest.Server, _ *fetchtest.Repo) string {
			appendConfig(t, server, "[http]\nproxy = http://acme:s3cret@"+startProxy(t, server, "s3cret")+"\n")
			return proxiedURL
		}},
		"a remote helper": {prepare: func(t *testing.T, server *fetchtest.Server, repo *fetchtest.Repo) string {
			useRemoteHelper(t)
			return withConfig("[url \"vault::$DIR\"]\ninsteadOf = https://github.com/acme/tools\n")(t, server, repo)
		}},
		"a remote helper that is forbidden": {fails: true, prepare: func(t *testing.T, server *fetchtest.Server, repo *fetchtest.Repo) string {
			useRemoteHelper(t)
			return withConfig("[protocol \"vault\"]\nallow = never\n[url \"vault::$DIR\"]\ninsteadOf = https://github.com/acme/tools\n")(t, server, repo)
		}},
		"plink": {prepare: func(t *testing.T, _ *fetchtest.Server, repo *fetchtest.Repo) string {
			useSSH(t, "exit 1")
			t.Setenv("GIT_SSH", writeScript(t, "plink", `[ "$1" = -P ] || exit 1; for last; do :; done; exec sh -c "git ${last#git-}"`))
			must(t, os.Unsetenv("GIT_SSH_COMMAND"))
			must(t, os.Unsetenv("GIT_SSH_VARIANT"))
			return "ssh://forge:2222" + repo.Dir
		}},
		"a plain file server": {prepare: func(t *testing.T, server *fetchtest.Server, repo *fetchtest.Repo) string {
			repo.Git("update-server-info")
			fileServer := http.FileServer(http.Dir(server.Root))
			dumb := fetchtest.New(t, fetchtest.Options{Intercept: func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
				fileServer.ServeHTTP(w, r)
			}})
			return dumb.URL + "/acme/tools.git"
		}},
		"a server that insists on thin-pack":     {server: needingThinPack(false), prepare: withConfig("")},
		"a server that insists on thin-pack, v0": {server: needingThinPack(true), prepare: withConfig("")},
	}
}

func needingThinPack(v0 bool) fetchtest.Options {
	o := admitting(func(r *http.Request) bool {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		return !bytes.Contains(body, []byte("want ")) || bytes.Contains(body, []byte("thin-pack"))
	}, http.StatusInternalServerError, "")
	o.V0 = v0
	return o
}

// useRemoteHelper installs git-remote-vault, which serves a local repository, and returns the file that shows it has run.
func useRemoteHelper(t *testing.T) (ran string) {
	ran = filepath.Join(t.TempDir(), "ran")
	helper := writeScript(t, "git-remote-vault", fmt.Sprintf(`touch '%s'
read -r _; printf 'connect\n\n'
read -r _; echo
exec git upload-pack "$2"`, ran))
	t.Setenv("PATH", filepath.Dir(helper)+":"+os.Getenv("PATH"))
	return ran
}

func clientCertificate(t *testing.T) (file string) {
	public, key, err := ed25519.GenerateKey(nil)
	must(t, err)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, key)
	must(t, err)
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	file = filepath.Join(t.TempDir(), "me.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey})...)
	must(t, os.WriteFile(file, both, 0o600))
	return file
}

func TestGitCloneAndPlugrackAgree(t *testing.T) {
	for name, s := range setUps() {
		t.Run(name, func(t *testing.T) {
			server, repo := serve(t, s.server)
			repo.Commit(files{"a": "a"})
			url := cmp.Or(s.prepare(t, server, repo), GitHubURL+"acme/tools")
			said, cloneErr := command(t.Context(), "git", "clone", "--quiet", url, t.TempDir()).CombinedOutput()
			if (cloneErr != nil) != s.fails && !s.newGit {
				t.Fatalf("git clone: %v\n%s", cloneErr, said)
			}
			c := newClient(t)
			if cloneErr == nil {
				wantFetched(t, open(t, c, url), "a", "a")
				return
			}
			err := openError(t.Context(), t, c, url)
			wantError(t, err, nil)
			wantNoSecret(t, err)
			t.Log("both fail: ", err)
		})
	}
}

func TestOnlyTheUsersOwnRuleChoosesARemoteHelper(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	inner := repo.Commit(files{"a": "a"})
	ran := useRemoteHelper(t)
	appendConfig(t, server, "[protocol]\nallow = always\n[url \"\"]\ninsteadOf = bare:\n[url \"vau\"]\ninsteadOf = half:\n")
	for _, url := range []string{"vault::" + repo.Dir, "vault://" + repo.Dir, "bare:vault::" + repo.Dir, "half:lt::" + repo.Dir} {
		wantError(t, openError(t.Context(), t, newClient(t), url), nil, "not supported")
	}
	repo.Commit(files{"sub": fetchtest.Submodule(inner), ".gitmodules": "[submodule \"s\"]\npath = sub\nurl = vault::" + repo.Dir})
	wantError(t, open(t, newClient(t), "acme/tools").Mount(t.Context(), "sub"), nil, "not supported")

	appendConfig(t, server, "[url \"vault::\"]\ninsteadOf = mine:\n")
	wantError(t, openError(background(t), t, newClient(t), "mine:"+repo.Dir), ErrDeferred)
	if _, err := os.Stat(ran); err == nil {
		t.Error("the helper ran")
	}
}

func TestGitsHTTPFetchesOnlyWhatIsWantedWithinTheBudget(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{"small": "s", "large": noise(1, 2<<20)})
	appendConfig(t, server, viaGit)
	tree := open(t, newClient(t), "acme/tools")
	wantFetched(t, tree, "small", "s")
	if server.Bytes() > 20_000 || server.Connections() != 1 {
		t.Errorf("took %d bytes over %d connections", server.Bytes(), server.Connections())
	}
	wantRequests(t, server, 4)
	wantError(t, tree.Fetch(background(t), "large"), transfer.ErrBudget)
	wantFetched(t, tree, "large", noise(1, 2<<20))
}

func TestGitFetchIsHeldToTheSizeLimit(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{V0: true})
	repo.Commit(files{"large": noise(1, 2<<20)})
	appendConfig(t, server, viaGit)
	c := newClient(t)
	c.maxScratch = 1 << 20
	wantError(t, openError(t.Context(), t, c, "acme/tools"), transfer.ErrLimit)
	if _, count := cacheSize(t, c); count != 0 {
		t.Errorf("%d files are left", count)
	}
}

func TestGitAsksOnceAndNeverInTheBackground(t *testing.T) {
	server, _ := serve(t, private)
	log := filepath.Join(t.TempDir(), "log")
	t.Setenv("GIT_ASKPASS", writeScript(t, "askpass", fmt.Sprintf("echo \"$1\" >>'%s'; echo wr0ng", log)))
	appendConfig(t, server, viaGit+fmt.Sprintf("[credential]\nhelper = \"!echo helper $1 >>'%s' #\"\n", log))
	c := newClient(t)
	wantError(t, openError(WithPrompts(background(t), true), t, c, "acme/tools"), ErrAuth)
	if asked, err := os.ReadFile(log); err == nil {
		t.Fatalf("in the background, git ran:\n%s", asked)
	}
	wantError(t, openError(WithPrompts(t.Context(), true), t, c, "acme/tools"), ErrAuth)
	if asked, _ := os.ReadFile(log); bytes.Count(asked, []byte("Password")) != 1 {
		t.Errorf("git asked:\n%s", asked)
	}
}

func TestGitHubsTokenReachesGitAndNoHelper(t *testing.T) {
	server, repo := serve(t, admitting(hasPassword, http.StatusUnauthorized, `Basic realm="git"`))
	repo.Commit(files{"a": "a"})
	// With no insteadOf, the proxy leads github.com to the server.
	settings := "[http]\nsslVerify = false\nproxy = http://acme:x@" + startProxy(t, server, "x") + "\n"
	must(t, os.WriteFile(server.ConfigFile(), []byte(settings), 0o600))
	t.Setenv("GH_TOKEN", "s3cret")
	must(t, openError(background(t), t, newClient(t), "acme/tools"))
	wantError(t, openError(t.Context(), t, newClient(t), proxiedURL), ErrAuth)

	actions := useHelper(t, server, "https://"+GitHubHost, private.Password)
	must(t, openError(t.Context(), t, newClient(t), "acme/tools"))
	if actions() != "" {
		t.Errorf("the helper was told %q", actions())
	}
	t.Setenv("GH_TOKEN", "expired")
	must(t, openError(t.Context(), t, newClient(t), "acme/tools"))
	if got := actions(); !strings.HasPrefix(got, "get store") || strings.Contains(got, "erase") {
		t.Errorf("after a bad token, the helper was told %q", got)
	}
}
