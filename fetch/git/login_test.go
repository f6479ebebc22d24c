package git

import (
	"errors"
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
	for password, want := range map[string]string{"s3cret": "get store", "wr0ng": "get erase"} {
		server, repo := serve(t, private)
		repo.Commit(files{"a": "a"})
		actions := useHelper(t, server, server.URL, password)
		err := openError(t.Context(), t, newClient(t), "acme/tools")
		if password == private.Password {
			must(t, err)
		} else {
			wantError(t, err, ErrAuth, "refused the login")
		}
		if strings.Contains(fmt.Sprint(err), password) {
			t.Errorf("the error shows the password: %v", err)
		}
		if actions() != want {
			t.Errorf("with %s the helper was told %q, want %q", password, actions(), want)
		}
	}
}

func TestWithoutALoginNothingPrompts(t *testing.T) {
	server, _ := serve(t, private)
	wantError(t, openError(t.Context(), t, newClient(t), "acme/tools"), ErrAuth, "private or does not exist", "credential helper")

	actions := useHelper(t, server, server.URL, private.Password)
	wantError(t, openError(WithPrompts(background(t), true), t, newClient(t), "acme/tools"), ErrAuth)
	if actions() != "" {
		t.Errorf("background work ran the helper: %s", actions())
	}
}

func TestRepositoryInTheCurrentDirectoryIsNoSourceOfHelpers(t *testing.T) {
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
		found := new(login).find(t.Context(), challenge{url: &url.URL{Scheme: "https", Host: host}}, &attempts{netrc: true, helper: true})
		if (found != nil && found.password == "t0ken") != want {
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
	r, err := c.remote(t.Context(), GitHubURL+"acme/tools")
	must(t, err)
	r.endpoint.Load().login.current.Store(&credential{password: "narrow"})
	wantFetched(t, open(t, c, "acme/tools"), "a", "a")
}

func TestLoginFromTheUsersOwnConfig(t *testing.T) {
	for _, config := range []string{
		"[url \"https://acme:s3cre%74@HOST/acme/\"]\ninsteadOf = git@forge:\ninsteadOf = https://github.com/acme/\n",
		"[url \"https://acme:s3cret@HOST/acme/\"]\ninsteadOf = https://github.com/acme/\n",
		"[http \"https://HOST\"]\nextraHeader = Authorization: Basic YWNtZTpzM2NyZXQ=\n",
	} {
		server, repo := serve(t, private)
		repo.Commit(files{"a": "a"})
		appendConfig(t, server, strings.ReplaceAll(config, "HOST", strings.TrimPrefix(server.URL, "https://")))
		must(t, openError(t.Context(), t, newClient(t), "acme/tools"))
	}
}

func wantNoSecret(t *testing.T, err error) {
	t.Helper()
	if text := fmt.Sprint(err); strings.Contains(text, private.Password) || strings.Contains(text, "YWNtZTpzM2NyZXQ") {
		t.Errorf("the error shows a secret: %v", err)
	}
}

func TestServerThatRepeatsTheLoginIsNotQuoted(t *testing.T) {
	echo := private
	echo.Intercept = func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Error(w, "s3cret lacks a scope: "+r.Header.Get("Authorization"), http.StatusForbidden)
	}
	server, _ := serve(t, echo)
	useHelper(t, server, server.URL, private.Password)
	err := openError(t.Context(), t, newClient(t), "acme/tools")
	wantError(t, err, nil, "lacks a scope")
	wantNoSecret(t, err)
}

func TestUserNameInTheURLChoosesTheAccount(t *testing.T) {
	server, repo := serve(t, private)
	repo.Commit(files{"a": "a"})
	appendConfig(t, server, "[credential]\nhelper = "+writeScript(t, "helper", "grep -q username=acme && echo password=s3cret"))
	wantError(t, openError(t.Context(), t, newClient(t), repo.URL), ErrAuth)
	must(t, openError(t.Context(), t, newClient(t), strings.Replace(repo.URL, "//", "//acme@", 1)))
}

func TestHelperInAnIncludeIf(t *testing.T) {
	server, repo := serve(t, private)
	repo.Commit(files{"a": "a"})
	helper := writeScript(t, "helper", "echo username=acme; echo password=s3cret")
	must(t, os.WriteFile(server.ConfigFile()+"-work", []byte("[credential]\nhelper = "+helper), 0o600))
	appendConfig(t, server, "[includeIf \"hasconfig:remote.*.url:https://github.com/acme/**\"]\npath = gitconfig-work\n")
	c := newClient(t)
	must(t, openError(t.Context(), t, c, "acme/tools"))
	wantError(t, openError(t.Context(), t, c, "other/tools"), ErrAuth)
}

func TestNetrc(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	_, repo := serve(t, private)
	repo.Commit(files{"a": "a"})
	for text, want := range map[string]error{
		"machine other login a password #b\r\nmachine 127.0.0.1\r\n\tpassword s3cret\r\n\tlogin acme\r\n":      nil,
		"# a note\nmacdef init\nmachine\n\nmachine 127.0.0.1 login acme account a password \"s3\\cret\" # why": nil,
		"machine 127.0.0.1 login acme\nmachine other password s3cret":                                          ErrAuth,
		"machine 127.0.0.1\ndefault login acme password s3cret":                                                ErrAuth,
	} {
		must(t, os.WriteFile(os.Getenv("HOME")+"/.netrc", []byte(text), 0o600))
		if err := openError(t.Context(), t, newClient(t), "acme/tools"); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", text, err, want)
		}
	}
}

func TestExpiredLoginIsRenewed(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusOK} {
		valid := filepath.Join(t.TempDir(), "valid")
		server, repo := serve(t, fetchtest.Options{Intercept: func(w http.ResponseWriter, r *http.Request, git http.Handler) {
			want, _ := os.ReadFile(valid)
			switch _, password, sent := r.BasicAuth(); {
			case !sent:
				answerWithPage(w, http.StatusUnauthorized)
			case password != string(want):
				answerWithPage(w, status)
			default:
				git.ServeHTTP(w, r)
			}
		}})
		repo.Commit(files{"a": "a"})
		useHelper(t, server, server.URL, "$(cat '"+valid+"')")
		must(t, os.WriteFile(valid, []byte("first"), 0o600))
		tree := open(t, newClient(t), "acme/tools")
		must(t, os.WriteFile(valid, []byte("second"), 0o600))
		wantFetched(t, tree, "a", "a")
	}
}

func answerWithPage(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "text/html")
	w.WriteHeader(status)
	fmt.Fprint(w, "<!DOCTYPE html><title>Sign in</title>")
}
