package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/internal/oauth"
)

// endpoint is a remote server's address, and a client that reaches no other origin.
// It is that client's transport, below the redirects, so that it sees every hop.
type endpoint struct {
	spec    Spec
	url     *url.URL
	origin  string
	client  *http.Client
	secrets *redact.Secrets

	refreshing sync.RWMutex // read-locked while a token is got
}

// HTTPClient returns a client for spec.URL's origin, which refuses every other, redirects included.
// It adds spec's headers and the stored login's token, and refreshes that token when it must.
// A 401 that outlasts a refresh is returned as a response; a lapsed login is [oauth.ErrNeedsLogin].
func HTTPClient(spec Spec) (*http.Client, error) {
	e, err := newEndpoint(spec, secretsOf(spec))
	if err != nil {
		return nil, err
	}
	return e.client, nil
}

func newEndpoint(spec Spec, secrets *redact.Secrets) (*endpoint, error) {
	u, err := parseEndpoint(spec.URL)
	if err != nil {
		return nil, secrets.Error(err)
	}
	e := &endpoint{spec: spec, url: u, origin: web.Origin(u), secrets: secrets}
	e.client = &http.Client{Transport: e}
	return e, nil
}

func parseEndpoint(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("its URL is not valid: %w", web.WithoutAddress(err))
	}
	return u, web.CheckEndpoint(u)
}

// do turns every status but a success into an error.
func (e *endpoint) do(request *http.Request) (*http.Response, error) {
	response, err := e.client.Do(request)
	switch {
	case errors.Is(err, oauth.ErrNeedsLogin):
		return nil, web.WithoutAddress(err)
	case err != nil:
		return nil, fmt.Errorf("cannot reach %s: %w", e.url.Host, web.WithoutAddress(err))
	case response.StatusCode/100 == 2:
		return response, nil
	}
	defer response.Body.Close()
	return nil, e.explain(response)
}

func (e *endpoint) token(ctx context.Context, rejected string) (string, error) {
	e.refreshing.RLock()
	defer e.refreshing.RUnlock()
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return e.spec.OAuth.Token(ctx, e.origin, rejected)
}

// awaitRefresh waits for a refresh that is under way: to exit before it is saved would lose the login.
func (e *endpoint) awaitRefresh() {
	e.refreshing.Lock()
	defer e.refreshing.Unlock()
}

func (e *endpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	token, err := e.tokenFor(request)
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	response, err := e.send(request, token)
	repeatable := request.Body == nil || request.GetBody != nil
	if err != nil || response.StatusCode != http.StatusUnauthorized || token == "" || !repeatable {
		return response, err
	}

	// A token can be revoked before its time.
	refusal := e.explain(response)
	_ = response.Body.Close()
	token, err = e.token(request.Context(), token)
	if errors.Is(err, oauth.ErrLapsed) {
		return nil, refusal
	}
	if err != nil {
		return nil, err
	}
	again := request.Clone(request.Context())
	if request.GetBody != nil {
		again.Body, err = request.GetBody()
	}
	if err != nil {
		return nil, err
	}
	return e.send(again, token)
}

func (e *endpoint) tokenFor(request *http.Request) (string, error) {
	if other := web.Origin(request.URL); other != e.origin {
		return "", fmt.Errorf("it points to another origin, %s, where its headers and login must not go", other)
	}
	return e.token(request.Context(), "")
}

func (e *endpoint) send(request *http.Request, token string) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range e.spec.Headers {
		// The protocol's own headers win over configured ones, even before the handshake gives them a value.
		negotiated := strings.EqualFold(name, sessionHeader) || strings.EqualFold(name, versionHeader)
		if !negotiated && request.Header.Get(name) == "" {
			request.Header.Set(name, value)
		}
	}
	if token != "" {
		e.secrets.Add(token)
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return web.DefaultTransport.RoundTrip(request)
}

// discard reads what is left of a response, so that its connection serves again.
// It does not wait for a server that keeps a finished stream open.
func discard(response *http.Response) {
	giveUp := time.AfterFunc(100*time.Millisecond, func() { _ = response.Body.Close() })
	defer giveUp.Stop()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10)
	_ = response.Body.Close()
}
