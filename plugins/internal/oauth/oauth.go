// Package oauth logs in to a remote server as MCP's authorization rules ask, and keeps that login fresh.
//
// It finds the authorization server, registers a client and checks what comes back.
// golang.org/x/oauth2 makes the login page's address, and trades codes and refresh tokens.
package oauth

import (
	"errors"
	"fmt"
	"time"
)

// timeout bounds each request to an authorization server.
const timeout = 20 * time.Second

var (
	// ErrNeedsLogin means that there is no login, or that it has lapsed or lacks a scope.
	ErrNeedsLogin = errors.New("wants a login")
	// ErrLapsed is the ErrNeedsLogin of a rejected token that came with no refresh token.
	ErrLapsed = fmt.Errorf("%w: the last one has lapsed", ErrNeedsLogin)
	// ErrNeedsClient means that the provider admits only the clients that it knows.
	ErrNeedsClient = errors.New("needs an OAuth client id")
)

// IssuerError means that an authorization server's metadata is in another issuer's name.
// The user may accept that name: see [Config.Issuer].
type IssuerError struct{ Expected, Named string }

func (e *IssuerError) Error() string {
	return fmt.Sprintf("the OAuth metadata of %s is for another issuer, %q", e.Expected, e.Named)
}

// Config says where a server's login is kept, and what is known of it beforehand.
type Config struct {
	TokenFile string // with none, no token is sent

	ClientID     string // with none, Login uses ClientMetadataURL or registers a client
	ClientSecret string
	// ClientMetadataURL is the client's id at a provider that reads client metadata documents.
	ClientMetadataURL string
	CallbackPort      int // with none, any free port
	Scopes            []string
	// Issuer is a name that the user has accepted in the metadata, besides the one that it was found under.
	Issuer string

	Endpoints *Endpoints // with none, Login discovers them
}

// Endpoints are those of an authorization server that publishes no metadata.
type Endpoints struct {
	LoginURL string // the page that the user opens
	TokenURL string
	JSON     bool // TokenURL takes a JSON body, not a form
}
