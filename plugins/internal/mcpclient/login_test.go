package mcpclient_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/oauth"
	"github.com/plugrack/plugrack/plugins/mcptest"
)

func byCallback(_ context.Context, page string) (string, error) {
	if err := mcptest.Browse(page); err != nil {
		return "", err
	}
	return "", io.EOF
}

func byPaste(_ context.Context, page string) (string, error) {
	address, err := mcptest.BrowseElsewhere(page)
	return " " + strings.Replace(address, "&", "\r\n&", 1) + "\n", err
}

func protected(t *testing.T, kind mcptest.Kind) (mcpclient.Spec, *mcptest.Authority) {
	authority := mcptest.NewAuthority(t)
	spec := remote(kind, mcptest.Serve(t, kind, authority.Protect).URL)
	spec.OAuth.TokenFile = filepath.Join(t.TempDir(), "login.json")
	return spec, authority
}

func logIn(t *testing.T, spec mcpclient.Spec, prompt oauth.Prompt) {
	t.Helper()
	if err := mcpclient.Login(limited(t), spec, prompt); err != nil {
		t.Fatal(err)
	}
}

func wantNeedsAuth(t *testing.T, spec mcpclient.Spec) {
	t.Helper()
	if _, err := mcpclient.Check(limited(t), spec); !errors.Is(err, oauth.ErrNeedsLogin) {
		t.Fatalf("got %v; want ErrNeedsLogin", err)
	}
}

func TestLoginAndLogout(t *testing.T) {
	for _, kind := range kinds {
		for name, prompt := range map[string]oauth.Prompt{"callback": byCallback, "paste": byPaste} {
			t.Run(string(kind)+"/"+name, func(t *testing.T) {
				spec, _ := protected(t, kind)
				wantNeedsAuth(t, spec)
				logIn(t, spec, prompt)
				wantReady(t, spec)
				if info, err := os.Stat(spec.OAuth.TokenFile); err != nil || info.Mode().Perm() != 0o600 {
					t.Errorf("token file: %v, %v", info, err)
				}
				if err := spec.OAuth.Logout(limited(t)); err != nil {
					t.Fatal(err)
				}
				wantNeedsAuth(t, spec)
			})
		}
	}
}

func TestLoginWithGivenClient(t *testing.T) {
	spec, _ := protected(t, mcptest.Sessions)
	spec.OAuth.ClientID = mcptest.ClientID
	spec.OAuth.ClientSecret = mcptest.ClientSecret
	logIn(t, spec, func(ctx context.Context, page string) (string, error) {
		wantText(t, page, "client_id="+mcptest.ClientID, "scope=read+write", "resource="+url.QueryEscape(spec.URL))
		return byPaste(ctx, page)
	})
	wantReady(t, spec)
}

func TestLoginAtFixedEndpoints(t *testing.T) {
	for _, asJSON := range []bool{false, true} {
		spec, authority := protected(t, mcptest.Sessions)
		spec.OAuth.Endpoints = &oauth.Endpoints{LoginURL: authority.URL + "/authorize", TokenURL: authority.URL + "/token", JSON: asJSON}
		if err := mcpclient.Login(limited(t), spec, byPaste); !errors.Is(err, oauth.ErrNeedsClient) {
			t.Errorf("with no client: %v", err)
		}
		spec.OAuth.ClientID = mcptest.ClientID
		spec.OAuth.ClientSecret = mcptest.ClientSecret
		logIn(t, spec, byPaste)
		authority.Expire()
		wantReady(t, spec)
	}
}

func TestRefreshesAtOnceKeepTheLogin(t *testing.T) {
	spec, authority := protected(t, mcptest.Sessions)
	logIn(t, spec, byCallback)
	authority.Expire()
	// Clients share nothing but the file and its lock, as gateways do.
	var gateways sync.WaitGroup
	for range 8 {
		gateways.Go(func() {
			if _, err := mcpclient.Check(limited(t), spec); err != nil {
				t.Error(err)
			}
		})
	}
	gateways.Wait()
	if n := authority.Refreshes(); n != 1 {
		t.Errorf("refreshed %d times", n)
	}
	authority.Expire()
	wantReady(t, spec)
	authority.Revoke()
	wantNeedsAuth(t, spec)
}

func TestTokenIsRefreshedBeforeItLapses(t *testing.T) {
	spec, authority := protected(t, mcptest.Sessions)
	logIn(t, spec, byPaste)
	err := safefile.Update(spec.OAuth.TokenFile, func(stored *map[string]any) error {
		(*stored)["refreshAt"] = time.Now().Add(-time.Minute)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	wantReady(t, spec)
	if n := authority.Refreshes(); n != 1 {
		t.Errorf("refreshed %d times", n)
	}
}

func TestLoginHoldsAtOnceOnAnOpenClient(t *testing.T) {
	spec, _ := protected(t, mcptest.Sessions)
	c := dial(t, spec)
	if _, err := c.try(initialize); !errors.Is(err, oauth.ErrNeedsLogin) {
		t.Fatal(err)
	}
	logIn(t, spec, byPaste)
	wantText(t, c.open().ask(call("echo", "{}", "")), `"result"`)
}

func TestTokenStaysWithItsOrigin(t *testing.T) {
	spec, _ := protected(t, mcptest.Sessions)
	logIn(t, spec, byPaste)
	moved := mcptest.Serve(t, mcptest.Sessions)
	spec.URL = moved.URL
	wantReady(t, spec)
	for _, request := range moved.Requests() {
		if request.Header.Get("Authorization") != "" {
			t.Fatal("the token followed the server to another origin")
		}
	}
}

func TestBadEndOfLoginKeepsTheOldOne(t *testing.T) {
	spec, _ := protected(t, mcptest.Sessions)
	logIn(t, spec, byPaste)
	for want, spoil := range map[string]*strings.Replacer{
		"holds no code": strings.NewReplacer("?", ""),
		"another login": strings.NewReplacer("state=", "state=x"),
		"was refused":   strings.NewReplacer("code=", "error=access_denied&x="),
		"came back":     strings.NewReplacer("iss=", "iss=x"),
		"invalid_grant": strings.NewReplacer("code=", "code=x"),
	} {
		wantText(t, mcpclient.Login(limited(t), spec, func(_ context.Context, page string) (string, error) {
			address, err := mcptest.BrowseElsewhere(page)
			return spoil.Replace(address), err
		}), want)
	}
	wantReady(t, spec)
}

func TestStrayCallbackDoesNotEndTheLogin(t *testing.T) {
	spec, _ := protected(t, mcptest.Sessions)
	logIn(t, spec, func(_ context.Context, page string) (string, error) {
		address, err := mcptest.BrowseElsewhere(page)
		if err != nil {
			return "", err
		}
		stray := strings.NewReplacer("state=", "state=x", "code=", "code=x").Replace(address)
		return "", errors.Join(mcptest.Browse(stray), mcptest.Browse(address))
	})
	wantReady(t, spec)
}

func TestServerCannotAskForAnothersToken(t *testing.T) {
	other, authority := protected(t, mcptest.Sessions)
	spec := other
	spec.URL = serveFunc(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintf(w, `{"resource":%q,"authorization_servers":[%q]}`, other.URL, authority.URL)
	})
	wantText(t, mcpclient.Login(limited(t), spec, byPaste), "a login to another server")
}

func TestDamagedLoginIsNamed(t *testing.T) {
	spec, _ := protected(t, mcptest.Sessions)
	if err := safefile.Write(spec.OAuth.TokenFile, []byte("{")); err != nil {
		t.Fatal(err)
	}
	_, err := mcpclient.Check(limited(t), spec)
	wantText(t, err, spec.OAuth.TokenFile, "damaged")
	logIn(t, spec, byPaste)
	wantReady(t, spec)
}

func TestScopeThatA403NamesIsAskedForAtTheNextLogin(t *testing.T) {
	authority := mcptest.NewAuthority(t)
	var needed atomic.Value
	needScope := mcptest.Intercept(func(w http.ResponseWriter, r *http.Request, method string) bool {
		scopes, _ := authority.Scopes(r)
		scope, _ := needed.Load().(string)
		if method != mcpclient.MethodCallTool || slices.Contains(scopes, scope) && scope != "read" {
			return false
		}
		w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="`+scope+`"`)
		w.WriteHeader(http.StatusForbidden)
		return true
	})
	spec := remote(mcptest.Sessions, mcptest.Serve(t, mcptest.Sessions, needScope, authority.Protect).URL)
	spec.OAuth.TokenFile = filepath.Join(t.TempDir(), "login.json")
	logIn(t, spec, byPaste)
	c := dial(t, spec).open()
	needed.Store("admin")
	if _, err := c.try(call("echo", "{}", "")); !errors.Is(err, oauth.ErrNeedsLogin) {
		t.Fatalf("got %v", err)
	}
	for range 2 {
		logIn(t, spec, func(ctx context.Context, page string) (string, error) {
			wantText(t, page, "scope=read+write+admin")
			return byPaste(ctx, page)
		})
		c.ask(call("echo", "{}", ""))
	}
	// One more login cannot help with a scope that the last has asked for.
	needed.Store("read")
	if _, err := c.try(call("echo", "{}", "")); err == nil || errors.Is(err, oauth.ErrNeedsLogin) {
		t.Errorf("got %v", err)
	}
}

func TestOtherIssuerIsRefusedUntilItIsAccepted(t *testing.T) {
	spec, authority := protected(t, mcptest.Sessions)
	authority.Issuer = "https://edge.acme.invalid"
	for _, accepted := range []string{"", "https://other.invalid"} {
		spec.OAuth.Issuer = accepted
		err := mcpclient.Login(limited(t), spec, byPaste)
		if other, ok := errors.AsType[*oauth.IssuerError](err); !ok || other.Named != authority.Issuer {
			t.Fatalf("accepting %q: %v", accepted, err)
		}
	}
	spec.OAuth.Issuer = authority.Issuer
	logIn(t, spec, byPaste)
	wantReady(t, spec)
}

func TestProviderThatAdmitsOnlyListedClients(t *testing.T) {
	spec, authority := protected(t, mcptest.Sessions)
	authority.Closed = true
	err := mcpclient.Login(limited(t), spec, byPaste)
	if !errors.Is(err, oauth.ErrNeedsClient) {
		t.Errorf("got %v", err)
	}
	wantText(t, err, "only listed clients are admitted")
}

func TestLogoutRevokesBothTokens(t *testing.T) {
	spec, authority := protected(t, mcptest.Sessions)
	logIn(t, spec, byPaste)
	if err := spec.OAuth.Logout(limited(t)); err != nil || authority.Tokens() != 0 {
		t.Errorf("%d tokens are left: %v", authority.Tokens(), err)
	}
}

func TestLogoutDeletesALoginThatItCannotRevoke(t *testing.T) {
	spec, _ := protected(t, mcptest.Sessions)
	logIn(t, spec, byPaste)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := spec.OAuth.Logout(ctx); !errors.Is(err, oauth.ErrNotRevoked) {
		t.Errorf("got %v", err)
	}
	wantNeedsAuth(t, spec)
}
