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
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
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

func logIn(t *testing.T, spec mcpclient.Spec, prompt mcpclient.LoginPrompt) {
	t.Helper()
	if err := mcpclient.Login(limited(t), spec, prompt); err != nil {
		t.Fatal(err)
	}
}

func wantNeedsAuth(t *testing.T, spec mcpclient.Spec) {
	t.Helper()
	if _, err := mcpclient.Check(limited(t), spec); !errors.Is(err, mcpclient.ErrNeedsAuth) {
		t.Fatalf("got %v; want ErrNeedsAuth", err)
	}
}

func TestLoginAndLogout(t *testing.T) {
	for _, kind := range kinds {
		for name, prompt := range map[string]mcpclient.LoginPrompt{"callback": byCallback, "paste": byPaste} {
			t.Run(string(kind)+"/"+name, func(t *testing.T) {
				spec, _ := protected(t, kind)
				wantNeedsAuth(t, spec)
				logIn(t, spec, prompt)
				wantReady(t, spec)
				if info, err := os.Stat(spec.OAuth.TokenFile); err != nil || info.Mode().Perm() != 0o600 {
					t.Errorf("token file: %v, %v", info, err)
				}
				if err := spec.OAuth.Logout(); err != nil {
					t.Fatal(err)
				}
				wantNeedsAuth(t, spec)
			})
		}
	}
}

func TestLoginWithGivenClient(t *testing.T) {
	spec, _ := protected(t, mcptest.Sessions)
	spec.OAuth.ClientID, spec.OAuth.ClientSecret = mcptest.ClientID, mcptest.ClientSecret
	logIn(t, spec, func(ctx context.Context, page string) (string, error) {
		wantText(t, page, "client_id="+mcptest.ClientID, "scope=read+write", "resource="+url.QueryEscape(spec.URL))
		return byPaste(ctx, page)
	})
	wantReady(t, spec)
}

func TestLoginAtFixedEndpoints(t *testing.T) {
	for _, asJSON := range []bool{false, true} {
		spec, authority := protected(t, mcptest.Sessions)
		spec.OAuth.Endpoints = &mcpclient.Endpoints{LoginURL: authority.URL + "/authorize", TokenURL: authority.URL + "/token", JSON: asJSON}
		if err := mcpclient.Login(limited(t), spec, byPaste); !errors.Is(err, mcpclient.ErrNeedsClient) {
			t.Errorf("with no client: %v", err)
		}
		spec.OAuth.ClientID, spec.OAuth.ClientSecret = mcptest.ClientID, mcptest.ClientSecret
		logIn(t, spec, byPaste)
		authority.Expire()
		wantReady(t, spec)
	}
}

func TestRefreshesAtOnceKeepTheLogin(t *testing.T) {
	spec, authority := protected(t, mcptest.Sessions)
	logIn(t, spec, byCallback)
	authority.Expire()
	// Links share nothing but the file and its lock, as gateways do.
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

func TestLoginHoldsAtOnceOnAnOpenLink(t *testing.T) {
	spec, _ := protected(t, mcptest.Sessions)
	c := dial(t, spec)
	wantText(t, c.ask(initialize), "wants a login")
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
