package oauth

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/internal/lists"
)

const maxDocument = 1 << 20

// discovery finds a server's provider. It sends none of the server's headers to anyone.
type discovery struct {
	server *url.URL
	client *http.Client
}

func newDiscovery(server *url.URL) *discovery {
	d := &discovery{server: server}
	d.client = &http.Client{Transport: d, Timeout: timeout}
	return d
}

func (d *discovery) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := d.allow(request.URL); err != nil {
		return nil, err
	}
	return web.DefaultTransport.RoundTrip(request)
}

// allow also keeps a remote server from steering requests at this machine's own ports.
func (d *discovery) allow(u *url.URL) error {
	if web.OnThisMachine(u) && !web.OnThisMachine(d.server) {
		return fmt.Errorf("%s is remote but names %s for its login", d.server.Host, u.Host)
	}
	return web.CheckEndpoint(u)
}

func (d *discovery) allowAddress(address string) error {
	u, err := url.Parse(address)
	if err == nil {
		err = d.allow(u)
	}
	if err != nil {
		return fmt.Errorf("OAuth endpoint %q: %w", address, err)
	}
	return nil
}

// findProvider returns a provider whose endpoints are all allowed.
func (d *discovery) findProvider(ctx context.Context, c Config, challenge Challenge) (p provider, err error) {
	if c.Endpoints != nil {
		p = provider{LoginURL: c.Endpoints.LoginURL, TokenURL: c.Endpoints.TokenURL, AuthMethods: []string{secretInBody}}
	} else {
		p, err = d.discover(ctx, challenge, c.Issuer)
	}
	if err != nil {
		return p, err
	}
	if d.allowAddress(p.RevokeURL) != nil {
		p.RevokeURL = "" // a login works without it
	}
	if err := d.allowAddress(p.LoginURL); err != nil {
		return p, err
	}
	return p, d.allowAddress(p.TokenURL)
}

func (d *discovery) discover(ctx context.Context, challenge Challenge, acceptedIssuer string) (provider, error) {
	resource, _, err := getFirst[oauthex.ProtectedResourceMetadata](ctx, d.client,
		challenge.MetadataURL,
		wellKnown(d.server, "oauth-protected-resource", d.server.Path),
		wellKnown(d.server, "oauth-protected-resource", ""),
	)
	if err != nil {
		return provider{}, err
	}
	// Or this server could collect a token that is meant for another.
	named, err := url.Parse(resource.Resource)
	if resource.Resource != "" && (err != nil || !web.SameOrigin(named, d.server)) {
		return provider{}, fmt.Errorf("%s asks for a login to another server, %s", d.server.Host, resource.Resource)
	}

	// Before 2025-06-18 a server was its own provider.
	own := d.server.Scheme + "://" + d.server.Host
	issuer := own
	if len(resource.AuthorizationServers) > 0 {
		issuer = strings.TrimSuffix(resource.AuthorizationServers[0], "/")
	}
	p, published, err := d.readMetadata(ctx, issuer)
	switch {
	case err != nil:
		return p, err
	case !published && issuer != own:
		return p, fmt.Errorf("%s, which %s names for its login, publishes no OAuth metadata", issuer, d.server.Host)
	case !published:
		// These are the default endpoints of 2025-03-26.
		p = provider{LoginURL: own + "/authorize", TokenURL: own + "/token", RegisterURL: own + "/register", guessed: true}
	case p.Issuer == "":
		return p, fmt.Errorf("the OAuth metadata of %s names no issuer", issuer)
	case strings.TrimSuffix(p.Issuer, "/") != issuer && p.Issuer != acceptedIssuer:
		return p, &IssuerError{Expected: issuer, Named: p.Issuer}
	case len(p.ChallengeMethods) > 0 && !slices.Contains(p.ChallengeMethods, "S256"):
		return p, fmt.Errorf("%s does not offer PKCE with S256, which MCP requires", issuer)
	}
	p.resource = resource.Resource
	p.resourceScopes = challenge.Scopes
	if len(p.resourceScopes) == 0 {
		p.resourceScopes = resource.ScopesSupported
	}
	return p, nil
}

func (d *discovery) readMetadata(ctx context.Context, issuer string) (p provider, published bool, err error) {
	u, err := url.Parse(issuer)
	if err != nil {
		return p, false, fmt.Errorf("%s names a bad authorization server: %w", d.server.Host, err)
	}
	return getFirst[provider](ctx, d.client,
		wellKnown(u, "oauth-authorization-server", u.Path),
		wellKnown(u, "openid-configuration", u.Path),
		u.JoinPath(".well-known", "openid-configuration").String(),
	)
}

func wellKnown(at *url.URL, name, path string) string {
	u := url.URL{Scheme: at.Scheme, Host: at.Host, Path: "/.well-known/" + name + strings.TrimSuffix(path, "/")}
	return u.String()
}

// getFirst decodes the first of the addresses that holds a JSON document.
func getFirst[T any](ctx context.Context, client *http.Client, addresses ...string) (document T, found bool, err error) {
	for _, address := range lists.Union(addresses) {
		if address == "" {
			continue
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		if err != nil {
			return document, false, err
		}
		request.Header.Set("Accept", "application/json")
		response, err := client.Do(request)
		if err != nil {
			return document, false, fmt.Errorf("read OAuth metadata from %s: %w", request.URL.Host, web.WithoutAddress(err))
		}
		var candidate T
		found = response.StatusCode == http.StatusOK && json.NewDecoder(io.LimitReader(response.Body, maxDocument)).Decode(&candidate) == nil
		_ = response.Body.Close()
		if found {
			return candidate, true, nil
		}
	}
	return document, false, nil
}
