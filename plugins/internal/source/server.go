package source

import (
	"context"
	"errors"
	"net/url"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/plain"
)

const kindServer Kind = "mcp"

// server is the kind of a plain MCP server. Its source is all that there is to it, so nothing is fetched.
type server struct{}

// Server returns the source of a plain MCP server.
func Server(d plain.Definition) Source { return Source{Kind: kindServer, Server: d} }

func (server) owns(s Source) bool { return s.Kind == kindServer }

func (server) parse(Typed) (Source, error) { return Source{}, errOtherKind }

func (server) admit(s Source) (Source, error) { return Server(s.Server), s.Server.Server().Check() }

func (server) origin(s Source) string { return s.Server.Server().Origin() }

func (server) open(_ context.Context, _ *Opener, s Source, _ string, _ ...fetch.Option) (*fetch.Tree, error) {
	return fetch.FromFS(s.Server.Files()), nil
}

// serverGuess asks a URL whether it is a server.
func serverGuess(u *url.URL) guess {
	open := func(ctx context.Context) (Opened, error) {
		found, err := plain.Probe(ctx, u)
		if err != nil {
			return Opened{}, err
		}
		sealed, err := found.Seal()
		return Opened{Tree: fetch.FromFS(sealed.Definition.Files()), Source: Server(sealed.Definition), Values: sealed.Values}, err
	}
	return guess{open: open, wrong: func(err error) bool { return errors.Is(err, mcpclient.ErrNotServer) }}
}

// likelyServer is true of a URL with a key too, since no other kind may have one.
func likelyServer(u *url.URL) bool {
	return mcpclient.LooksLikeServer(u) || redact.SecretInQuery(u.String()) != ""
}
