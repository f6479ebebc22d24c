package oauth

import (
	"context"
	"fmt"
	"time"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/internal/lists"
)

const grantFormat = 1

// grant is a login as it is stored: its tokens, and all that it takes to refresh and revoke them.
type grant struct {
	Format int    `json:"format"`
	Origin string `json:"origin"` // the only place the access token may go

	TokenURL     string `json:"tokenUrl"`
	RevokeURL    string `json:"revokeUrl,omitempty"`
	JSON         bool   `json:"json,omitempty"`
	Resource     string `json:"resource,omitempty"`
	ClientID     string `json:"clientId"`
	ClientSecret string `json:"clientSecret,omitempty"`
	BasicAuth    bool   `json:"basicAuth,omitempty"`

	Scopes      []string `json:"scopes,omitempty"`      // what this login asked for
	ExtraScopes []string `json:"extraScopes,omitempty"` // what the server has demanded in a 403

	AccessToken  string    `json:"accessToken"`
	RefreshToken string    `json:"refreshToken,omitempty"`
	RefreshAt    time.Time `json:"refreshAt,omitzero"`
}

// LoggedIn reports whether a login for origin is stored.
func (c Config) LoggedIn(origin string) (bool, error) {
	g, err := c.read(origin)
	return g.AccessToken != "", err
}

// Token returns the access token for origin, or "" if nobody has logged in.
// It refreshes a token that is due, or that equals rejected.
//
// The file is read each time, so that a login or a logout holds at once in running gateways.
func (c Config) Token(ctx context.Context, origin, rejected string) (string, error) {
	g, err := c.read(origin)
	if err != nil || !g.needsRefresh(rejected) {
		return g.AccessToken, err
	}
	// A refresh token may work only once: one process spends it, and the others read the result.
	err = c.locked(func() error {
		g, err = c.read(origin)
		if err != nil || !g.needsRefresh(rejected) {
			return err
		}
		if g.RefreshToken == "" {
			return ErrLapsed
		}
		// To give up halfway would lose the new token with the old one spent.
		if err := g.refresh(context.WithoutCancel(ctx)); err != nil {
			return err
		}
		return safefile.WriteJSON(c.TokenFile, g)
	})
	return g.AccessToken, err
}

func (g *grant) needsRefresh(rejected string) bool {
	due := g.RefreshToken != "" && !g.RefreshAt.IsZero() && time.Now().After(g.RefreshAt)
	return g.AccessToken != "" && (g.AccessToken == rejected || due)
}

// AddScopes makes the next login ask for scopes too. It reports whether that could help:
// not if the stored login has asked for them all, since the provider has then withheld them.
func (c Config) AddScopes(origin string, scopes []string) (added bool, err error) {
	err = c.locked(func() error {
		g, err := c.read(origin)
		added = g.AccessToken != "" && len(lists.Union(g.Scopes, scopes)) > len(g.Scopes)
		if err != nil || !added {
			return err
		}
		g.ExtraScopes = lists.Union(g.ExtraScopes, g.Scopes, scopes)
		return safefile.WriteJSON(c.TokenFile, g)
	})
	return added, err
}

func (c Config) locked(change func() error) error {
	unlock, err := safefile.Lock(c.TokenFile + ".lock")
	if err != nil {
		return err
	}
	defer unlock()
	return change()
}

// read returns no grant if the stored one is for another origin, as after an update that moved the server.
func (c Config) read(origin string) (grant, error) {
	if c.TokenFile == "" {
		return grant{}, nil
	}
	g, err := safefile.ReadJSON[grant](c.TokenFile)
	if g.Format > grantFormat {
		return grant{}, fmt.Errorf("%s was written by a newer plugrack; upgrade, or log in again", c.TokenFile)
	}
	if err != nil || g.Origin != origin {
		return grant{}, err
	}
	return g, nil
}
