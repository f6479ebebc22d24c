package oauth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/fetch/web"
)

// ErrNotRevoked means that a login is gone from this machine, but may still be valid at its provider.
var ErrNotRevoked = errors.New("the login is deleted here, but was not revoked")

// Logout deletes the stored login, if there is one, and then revokes its tokens where the provider offers that.
func (c Config) Logout(ctx context.Context) error {
	var g grant
	err := c.locked(func() error {
		g, _ = safefile.ReadJSON[grant](c.TokenFile) // a damaged one is deleted too
		return os.RemoveAll(c.TokenFile)
	})
	if err != nil || g.RevokeURL == "" {
		return err
	}
	if g.RefreshToken != "" {
		if err := g.revoke(ctx, "refresh_token", g.RefreshToken); err != nil {
			return err
		}
		// Most providers have ended the access token with it, and some revoke none by itself.
		_ = g.revoke(ctx, "access_token", g.AccessToken)
		return nil
	}
	return g.revoke(ctx, "access_token", g.AccessToken)
}

// revoke follows RFC 7009.
func (g *grant) revoke(ctx context.Context, kind, token string) error {
	form := url.Values{"token": {token}, "token_type_hint": {kind}}
	if !g.BasicAuth {
		form.Set("client_id", g.ClientID)
	}
	if !g.BasicAuth && g.ClientSecret != "" {
		form.Set("client_secret", g.ClientSecret)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.RevokeURL, strings.NewReader(form.Encode()))
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotRevoked, err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if g.BasicAuth {
		request.SetBasicAuth(url.QueryEscape(g.ClientID), url.QueryEscape(g.ClientSecret))
	}
	response, err := credentialClient(web.DefaultTransport).Do(request)
	if err != nil {
		return fmt.Errorf("%w: cannot reach %s: %w", ErrNotRevoked, request.URL.Host, web.WithoutAddress(err))
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrNotRevoked, describeRefusal(response, g.secrets().Text))
}

func describeRefusal(response *http.Response, blank func(string) string) string {
	text := response.Request.URL.Host + " answered " + response.Status
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxDocument)) // the body only adds to the status
	if reason := web.Reason(body, blank); reason != "" {
		text += ": " + reason
	}
	return text
}
