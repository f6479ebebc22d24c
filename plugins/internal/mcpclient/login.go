package mcpclient

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/safefile"
)

// ErrNeedsClient means that the user must bring a client id of their own.
var ErrNeedsClient = errors.New("needs an OAuth client id")

// LoginPrompt shows the user the page to open, and waits for the address at which their browser
// ended, for when that browser is on another machine. It runs in its own goroutine, and ctx ends
// when the browser has called back. If it returns an empty string or io.EOF, Login waits for the callback.
type LoginPrompt func(ctx context.Context, loginURL string) (pasted string, err error)

// Login runs OAuth's code flow with PKCE for the server at spec.URL, and stores the
// tokens in spec.OAuth.TokenFile. On error the login that was stored before stays.
func Login(ctx context.Context, spec Spec, prompt LoginPrompt) error {
	return newOutput(spec).redactError(login(ctx, spec, prompt))
}

func login(ctx context.Context, spec Spec, prompt LoginPrompt) error {
	server, err := parseEndpoint(spec.URL)
	if err != nil {
		return err
	}
	back, err := listenForCallback(ctx, spec.OAuth.CallbackPort)
	if err != nil {
		return err
	}
	defer back.close()
	with, g, err := prepare(ctx, spec, server, back.address)
	if err != nil {
		return err
	}
	page, err := url.Parse(with.LoginURL)
	if err != nil {
		return err
	}

	verifier := rand.Text() + rand.Text()
	challenge := sha256.Sum256([]byte(verifier))
	page.RawQuery = withQuery(page.Query(), map[string]string{
		"response_type":         "code",
		"client_id":             g.ClientID,
		"redirect_uri":          back.address,
		"state":                 back.state,
		"scope":                 strings.Join(with.scopes, " "),
		"resource":              g.Resource,
		"code_challenge":        base64.RawURLEncoding.EncodeToString(challenge[:]),
		"code_challenge_method": "S256",
	})
	code, err := back.await(ctx, page.String(), with.Issuer, prompt)
	if err != nil {
		return err
	}
	err = g.exchange(ctx, map[string]string{
		"grant_type":    "authorization_code",
		"code":          code,
		"redirect_uri":  back.address,
		"code_verifier": verifier,
	})
	if err != nil {
		return err
	}
	return spec.OAuth.locked(func() error { return safefile.WriteJSON(spec.OAuth.TokenFile, g) })
}

// prepare settles where to log in and as which client.
func prepare(ctx context.Context, spec Spec, server *url.URL, redirect string) (with authority, g grant, err error) {
	given, d := spec.OAuth, newDiscovery(server)
	if fixed := given.Endpoints; fixed != nil {
		with = authority{LoginURL: fixed.LoginURL, TokenURL: fixed.TokenURL, AuthMethods: []string{secretInBody}}
	} else if with, err = d.find(ctx, spec); err != nil {
		return with, g, err
	}
	for _, address := range []string{with.LoginURL, with.TokenURL} {
		u, err := url.Parse(address)
		if err == nil {
			err = d.allow(u)
		}
		if err != nil {
			return with, g, fmt.Errorf("OAuth endpoint %q: %w", address, err)
		}
	}
	if len(given.Scopes) > 0 {
		with.scopes = given.Scopes
	}

	g = grant{
		Format: grantFormat, Origin: fetch.WebOrigin(server), Resource: with.resource,
		TokenURL: with.TokenURL, JSON: given.Endpoints != nil && given.Endpoints.JSON,
		ClientID: given.ClientID, ClientSecret: given.ClientSecret, BasicAuth: with.secretMethod() == secretInHeader,
	}
	if g.ClientID == "" {
		err = d.register(ctx, with, redirect, &g)
	}
	g.BasicAuth = g.BasicAuth && g.ClientSecret != ""
	return with, g, err
}
