package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// proxyFor chooses the proxy for u as git does, or nil for none. found is the login that a helper gave for it.
func (r route) proxyFor(u *url.URL, found *credential) (*url.URL, error) {
	text := r.proxy
	if !r.ownProxy {
		text = cmp.Or(proxyVariable(u.Scheme+"_proxy"), proxyVariable("all_proxy"))
	}
	if text = strings.TrimSpace(text); text == "" || bypassesProxy(u) {
		return nil, nil
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	text, user := cutLogin(text)
	proxy, err := url.Parse(text)
	if err != nil || proxy.Hostname() == "" || strings.Contains(text, "@") ||
		!slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		// The setting is not shown: what is wrong with it is most often its password.
		return nil, policyError{errors.New("the proxy in http.proxy or HTTPS_PROXY is not an http, https or socks5 URL; " +
			"mend it, and write a / in its password as %2F")}
	}
	if proxy.Port() == "" && proxy.Scheme != "https" {
		proxy.Host = net.JoinHostPort(proxy.Hostname(), "1080")
	}
	if proxy.User = user; found != nil {
		proxy.User = url.UserPassword(found.user, found.password)
	}
	return proxy, nil
}

func proxyVariable(name string) string {
	return cmp.Or(os.Getenv(name), os.Getenv(strings.ToUpper(name)))
}

// bypassesProxy applies NO_PROXY, in which git ignores a name's leading dot. Loopback is never proxied.
func bypassesProxy(u *url.URL) bool {
	hosts := strings.Fields(strings.ReplaceAll(proxyVariable("no_proxy"), ",", " "))
	for i, host := range hosts {
		hosts[i] = strings.TrimPrefix(host, ".")
	}
	rules := httpproxy.Config{HTTPProxy: "any", HTTPSProxy: "any", NoProxy: strings.Join(hosts, ",")}
	proxy, err := rules.ProxyFunc()(u)
	return proxy == nil && err == nil
}

// proxyLoginError is a proxy's demand for a login.
type proxyLoginError struct{ proxy *url.URL }

func (e *proxyLoginError) Error() string {
	return fmt.Sprintf("the proxy %s wants a login; check the user and password in http.proxy or HTTPS_PROXY", e.proxy.Host)
}

func checkTunnel(_ context.Context, proxy *url.URL, _ *http.Request, resp *http.Response) error {
	switch resp.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusProxyAuthRequired:
		return policyError{&proxyLoginError{proxy}}
	default:
		return fmt.Errorf("the proxy %s answered %d %s", proxy.Host, resp.StatusCode, http.StatusText(resp.StatusCode))
	}
}

// withProxyLogin calls do, and again with the password of a credential helper if the proxy's URL names only a user.
func (p *pool) withProxyLogin(ctx context.Context, do func() error) error {
	tried := attempts{configured: true, token: true, netrc: true}
	for {
		used := p.proxyLogin.current.Load()
		err := do()
		demand, ok := errors.AsType[*proxyLoginError](err)
		if !ok {
			if err == nil {
				p.proxyLogin.approve(ctx, used)
			}
			return err
		}
		if _, hasPassword := demand.proxy.User.Password(); demand.proxy.User == nil || (hasPassword && used == nil) {
			return err
		}
		asked := &url.URL{Scheme: demand.proxy.Scheme, Host: demand.proxy.Host, User: url.User(demand.proxy.User.Username())}
		if p.proxyLogin.next(ctx, asked, used, &tried) != nil {
			return cmp.Or(ctx.Err(), because(ErrAuth, "%v", demand))
		}
	}
}
