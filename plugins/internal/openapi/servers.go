package openapi

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/web"
)

// baseURL chooses the one place that calls go to. If no host is known, it has only a path.
func (c *converter) baseURL(m *model) *url.URL {
	servers := m.servers
	inherits := func(e endpoint) bool { return len(e.servers) == 0 }
	if len(servers) == 0 && len(m.endpoints) > 0 && !slices.ContainsFunc(m.endpoints, inherits) {
		servers = m.endpoints[0].servers
	}
	candidates := c.serverURLs(servers)
	if len(candidates) == 0 {
		if c.address == nil {
			return &url.URL{}
		}
		return &url.URL{Scheme: c.address.Scheme, Host: c.address.Host}
	}
	// A published document often lists its author's own machine first.
	published := c.address != nil && !web.OnThisMachine(c.address)
	best := slices.IndexFunc(candidates, func(u *url.URL) bool {
		return web.CheckEndpoint(u) == nil && (!published || !web.OnThisMachine(u))
	})
	return candidates[max(best, 0)]
}

// callableURL is the base URL, or "" if the user has to give one.
func (c *converter) callableURL() string {
	if c.base.Hostname() == "" {
		return ""
	}
	if web.CheckEndpoint(c.base) != nil {
		c.report.warn(nil, codeNoHTTPS, fmt.Sprintf("the server %s has no HTTPS, so it is not called; set `%s` to one that has", c.base, KeyURL))
		return ""
	}
	return c.base.String()
}

// basePath is the path of an operation's own server, or nil if it has none.
// It must be at the base URL's origin, the only one that the user is shown.
func (c *converter) basePath(servers []server) (*string, error) {
	candidates := c.serverURLs(servers)
	for _, candidate := range candidates {
		if candidate.Host == "" || web.SameOrigin(candidate, c.base) {
			return new(candidate.EscapedPath()), nil
		}
	}
	if len(candidates) > 0 {
		return nil, fmt.Errorf("it calls %s, and a plugin's calls go to one host", candidates[0].Host)
	}
	return nil, nil
}

func (c *converter) serverURLs(servers []server) (urls []*url.URL) {
	for _, server := range servers {
		if u := c.serverURL(server); u != nil {
			urls = append(urls, u)
		}
	}
	return urls
}

// serverURL is a server's URL, or nil if it has none. It is only a path if the document's address is not known.
func (c *converter) serverURL(server server) *url.URL {
	at := server.source
	written := strings.TrimSpace(server.url)
	first, _, _ := strings.Cut(written, "/")
	if host, _, _ := strings.Cut(first, ":"); !strings.Contains(written, "://") && (web.IsLoopback(host) || strings.Index(host, ".") > 0) {
		c.report.repair(at, "the server %q has no scheme; one is added", written)
		written = defaultScheme(host) + "://" + written
	}
	u, err := url.Parse(written)
	if err != nil || strings.ContainsAny(written, "{}") || strings.Contains(written, hostPlaceholder) {
		c.report.repair(at, "the server %q is not a URL; it is passed over", written)
		return nil
	}
	if c.address != nil {
		u = c.address.ResolveReference(u)
	}
	if u.Hostname() == "" && (u.Host != "" || !strings.HasPrefix(u.Path, "/")) {
		return nil
	}
	if upgraded := upgrade(u, c.address); upgraded != u {
		c.report.repair(at, "the server %q is plain HTTP on a host that serves HTTPS; HTTPS is used", written)
		u = upgraded
	}
	u.User = nil
	u.Fragment = ""
	u.Path = strings.TrimRight(u.Path, "/")
	u.RawPath = strings.TrimRight(u.RawPath, "/")
	return u
}

// hostPlaceholder stands for a plugin's own origin in OpenAI's templates, whose servers fill it in.
const hostPlaceholder = "PLUGIN_HOSTNAME"

func defaultScheme(host string) string {
	if web.OnThisMachine(&url.URL{Host: host}) {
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
