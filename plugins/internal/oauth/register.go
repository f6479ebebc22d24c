package oauth

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/web"
)

// register makes plugrack a client of p (RFC 7591), and puts that client into g.
// The SDK's own request would not tell a provider that is down from one that refuses.
func (d *discovery) register(ctx context.Context, p provider, redirect string, g *grant) error {
	if p.RegisterURL == "" {
		return fmt.Errorf("%w: the provider of %s registers no clients", ErrNeedsClient, d.server.Host)
	}
	response, err := d.postRegistration(ctx, p, redirect, g.Scopes)
	if err != nil {
		return fmt.Errorf("register a client at %s: %w", hostOf(p.RegisterURL), web.WithoutAddress(err))
	}
	defer response.Body.Close()
	var client struct {
		ID         string `json:"client_id"`
		Secret     string `json:"client_secret"`
		AuthMethod string `json:"token_endpoint_auth_method"`
	}
	if response.StatusCode/100 == 2 {
		_ = json.NewDecoder(io.LimitReader(response.Body, maxDocument)).Decode(&client) // it then has no id
	}
	switch status := response.StatusCode; {
	case client.ID != "":
	case p.guessed:
		return fmt.Errorf("%s publishes no OAuth metadata; if the server takes a key instead, see the plugin's own instructions", d.server.Host)
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return fmt.Errorf("register a client: %s; try again later", describeRefusal(response, redact.Text))
	default:
		return fmt.Errorf("%w: the provider admits only the clients that it knows (%s)", ErrNeedsClient, describeRefusal(response, redact.Text))
	}
	g.ClientID = client.ID
	g.ClientSecret = client.Secret
	if client.AuthMethod != "" {
		g.BasicAuth = client.AuthMethod == secretInHeader
	}
	return nil
}

func (d *discovery) postRegistration(ctx context.Context, p provider, redirect string, scopes []string) (*http.Response, error) {
	method := noSecret
	if len(p.AuthMethods) > 0 && !slices.Contains(p.AuthMethods, noSecret) {
		method = p.secretMethod()
	}
	body, err := json.Marshal(oauthex.ClientRegistrationMetadata{
		ClientName:              "plugrack",
		ApplicationType:         "native",
		RedirectURIs:            []string{redirect},
		GrantTypes:              []string{"authorization_code", "refresh_token"},
		ResponseTypes:           []string{"code"},
		TokenEndpointAuthMethod: method,
		Scope:                   strings.Join(scopes, " "), // some providers grant a client no other
	})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.RegisterURL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	return d.client.Do(request)
}
