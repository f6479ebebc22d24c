package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// ErrProxyLogin means that the proxy wants a login that its URL does not hold.
var ErrProxyLogin = errors.New("wants a login")

// Proxy returns the proxy that the environment names for u, or nil for none. Loopback is never proxied.
func Proxy(u *url.URL) (*url.URL, error) {
	text := strings.TrimSpace(cmp.Or(proxyVariable(u.Scheme+"_proxy"), proxyVariable("all_proxy")))
	if text == "" || bypassesProxy(u) {
		return nil, nil
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	text, user := CutLogin(text)
	proxy, err := url.Parse(text)
	if err != nil || proxy.Hostname() == "" || strings.Contains(text, "@") ||
		!slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		// The setting is not shown: what is wrong with it is most often its password.
		return nil, policyError{errors.New("the proxy in HTTPS_PROXY or ALL_PROXY is not an http, https or socks5 URL; " +
			"correct it, and write a / in its password as %2F")}
	}
	proxy.User = user
	return proxy, nil
}

func proxyVariable(name string) string {
	return cmp.Or(os.Getenv(name), os.Getenv(strings.ToUpper(name)))
}

// bypassesProxy applies NO_PROXY as curl does, which ignores a name's leading dot.
func bypassesProxy(u *url.URL) bool {
	hosts := strings.Fields(strings.ReplaceAll(proxyVariable("no_proxy"), ",", " "))
	for i, host := range hosts {
		hosts[i] = strings.TrimPrefix(host, ".")
	}
	rules := httpproxy.Config{HTTPProxy: "any", HTTPSProxy: "any", NoProxy: strings.Join(hosts, ",")}
	proxy, err := rules.ProxyFunc()(u)
	return proxy == nil && err == nil
}

func checkTunnel(_ context.Context, proxy *url.URL, _ *http.Request, resp *http.Response) error {
	switch resp.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusProxyAuthRequired:
		return policyError{fmt.Errorf("the proxy %s %w; check the user and password in HTTPS_PROXY", proxy.Host, ErrProxyLogin)}
	default:
		return fmt.Errorf("the proxy %s answered %d %s", proxy.Host, resp.StatusCode, http.StatusText(resp.StatusCode))
	}
}

// CutLogin takes the login out of a URL from the user's own settings. Like curl, and
// unlike url.Parse, it accepts a password whose special characters are not escaped.
func CutLogin(text string) (rest string, user *url.Userinfo) {
	scheme, after, _ := strings.Cut(text, "://")
	authority, _, _ := strings.Cut(after, "/")
	at := strings.LastIndex(authority, "@")
	if at < 0 {
		return text, nil
	}
	rest = scheme + "://" + after[at+1:]
	name, password, hasPassword := strings.Cut(authority[:at], ":")
	if hasPassword {
		return rest, url.UserPassword(unescape(name), unescape(password))
	}
	return rest, url.User(unescape(name))
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
