package mcpclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/safefile"
)

const (
	grantFormat = 1
	// expiryMargin keeps a token from lapsing on its way to the server.
	expiryMargin = 30 * time.Second
	oauthTimeout = 20 * time.Second
)

// OAuth says where a server's login is kept, and what is known of it beforehand.
type OAuth struct {
	TokenFile string // with none, no token is sent

	ClientID     string // with none, Login registers a client
	ClientSecret string
	CallbackPort int // with none, any free port
	Scopes       []string

	Endpoints *Endpoints // with none, Login discovers them
}

// Endpoints are those of an authorization server that publishes no metadata.
type Endpoints struct {
	LoginURL string // the page that the user opens
	TokenURL string
	JSON     bool // TokenURL takes a JSON body, not a form
}

// grant is a login as it is stored: its tokens, and all that it takes to refresh them.
type grant struct {
	Format int    `json:"format"`
	Origin string `json:"origin"` // the only place the access token may go

	TokenURL     string `json:"tokenUrl"`
	JSON         bool   `json:"json,omitempty"`
	Resource     string `json:"resource,omitempty"`
	ClientID     string `json:"clientId"`
	ClientSecret string `json:"clientSecret,omitempty"`
	BasicAuth    bool   `json:"basicAuth,omitempty"`

	AccessToken  string    `json:"accessToken"`
	RefreshToken string    `json:"refreshToken,omitempty"`
	RefreshAt    time.Time `json:"refreshAt,omitzero"`
}

// LoggedIn reports whether a login for the origin of address is stored.
func (o OAuth) LoggedIn(address string) (bool, error) {
	u, err := url.Parse(address)
	if err != nil {
		return false, fetch.WithoutAddress(err)
	}
	g, err := o.read(fetch.WebOrigin(u))
	return g.AccessToken != "", err
}

// Logout forgets the stored login, if there is one.
func (o OAuth) Logout() error {
	return o.locked(func() error { return os.RemoveAll(o.TokenFile) })
}

func (o OAuth) locked(change func() error) error {
	unlock, err := safefile.Lock(o.TokenFile + ".lock")
	if err != nil {
		return err
	}
	defer unlock()
	return change()
}

// read returns no grant if the stored one is for another origin, as after an update that moved the server.
func (o OAuth) read(origin string) (grant, error) {
	if o.TokenFile == "" {
		return grant{}, nil
	}
	g, err := safefile.ReadJSON[grant](o.TokenFile)
	if g.Format > grantFormat {
		return grant{}, fmt.Errorf("%s was written by a newer plugrack; upgrade, or log in again", o.TokenFile)
	}
	if err != nil || g.Origin != origin {
		return grant{}, err
	}
	return g, nil
}

// token returns the access token for origin, or none if nobody has logged in.
// The file is read each time, so that a login or a logout holds at once in running gateways.
func (o OAuth) token(ctx context.Context, origin, rejected string) (string, error) {
	g, err := o.read(origin)
	if err != nil || g.usable(rejected) {
		return g.AccessToken, err
	}
	// A refresh token may work only once: one process spends it, and the others read the result.
	err = o.locked(func() error {
		if g, err = o.read(origin); err != nil || g.usable(rejected) {
			return err
		}
		if g.RefreshToken == "" {
			return fmt.Errorf("%w: the last one has lapsed", ErrNeedsAuth)
		}
		// To give up halfway would lose the new token with the old one spent.
		form := map[string]string{"grant_type": "refresh_token", "refresh_token": g.RefreshToken}
		if err := g.exchange(context.WithoutCancel(ctx), form); err != nil {
			return err
		}
		return safefile.WriteJSON(o.TokenFile, g)
	})
	return g.AccessToken, err
}

func (g *grant) usable(rejected string) bool {
	due := g.RefreshToken != "" && !g.RefreshAt.IsZero() && time.Now().After(g.RefreshAt)
	return g.AccessToken == "" || g.AccessToken != rejected && !due
}

// exchange trades a code or a refresh token for new tokens.
func (g *grant) exchange(ctx context.Context, form map[string]string) error {
	ctx, cancel := context.WithTimeout(ctx, oauthTimeout)
	defer cancel()
	spec := Spec{URL: g.TokenURL, Secrets: []string{g.ClientSecret, g.RefreshToken, form["code"]}}
	e, err := newEndpoint(spec, newOutput(spec))
	if err != nil {
		return fmt.Errorf("token endpoint: %w", err)
	}
	request, err := g.tokenRequest(ctx, form)
	if err != nil {
		return err
	}
	response, err := e.client.Do(request)
	if err != nil {
		return fmt.Errorf("get a token from %s: %w", e.url.Host, fetch.WithoutAddress(err))
	}
	defer response.Body.Close()
	return e.output.redactError(g.takeTokens(e.url.Host, response))
}

func (g *grant) tokenRequest(ctx context.Context, form map[string]string) (*http.Request, error) {
	if g.Resource != "" {
		form["resource"] = g.Resource
	}
	if !g.BasicAuth {
		form["client_id"] = g.ClientID
		if g.ClientSecret != "" {
			form["client_secret"] = g.ClientSecret
		}
	}
	contentType, body := "application/x-www-form-urlencoded", []byte(withQuery(url.Values{}, form))
	if g.JSON {
		contentType = jsonType
		body, _ = json.Marshal(form) // strings always encode
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.TokenURL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Accept", jsonType)
	if g.BasicAuth {
		request.SetBasicAuth(url.QueryEscape(g.ClientID), url.QueryEscape(g.ClientSecret))
	}
	return request, nil
}

func (g *grant) takeTokens(host string, response *http.Response) error {
	var issued struct {
		AccessToken  string      `json:"access_token"`
		RefreshToken string      `json:"refresh_token"`
		ExpiresIn    json.Number `json:"expires_in"`
		Error        string      `json:"error"`
		Description  string      `json:"error_description"`
	}
	// What is not JSON holds no token, which is reported below.
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&issued)
	transient := response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests
	switch {
	case transient:
		return fmt.Errorf("get a token: %s answered %s; try again later", host, response.Status)
	case issued.AccessToken == "":
		return fmt.Errorf("%w: %s gave no token (%s)", ErrNeedsAuth, host, cmp.Or(issued.Description, issued.Error, response.Status))
	}
	g.AccessToken, g.RefreshToken = issued.AccessToken, cmp.Or(issued.RefreshToken, g.RefreshToken)
	g.RefreshAt = time.Time{}
	if seconds, err := issued.ExpiresIn.Float64(); err == nil && seconds > 0 {
		life := time.Duration(min(seconds, 1e9) * float64(time.Second))
		g.RefreshAt = time.Now().Add(life - min(expiryMargin, life/2))
	}
	return nil
}

// withQuery adds the fields that have a value to query, and encodes it.
func withQuery(query url.Values, fields map[string]string) string {
	for name, value := range fields {
		if value != "" {
			query.Set(name, value)
		}
	}
	return query.Encode()
}
