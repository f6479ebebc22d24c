package git

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/web"
)

// remote returns the one remote for a URL.
func (c *Client) remote(ctx context.Context, rawURL string) (*remote, error) {
	if r, ok := c.remotes.find(rawURL); ok {
		return r, nil
	}
	// The URL may come from a catalog. This keeps it from naming a folder, an option or a remote helper.
	if _, err := ParseAddress(rawURL); err != nil {
		return nil, err
	}
	settings, err := c.configs.load(ctx, rawURL)
	if err != nil {
		return nil, err
	}
	r := &remote{client: c, url: rawURL}
	if err := r.route(settings); err != nil {
		return nil, err
	}
	return c.remotes.get(rawURL, func() *remote { return r }), nil
}

// route chooses the backends that may reach the repository, fastest first.
// The user's own insteadOf rules may do what a URL may not: lead to a folder or a remote helper, or add a login.
func (r *remote) route(settings config) error {
	target, base := settings.rewrite(r.url)
	if dir := strings.TrimPrefix(target, "file://"); filepath.IsAbs(dir) {
		r.host = newHost()
		r.backends = []backend{r.overPipes(localUploadPack(dir))}
		return nil
	}
	if namesHelper(base) {
		r.host = r.client.host(base)
		r.backends = []backend{&commandBackend{remote: r}}
		return nil
	}
	var user *url.Userinfo
	if strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://") {
		target, user = web.CutLogin(target)
	}
	addr, err := ParseAddress(target)
	if err != nil {
		return fmt.Errorf("after insteadOf in your git config, %w", err)
	}
	if addr.Web == nil {
		r.host = r.client.host(addr.Host + ":" + addr.port)
		r.backends = []backend{&commandBackend{remote: r}}
		if ssh, ok := sshUploadPack(settings, addr); ok {
			r.backends = []backend{r.overPipes(ssh)}
		}
		return nil
	}

	r.host = r.client.host(web.Origin(addr.Web))
	r.endpoint.Store(&endpoint{
		url:     addr.Web,
		host:    r.host,
		login:   &login{remoteURL: r.url, user: user, userMayBeToken: strings.Contains(base, "@"), terminal: r.client.terminal},
		headers: settings.extraHeaders(addr.Web),
	})
	if !hasGit() || isPlainHTTPS(settings, addr.Web) {
		https := &httpsTransport{remote: r, settings: settings}
		r.backends = append(r.backends, &protocolBackend{remote: r, transport: https, assumeV2: true})
	}
	if hasGit() {
		r.backends = append(r.backends, r.overPipes(r.httpHelper()), &commandBackend{remote: r})
	}
	return nil
}

func (r *remote) overPipes(p program) backend {
	return &protocolBackend{remote: r, transport: &pipeTransport{remote: r, program: p, busy: make(semaphore, 1)}}
}

// namesHelper reports whether the start of a URL chooses a transport that only git has.
func namesHelper(base string) bool {
	name, rest, _ := strings.Cut(base, ":")
	if name == "" || !onlyAlphanumericOr("+-.", name) {
		return false
	}
	builtIn := slices.Contains(append([]string{"http", "https", "file"}, sshSchemes...), strings.ToLower(name))
	return strings.HasPrefix(rest, ":") || (strings.HasPrefix(rest, "//") && !builtIn)
}

// plainSettings are the http.* keys that httpsTransport honours, or that change nothing in what it does.
var plainSettings = []string{
	"extraheader", "postbuffer", "maxrequests", "minsessions", "lowspeedlimit", "lowspeedtime", "noepsv", "receivepack", "uploadpack",
}

// isPlainHTTPS reports whether git would reach u just as httpsTransport does. A setting that is not known here is git's to apply.
func isPlainHTTPS(settings config, u *url.URL) bool {
	isSharedCAFile := func(file string) bool { return file == os.Getenv("SSL_CERT_FILE") }
	for _, s := range settings {
		if s.section != "http" || !covers(s.subsection, u) || slices.Contains(plainSettings, s.name) {
			continue
		}
		isDefault := (s.name == "sslverify" && s.value == "true") || (s.name == "sslcainfo" && isSharedCAFile(s.value))
		if !isDefault {
			return false
		}
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		isGits := strings.HasPrefix(name, "GIT_SSL_") || strings.HasPrefix(name, "GIT_PROXY_SSL_") || name == "GIT_HTTP_USER_AGENT"
		isDefault := value == "" || (name == "GIT_SSL_CAINFO" && isSharedCAFile(value))
		if isGits && !isDefault {
			return false
		}
	}
	// git knows more kinds of proxy, and has another default port.
	proxy, err := web.Proxy(u)
	return err == nil && (proxy == nil || proxy.Port() != "")
}

// needsGit reports whether err is a demand for a login of a kind that git has and httpsTransport has not.
func needsGit(err error) bool {
	status, ok := errors.AsType[*web.StatusError](err)
	if !ok {
		return errors.Is(err, web.ErrProxyLogin)
	}
	return slices.ContainsFunc(status.Header.Values("WWW-Authenticate"), func(challenge string) bool {
		scheme, _, _ := strings.Cut(strings.ToLower(challenge), " ")
		return slices.Contains([]string{"negotiate", "ntlm", "digest"}, strings.TrimSuffix(scheme, ","))
	})
}
