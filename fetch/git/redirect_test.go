package git

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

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
	appendConfig(t, server, "[http]\nextraHeader = Private-Token: y\n")
	wantFetched(t, open(t, newClient(t), "acme/tools"), "a", "a")
}

func TestRedirectToAPrivateHostUsesThatHostsLogin(t *testing.T) {
	elsewhere, repo := serve(t, private)
	repo.Commit(files{"a": "a"})
	server, _ := serve(t, fetchtest.Options{Intercept: redirectTo(elsewhere.URL)})
	useHelper(t, server, elsewhere.URL, private.Password)
	wantFetched(t, open(t, newClient(t), "acme/tools"), "a", "a")
}

// renamed serves acme/old as forges do: its info/refs leads to acme/tools, which is private, and a POST gets status.
func renamed(status int) fetchtest.Options {
	return fetchtest.Options{Intercept: func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		rest, isOld := strings.CutPrefix(r.URL.RequestURI(), "/acme/old")
		switch _, password, _ := r.BasicAuth(); {
		case isOld && r.Method == http.MethodGet:
			http.Redirect(w, r, "/acme/tools.git"+rest, http.StatusMovedPermanently)
		case isOld:
			answerWithPage(w, status)
		case password != private.Password:
			answerWithPage(w, http.StatusUnauthorized)
		default:
			git.ServeHTTP(w, r)
		}
	}}
}

func TestRenamedRepositoryUsesTheLoginOfItsNewPath(t *testing.T) {
	for _, status := range []int{200, 401, 403, 404, 405} {
		server, repo := serve(t, renamed(status))
		repo.Commit(files{"a": "a"})
		actions := useHelper(t, server, server.URL+"/acme/tools.git", private.Password)
		wantFetched(t, open(t, newClient(t), "acme/old"), "a", "a")
		if actions() != "get store" {
			t.Errorf("after %d the helper was told %q", status, actions())
		}
	}
}

func TestRenamedRepositoryKeepsTheHeaderOfItsOldPath(t *testing.T) {
	server, repo := serve(t, renamed(http.StatusNotFound))
	repo.Commit(files{"a": "a"})
	appendConfig(t, server, fmt.Sprintf("[http %q]\nextraHeader = Authorization: Basic YWNtZTpzM2NyZXQ=\n", server.URL+"/acme/old"))
	wantFetched(t, open(t, newClient(t), "acme/old"), "a", "a")
}

func TestRepositoryThatMovesWhileInUseIsFollowed(t *testing.T) {
	elsewhere, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{"a": "a"})
	var moved atomic.Bool
	serve(t, fetchtest.Options{Root: elsewhere.Root, V0: true, Intercept: func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if moved.Load() {
			redirectTo(elsewhere.URL)(w, r, git)
			return
		}
		git.ServeHTTP(w, r)
	}})
	tree := open(t, newClient(t), "acme/tools")
	moved.Store(true)
	wantFetched(t, tree, "a", "a")
}

func TestSignInServiceElsewhereErasesNoLogin(t *testing.T) {
	signIn, _ := serve(t, private)
	forge := private
	forge.Intercept = func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, signIn.URL+"/sign-in?ticket=s3cret", http.StatusFound)
	}
	server, _ := serve(t, forge)
	actions := useHelper(t, server, server.URL, private.Password)
	err := openError(t.Context(), t, newClient(t), "acme/tools")
	wantError(t, err, nil, signIn.URL+"/sign-in")
	wantNoSecret(t, err)
	if actions() != "get" {
		t.Errorf("the helper was told %q", actions())
	}
}
