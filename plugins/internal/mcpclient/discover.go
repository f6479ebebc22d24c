package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/plugrack/plugrack/fetch"
)

// authority is the authorization server behind one MCP server.
type authority struct {
	Issuer      string   `json:"issuer"`
	LoginURL    string   `json:"authorization_endpoint"`
	TokenURL    string   `json:"token_endpoint"`
	RegisterURL string   `json:"registration_endpoint"`
	AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	Challenges  []string `json:"code_challenge_methods_supported"`

	resource string
	scopes   []string
}

// discovery finds a server's authority. It sends none of the server's headers to anyone else.
type discovery struct {
	server *url.URL
	client *http.Client
}

func newDiscovery(server *url.URL) *discovery {
	d := &discovery{server: server}
	d.client = &http.Client{Transport: d, Timeout: oauthTimeout}
	return d
}

func (d *discovery) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := d.allow(request.URL); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(request)
}

// allow also keeps a remote server from steering requests at this machine's own ports.
func (d *discovery) allow(u *url.URL) error {
	if fetch.OnThisMachine(u) && !fetch.OnThisMachine(d.server) {
		return fmt.Errorf("%s is remote but names %s for its login", d.server.Host, u.Host)
	}
	return fetch.CheckEndpoint(u)
}

func (d *discovery) find(ctx context.Context, spec Spec) (authority, error) {
	challenge, err := askForChallenge(ctx, spec)
	if err != nil {
		return authority{}, err
	}
	var resource oauthex.ProtectedResourceMetadata
	candidates := []string{
		challenge["resource_metadata"],
		wellKnown(d.server, "oauth-protected-resource", d.server.Path),
		wellKnown(d.server, "oauth-protected-resource", ""),
	}
	if _, err := d.getFirst(ctx, candidates, &resource); err != nil {
		return authority{}, err
	}
	// Or this server could collect a token that is meant for another.
	if named, err := url.Parse(resource.Resource); resource.Resource != "" && (err != nil || !fetch.SameOrigin(named, d.server)) {
		return authority{}, fmt.Errorf("%s asks for a login to another server, %s", d.server.Host, resource.Resource)
	}

	// Before 2025-06-18 a server was its own authority.
	issuer := d.server.Scheme + "://" + d.server.Host
	if len(resource.AuthorizationServers) > 0 {
		issuer = resource.AuthorizationServers[0]
	}
	found, err := d.describe(ctx, issuer)
	found.resource, found.scopes = resource.Resource, resource.ScopesSupported
	if scope := challenge["scope"]; scope != "" {
		found.scopes = strings.Fields(scope)
	}
	return found, err
}

func (d *discovery) describe(ctx context.Context, issuer string) (authority, error) {
	var found authority
	u, err := url.Parse(strings.TrimSuffix(issuer, "/"))
	if err != nil {
		return found, fmt.Errorf("%s names a bad authorization server: %w", d.server.Host, err)
	}
	published, err := d.getFirst(ctx, []string{
		wellKnown(u, "oauth-authorization-server", u.Path),
		wellKnown(u, "openid-configuration", u.Path),
		u.JoinPath(".well-known", "openid-configuration").String(),
	}, &found)
	switch {
	case err != nil:
		return found, err
	case !published:
		return found, fmt.Errorf("%s publishes no OAuth metadata; if the server takes a key instead, see the plugin's own instructions", u.Host)
	case strings.TrimSuffix(found.Issuer, "/") != u.String():
		return found, fmt.Errorf("the OAuth metadata of %s is for another issuer, %q", u, found.Issuer)
	case len(found.Challenges) > 0 && !slices.Contains(found.Challenges, "S256"):
		return found, fmt.Errorf("%s does not offer PKCE with S256, which MCP requires", u.Host)
	}
	return found, nil
}

// askForChallenge returns the parameters with which the server turns away a stranger, if it does.
func askForChallenge(ctx context.Context, spec Spec) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, oauthTimeout)
	defer cancel()
	spec.OAuth, spec.Hold = OAuth{}, nil
	_, err := Check(ctx, spec)
	status, ok := errors.AsType[*statusError](err)
	if !ok {
		return map[string]string{}, err
	}
	// With no usable challenge, the well-known addresses remain.
	challenges, _ := oauthex.ParseWWWAuthenticate(status.header.Values("WWW-Authenticate"))
	for _, challenge := range challenges {
		if strings.EqualFold(challenge.Scheme, "bearer") {
			return challenge.Params, nil
		}
	}
	return map[string]string{}, nil
}

func wellKnown(at *url.URL, name, path string) string {
	u := url.URL{Scheme: at.Scheme, Host: at.Host, Path: "/.well-known/" + name + strings.TrimSuffix(path, "/")}
	return u.String()
}

// getFirst decodes the first of the addresses that holds a JSON document.
func (d *discovery) getFirst(ctx context.Context, addresses []string, document any) (found bool, err error) {
	for _, address := range slices.Compact(addresses) {
		if address == "" {
			continue
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		if err != nil {
			return false, err
		}
		request.Header.Set("Accept", jsonType)
		response, err := d.client.Do(request)
		if err != nil {
			return false, fmt.Errorf("read OAuth metadata from %s: %w", request.URL.Host, fetch.WithoutAddress(err))
		}
		found = response.StatusCode == http.StatusOK && json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(document) == nil
		discard(response)
		if found {
			return true, nil
		}
	}
	return false, nil
}

// register makes plugrack a client of the authority.
func (d *discovery) register(ctx context.Context, with authority, redirect string, g *grant) error {
	if with.RegisterURL == "" {
		return fmt.Errorf("%w: %s does not register clients by itself", ErrNeedsClient, d.server.Host)
	}
	method := "none"
	if len(with.AuthMethods) > 0 && !slices.Contains(with.AuthMethods, method) {
		method = with.secretMethod()
	}
	client, err := oauthex.RegisterClient(ctx, with.RegisterURL, &oauthex.ClientRegistrationMetadata{
		ClientName:              "plugrack",
		ApplicationType:         "native",
		RedirectURIs:            []string{redirect},
		GrantTypes:              []string{"authorization_code", "refresh_token"},
		ResponseTypes:           []string{"code"},
		TokenEndpointAuthMethod: method,
	}, d.client)
	if err != nil {
		return fmt.Errorf("%w: registering one failed: %w", ErrNeedsClient, err)
	}
	g.ClientID, g.ClientSecret = client.ClientID, client.ClientSecret
	if client.TokenEndpointAuthMethod != "" {
		g.BasicAuth = client.TokenEndpointAuthMethod == secretInHeader
	}
	return nil
}

const (
	secretInHeader = "client_secret_basic"
	secretInBody   = "client_secret_post"
)

func (a authority) secretMethod() string {
	if slices.Contains(a.AuthMethods, secretInBody) {
		return secretInBody
	}
	return secretInHeader
}
