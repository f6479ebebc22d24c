package oauth

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/web"
)

// expiryMargin keeps a token from lapsing on its way to the server.
const expiryMargin = 30 * time.Second

func (g *grant) oauth2Config() *oauth2.Config {
	// Not x/oauth2's detection, whose second try would spend a code twice.
	style := oauth2.AuthStyleInParams
	if g.BasicAuth {
		style = oauth2.AuthStyleInHeader
	}
	return &oauth2.Config{
		ClientID:     g.ClientID,
		ClientSecret: g.ClientSecret,
		Scopes:       g.Scopes,
		Endpoint:     oauth2.Endpoint{TokenURL: g.TokenURL, AuthStyle: style},
	}
}

func (g *grant) exchange(ctx context.Context, config *oauth2.Config, code, verifier string) error {
	token, err := config.Exchange(g.withClient(ctx), code, oauth2.VerifierOption(verifier))
	return g.takeToken(token, err, g.secrets(code))
}

func (g *grant) refresh(ctx context.Context) error {
	token, err := g.oauth2Config().TokenSource(g.withClient(ctx), &oauth2.Token{RefreshToken: g.RefreshToken}).Token()
	return g.takeToken(token, err, g.secrets())
}

func (g *grant) secrets(more ...string) *redact.Secrets {
	return redact.New(append(more, g.ClientSecret, g.AccessToken, g.RefreshToken)...)
}

func (g *grant) takeToken(token *oauth2.Token, err error, secrets *redact.Secrets) error {
	if err != nil {
		return secrets.Error(explainTokenError(hostOf(g.TokenURL), err, secrets))
	}
	g.AccessToken = token.AccessToken
	g.RefreshToken = token.RefreshToken
	g.RefreshAt = time.Time{}
	if life := time.Until(token.Expiry); life > 0 {
		g.RefreshAt = token.Expiry.Add(-min(expiryMargin, life/2))
	}
	return nil
}

func explainTokenError(host string, err error, secrets *redact.Secrets) error {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return fmt.Errorf("get a token from %s: %w", host, web.WithoutAddress(err))
	}
	reason := cmp.Or(refusal.ErrorDescription, refusal.ErrorCode, web.Reason(refusal.Body, secrets.Text), refusal.Response.Status)
	if status := refusal.Response.StatusCode; status >= http.StatusInternalServerError || status == http.StatusTooManyRequests {
		return fmt.Errorf("get a token: %s answered %d (%s); try again later", host, status, reason)
	}
	return fmt.Errorf("%w: %s gave no token (%s)", ErrNeedsLogin, host, reason)
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "the provider"
	}
	return u.Host
}

// withClient gives x/oauth2 its HTTP client.
func (g *grant) withClient(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, credentialClient(tokenTransport{resource: g.Resource, json: g.JSON}))
}

// credentialClient follows no redirect to another origin, since its requests hold credentials.
func credentialClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, Timeout: timeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if !web.SameOrigin(next.URL, via[0].URL) {
			return fmt.Errorf("it points to another origin, %s, where the login must not go", web.Origin(next.URL))
		}
		return nil // a loop ends at the timeout
	}}
}

// tokenTransport adds what x/oauth2 has no option for: the resource in a refresh, and a body in JSON.
type tokenTransport struct {
	resource string
	json     bool
}

func (t tokenTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if request.Body != nil {
		defer request.Body.Close()
	}
	if err := request.ParseForm(); err != nil {
		return nil, err
	}
	form := request.PostForm
	if t.resource != "" {
		form.Set("resource", t.resource)
	}
	body := []byte(form.Encode())
	if t.json {
		body = formAsJSON(form)
		request.Header.Set("Content-Type", "application/json")
	}
	request.Header.Set("Accept", "application/json")
	request.Body = io.NopCloser(bytes.NewReader(body))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.ContentLength = int64(len(body))
	return web.DefaultTransport.RoundTrip(request)
}

func formAsJSON(form url.Values) []byte {
	fields := map[string]string{}
	for name := range form {
		fields[name] = form.Get(name)
	}
	body, _ := json.Marshal(fields) // strings always encode
	return body
}
