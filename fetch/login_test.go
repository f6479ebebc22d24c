package fetch

import (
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

var private = fetchtest.Options{User: "acme", Password: "s3cret"}

// useHelper installs a credential helper for one server, and returns what it has been asked to do.
func useHelper(t *testing.T, config *fetchtest.Server, forURL, password string) func() string {
	t.Helper()
	log := filepath.Join(t.TempDir(), "log")
	helper := writeScript(t, "helper", fmt.Sprintf("echo $1 >>'%s'\necho username=acme\necho password=%s\n", log, password))
	appendConfig(t, config, fmt.Sprintf("[credential %q]\nhelper = %s\n", forURL, helper))
	return func() string {
		actions, _ := os.ReadFile(log)
		return strings.Join(strings.Fields(string(actions)), " ")
	}
}

func TestCredentialHelperIsAskedOnceAndToldTheOutcome(t *testing.T) {
	t.Setenv("GIT_ASKPASS", "")
	for password, want := range map[string]string{"s3cret": "get store", "wr0ng": "get erase"} {
		server, repo := serve(t, private)
		repo.Commit(files{"a": "a"})
		actions := useHelper(t, server, server.URL, password)
		err := openError(t.Context(), t, newClient(t), "acme/tools")
		if password == private.Password {
			must(t, err)
		} else if wantError(t, err, ErrAuth, "refused the login"); strings.Contains(err.Error(), password) {
			t.Errorf("the error shows the password: %v", err)
		}
		if actions() != want {
			t.Errorf("with %s the helper was told %q, want %q", password, actions(), want)
		}
	}
}

func TestWithoutALoginNothingPrompts(t *testing.T) {
	t.Setenv("GIT_ASKPASS", "")
	server, _ := serve(t, private)
	wantError(t, openError(t.Context(), t, newClient(t), "acme/tools"), ErrAuth, "private or does not exist", "credential helper")

	actions := useHelper(t, server, server.URL, private.Password)
	wantError(t, openError(WithPrompts(WithBudget(t.Context(), 1<<20)), t, newClient(t), "acme/tools"), ErrAuth)
	if actions() != "" {
		t.Errorf("background work ran the helper: %s", actions())
	}
}

func TestRepositoryInTheCurrentDirectoryIsNoSourceOfHelpers(t *testing.T) {
	t.Setenv("GIT_ASKPASS", "")
	_, repo := serve(t, private)
	repo.Commit(files{"a": "a"})
	t.Chdir(t.TempDir())
	setUp := `git init -q && git config credential.helper '!echo username=acme; echo password=s3cret #'`
	must(t, exec.CommandContext(t.Context(), "sh", "-c", setUp).Run())
	wantError(t, openError(t.Context(), t, newClient(t), "acme/tools"), ErrAuth)
}

func TestTokenIsForGitHubAlone(t *testing.T) {
	t.Setenv("GH_TOKEN", "")
	t.Setenv("GITHUB_TOKEN", "t0ken")
	for host, want := range map[string]bool{"github.com": true, "github.com.acme.example": false, "gist.github.com": false, "github.com:8443": false} {
		l := newLogin(&url.URL{Scheme: "https", Host: host}, nil, newTurn())
		if found := l.find(t.Context(), &attempts{helper: true}); (found != nil && found.password == "t0ken") != want {
			t.Errorf("%s got %+v", host, found)
		}
	}
}

func TestTokenForOtherRepositoriesGivesWayToTheHelper(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{Intercept: func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if _, password, _ := r.BasicAuth(); password != private.Password {
			git = http.NotFoundHandler()
		}
		git.ServeHTTP(w, r)
	}})
	repo.Commit(files{"a": "a"})
	useHelper(t, server, server.URL, private.Password)
	c := newClient(t)
	r, err := c.remote(source(t, "acme/tools"))
	must(t, err)
	r.transport.(*httpsTransport).at.Load().login.current.Store(&credential{password: "narrow", isToken: true})
	wantFetched(t, open(t, c, "acme/tools"), "a", "a")
}

func TestLoginFromTheUsersOwnConfig(t *testing.T) {
	for _, config := range []string{
		"[url \"https://acme:s3cret@HOST/acme/\"]\ninsteadOf = https://github.com/acme/\n",
		"[http \"https://HOST\"]\nextraHeader = Authorization: Basic YWNtZTpzM2NyZXQ=\n",
	} {
		server, repo := serve(t, private)
		repo.Commit(files{"a": "a"})
		appendConfig(t, server, strings.ReplaceAll(config, "HOST", strings.TrimPrefix(server.URL, "https://")))
		must(t, openError(t.Context(), t, newClient(t), "acme/tools"))
	}
}

func redirectTo(base string) func(http.ResponseWriter, *http.Request, http.Handler) {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, base+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	}
}

func TestCredentialsDoNotFollowARedirect(t *testing.T) {
	elsewhere, repo := serve(t, fetchtest.Options{Intercept: func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if r.Header.Get("Authorization")+r.Header.Get("Private-Token") != "" {
			t.Errorf("another host was sent %v", r.Header)
		}
		git.ServeHTTP(w, r)
	}})
	repo.Commit(files{"a": "a"})
	moved := private
	moved.Intercept = redirectTo(elsewhere.URL)
	server, _ := serve(t, moved)
	useHelper(t, server, server.URL, private.Password)
	appendConfig(t, server, fmt.Sprintf("[http %q]\nextraHeader = Private-Token: x\n", server.URL))
	wantFetched(t, open(t, newClient(t), "acme/tools"), "a", "a")
}

func TestRedirectToAPrivateHostUsesThatHostsLogin(t *testing.T) {
	elsewhere, repo := serve(t, private)
	repo.Commit(files{"a": "a"})
	server, _ := serve(t, fetchtest.Options{Intercept: redirectTo(elsewhere.URL)})
	useHelper(t, server, elsewhere.URL, private.Password)
	wantFetched(t, open(t, newClient(t), "acme/tools"), "a", "a")
}
