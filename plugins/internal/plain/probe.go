package plain

import (
	"context"
	"net"
	"net/url"
	"strings"

	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/manifest"
)

var typeOf = map[mcpclient.Transport]string{mcpclient.StreamableHTTP: typeHTTP, mcpclient.SSE: typeSSE}

// Probe returns the MCP server that answers at u.
func Probe(ctx context.Context, u *url.URL) (Server, error) {
	transport, err := mcpclient.Detect(ctx, u)
	if err != nil {
		return Server{}, err
	}
	return Server{Name: nameOf(u), URL: u.String(), Type: typeOf[transport]}, nil
}

// nameOf names a server for its owner: mcp.linear.app is linear.
func nameOf(u *url.URL) string {
	host := u.Hostname()
	if net.ParseIP(host) != nil || web.IsLoopback(host) {
		return manifest.MakeName("server-" + u.Port())
	}
	labels := strings.Split(host, ".")
	for _, label := range labels[:len(labels)-1] {
		if label != "mcp" && label != "api" && label != "www" {
			return manifest.MakeName(label)
		}
	}
	return manifest.MakeName(host)
}
