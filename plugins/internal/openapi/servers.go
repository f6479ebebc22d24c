package openapi

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	v3 "github.com/pb33f/libopenapi/datamodel/high/v3"

	"github.com/plugrack/plugrack/fetch"
)

// baseURL chooses the one place that calls go to.
func (c *converter) baseURL(servers []*v3.Server, endpoints []endpoint) *url.URL {
	inherits := func(e endpoint) bool { return len(e.servers()) == 0 }
	if len(servers) == 0 && len(endpoints) > 0 && !slices.ContainsFunc(endpoints, inherits) {
		servers = endpoints[0].servers()
	}
	candidates := c.serverURLs(servers)
	if len(candidates) == 0 {
		if c.address == nil {
			return nil
		}
		return &url.URL{Scheme: c.address.Scheme, Host: c.address.Host}
	}
	// A published document often lists its author's own machine first.
	published := c.address != nil && !fetch.OnThisMachine(c.address)
	best := slices.IndexFunc(candidates, func(u *url.URL) bool {
		return fetch.CheckEndpoint(u) == nil && (!published || !fetch.OnThisMachine(u))
	})
	return candidates[max(best, 0)]
}

// basePath is the path of an operation's own server, or nil if it has none.
// It must be at the base URL's origin, the only one that the user is shown.
func (c *converter) basePath(servers []*v3.Server) (*string, error) {
	candidates := c.serverURLs(servers)
	for _, candidate := range candidates {
		if c.base != nil && fetch.SameOrigin(candidate, c.base) {
			return new(candidate.EscapedPath()), nil
		}
	}
	if len(candidates) > 0 {
		return nil, fmt.Errorf("it calls %s, and a plugin's calls go to one host", candidates[0].Host)
	}
	return nil, nil
}

func (c *converter) serverURLs(servers []*v3.Server) (urls []*url.URL) {
	for _, server := range servers {
		if u := c.serverURL(server); u != nil {
			urls = append(urls, u)
		}
	}
	return urls
}

// serverURL is a server's absolute URL, or nil if it has none.
func (c *converter) serverURL(server *v3.Server) *url.URL {
	at, written := server.GoLow().RootNode, strings.TrimSpace(server.URL)
	first, _, _ := strings.Cut(written, "/")
	if host, _, _ := strings.Cut(first, ":"); !strings.Contains(written, "://") && (fetch.IsLoopback(host) || strings.Index(host, ".") > 0) {
		c.problems.mend(at, "the server %q has no scheme; one is added", written)
		written = defaultScheme(host) + "://" + written
	}
	u, err := url.Parse(written)
	if err != nil || strings.ContainsAny(written, "{}") || strings.Contains(written, hostPlaceholder) {
		c.problems.mend(at, "the server %q is not a URL; it is passed over", written)
		return nil
	}
	if c.address != nil {
		u = c.address.ResolveReference(u)
	}
	if u.Hostname() == "" {
		return nil
	}
	if upgraded := upgrade(u, c.address); upgraded != u {
		c.problems.mend(at, "the server %q is plain HTTP on a host that serves HTTPS; HTTPS is used", written)
		u = upgraded
	}
	u.User, u.Fragment = nil, ""
	u.Path, u.RawPath = strings.TrimRight(u.Path, "/"), strings.TrimRight(u.RawPath, "/")
	return u
}

// hostPlaceholder stands for a plugin's own origin in OpenAI's templates, whose servers fill it in.
const hostPlaceholder = "PLUGIN_HOSTNAME"

func defaultScheme(host string) string {
	if fetch.IsLoopback(host) {
		return "http"
	}
	return "https"
}

// upgrade returns u with HTTPS if its host is known to serve that. A server behind a
// proxy sees plain HTTP, and writes it into the URLs that it makes of itself.
func upgrade(u, known *url.URL) *url.URL {
	if known == nil || known.Scheme != "https" || u.Scheme != "http" || !strings.EqualFold(u.Host, known.Host) {
		return u
	}
	upgraded := *u
	upgraded.Scheme = "https"
	return &upgraded
}
