package oauth

import (
	"context"
	"net/url"
	"slices"

	"golang.org/x/oauth2"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/internal/lists"
)

// offlineAccess is the scope by which an OpenID provider is asked for a refresh token.
const offlineAccess = "offline_access"

// Prompt shows the user the page to open, and waits for the address at which their browser
// ended, for when that browser is on another machine. It runs in its own goroutine, and ctx ends
// when the browser has called back. If it returns an empty string or io.EOF, Login waits for the callback.
type Prompt func(ctx context.Context, loginURL string) (pasted string, err error)

// Login runs the code flow with PKCE for a server that has sent challenge, and stores
// the tokens in c.TokenFile. On error the login that was stored before stays.
func (c Config) Login(ctx context.Context, server *url.URL, challenge Challenge, prompt Prompt) error {
	d := newDiscovery(server)
	p, err := d.findProvider(ctx, c, challenge)
	if err != nil {
		return err
	}
	redirect, err := listenForCallback(ctx, c.CallbackPort)
	if err != nil {
		return err
	}
	defer redirect.close()
	g := c.newGrant(web.Origin(server), p)
	if g.ClientID == "" {
		if err := d.register(ctx, p, redirect.address, &g); err != nil {
			return err
		}
	}
	g.BasicAuth = g.BasicAuth && g.ClientSecret != ""

	config := g.oauth2Config()
	config.RedirectURL = redirect.address
	config.Endpoint.AuthURL = p.LoginURL
	verifier := oauth2.GenerateVerifier()
	answer, err := redirect.await(ctx, config.AuthCodeURL(redirect.state, g.pageOptions(verifier)...), prompt)
	if err != nil {
		return err
	}
	code, err := p.codeIn(answer)
	if err != nil {
		return err
	}
	if err := g.exchange(ctx, config, code, verifier); err != nil {
		return err
	}
	return c.locked(func() error { return safefile.WriteJSON(c.TokenFile, g) })
}

// newGrant settles what to ask for, and as which client if that is known.
func (c Config) newGrant(origin string, p provider) grant {
	g := grant{
		Format:       grantFormat,
		Origin:       origin,
		TokenURL:     p.TokenURL,
		RevokeURL:    p.RevokeURL,
		JSON:         c.Endpoints != nil && c.Endpoints.JSON,
		Resource:     p.resource,
		ClientID:     c.ClientID,
		ClientSecret: c.ClientSecret,
		BasicAuth:    p.secretMethod() == secretInHeader,
		Scopes:       p.resourceScopes,
	}
	if g.ClientID == "" && p.ReadsClientMetadata {
		g.ClientID = c.ClientMetadataURL
	}
	if len(c.Scopes) > 0 {
		g.Scopes = c.Scopes
	}
	previous, _ := c.read(origin) // a damaged one is about to be replaced
	if previous.TokenURL == g.TokenURL {
		g.ExtraScopes = previous.ExtraScopes
	}
	g.Scopes = lists.Union(g.Scopes, g.ExtraScopes)
	// Alone it would take the place of the provider's default scopes.
	if len(g.Scopes) > 0 && slices.Contains(p.Scopes, offlineAccess) {
		g.Scopes = lists.Union(g.Scopes, []string{offlineAccess})
	}
	return g
}

func (g *grant) pageOptions(verifier string) []oauth2.AuthCodeOption {
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier)}
	if g.Resource != "" {
		options = append(options, oauth2.SetAuthURLParam("resource", g.Resource))
	}
	// Without this, OpenID Connect has the provider ignore offline_access.
	if slices.Contains(g.Scopes, offlineAccess) {
		options = append(options, oauth2.SetAuthURLParam("prompt", "consent"))
	}
	return options
}
