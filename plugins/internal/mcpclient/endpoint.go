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

	"github.com/plugrack/plugrack/fetch"
)

// endpoint is a remote server's address, and a client that reaches no other origin.
type endpoint struct {
	url    *url.URL
	client *http.Client
	output *output
	origin *originTransport
}

// HTTPClient returns a client for spec.URL's origin, which refuses every other, redirects included.
// It adds spec's headers and the stored login's token, and refreshes that token when it must.
// A 401 that outlasts a refresh is returned as a response; a lapsed login is ErrNeedsAuth.
func HTTPClient(spec Spec) (*http.Client, error) {
	e, err := newEndpoint(spec, newOutput(spec))
	return e.client, err
}

func newEndpoint(spec Spec, out *output) (endpoint, error) {
	u, err := parseEndpoint(spec.URL)
	if err != nil {
		return endpoint{}, out.redactError(err)
	}
	transport := &originTransport{origin: fetch.WebOrigin(u), headers: spec.Headers, oauth: spec.OAuth, output: out}
	return endpoint{url: u, client: &http.Client{Transport: transport}, output: out, origin: transport}, nil
}

func parseEndpoint(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("its URL is not valid: %w", fetch.WithoutAddress(err))
	}
	return u, fetch.CheckEndpoint(u)
}

// do turns every status but a success into an error.
func (e endpoint) do(request *http.Request) (*http.Response, error) {
	response, err := e.client.Do(request)
	switch {
	case errors.Is(err, ErrNeedsAuth):
		return nil, fetch.WithoutAddress(err)
	case err != nil:
		return nil, fmt.Errorf("cannot reach %s: %w", e.url.Host, fetch.WithoutAddress(err))
	case response.StatusCode/100 == 2:
		return response, nil
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // the status is the news; the body only adds to it
	return nil, &statusError{host: e.url.Host, code: response.StatusCode, header: response.Header, body: body}
}

type statusError struct {
	host   string
	code   int
	header http.Header
	body   []byte
}

func (e *statusError) Error() string {
	if e.code == http.StatusUnauthorized {
		return fmt.Sprintf("%s %v", e.host, ErrNeedsAuth)
	}
	return fmt.Sprintf("%s answered %d %s", e.host, e.code, http.StatusText(e.code))
}

func (e *statusError) Is(target error) bool {
	return target == ErrNeedsAuth && e.code == http.StatusUnauthorized
}

// originTransport sits below the client's redirects, so that it sees every hop.
type originTransport struct {
	origin  string
	headers map[string]string
	oauth   OAuth
	output  *output

	fetching sync.RWMutex // read-locked while a token is got
}

func (t *originTransport) token(ctx context.Context, rejected string) (string, error) {
	t.fetching.RLock()
	defer t.fetching.RUnlock()
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return t.oauth.token(ctx, t.origin, rejected)
}

// settle waits for a refresh that is under way: to exit before it is saved would lose the login.
func (t *originTransport) settle() {
	t.fetching.Lock()
	defer t.fetching.Unlock()
}

func (t *originTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	token, err := t.admit(request)
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	response, err := t.send(request, token)
	repeatable := request.Body == nil || request.GetBody != nil
	if err != nil || response.StatusCode != http.StatusUnauthorized || token == "" || !repeatable {
		return response, err
	}

	// A token can be revoked before its time.
	_ = response.Body.Close()
	if token, err = t.token(request.Context(), token); err != nil {
		return nil, err
	}
	again := request.Clone(request.Context())
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return t.send(again, token)
}

func (t *originTransport) admit(request *http.Request) (token string, err error) {
	if other := fetch.WebOrigin(request.URL); other != t.origin {
		return "", fmt.Errorf("it points to another origin, %s, where its headers and login must not go", other)
	}
	return t.token(request.Context(), "")
}

func (t *originTransport) send(request *http.Request, token string) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range t.headers {
		// The protocol's own headers win over configured ones, even before the handshake gives them a value.
		negotiated := strings.EqualFold(name, sessionHeader) || strings.EqualFold(name, versionHeader)
		if !negotiated && request.Header.Get(name) == "" {
			request.Header.Set(name, value)
		}
	}
	if token != "" {
		t.output.addSecrets(token)
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

// discard reads what is left of a response, so that its connection serves again.
// It does not wait for a server that keeps a finished stream open.
func discard(response *http.Response) {
	giveUp := time.AfterFunc(100*time.Millisecond, func() { _ = response.Body.Close() })
	defer giveUp.Stop()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10)
	_ = response.Body.Close()
}
