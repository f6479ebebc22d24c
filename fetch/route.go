package fetch

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"sync"
	"time"
)

// route is what decides how a connection is made. Requests with the same route share connections.
type route struct {
	proxy             string
	ownProxy          bool // git's config names the proxy, or none, in place of the environment
	caFile, caDir     string
	certFile, keyFile string
}

func (c gitConfig) route(u *url.URL) route {
	last := func(name string) string {
		values := append([]string{""}, c.http(u, name)...)
		return values[len(values)-1]
	}
	file := func(variable, name string) string { return expandHome(cmp.Or(os.Getenv(variable), last(name))) }
	return route{
		proxy:    last("proxy"),
		ownProxy: len(c.http(u, "proxy")) > 0,
		caFile:   file("GIT_SSL_CAINFO", "sslcainfo"),
		caDir:    file("GIT_SSL_CAPATH", "sslcapath"),
		certFile: file("GIT_SSL_CERT", "sslcert"),
		keyFile:  file("GIT_SSL_KEY", "sslkey"),
	}
}

// pool holds the connections of one route.
type pool struct {
	*http.Transport
	proxyLogin *login
	contacted  sync.Map // host to a channel that is closed when the first request has its connection
}

// RoundTrip holds requests back while the first to their host connects.
// Each would otherwise shake hands on its own, only to find that HTTP/2 lets them share.
func (p *pool) RoundTrip(req *http.Request) (*http.Response, error) {
	connected := make(chan struct{})
	if first, isLater := p.contacted.LoadOrStore(req.URL.Host, connected); isLater {
		select {
		case <-first.(chan struct{}):
		case <-req.Context().Done():
		}
		return p.Transport.RoundTrip(req)
	}
	letOthersGo := sync.OnceFunc(func() { close(connected) })
	defer letOthersGo()
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { letOthersGo() }}
	return p.Transport.RoundTrip(req.WithContext(httptrace.WithClientTrace(req.Context(), trace)))
}

func (r route) newPool(prompting turn) (*pool, error) {
	config, err := r.tlsConfig()
	if err != nil {
		return nil, err
	}
	// Reading the system's authorities takes as long as a TCP handshake, so do both at once.
	loadRoots := sync.OnceValue(func() error { return r.loadRoots(config.RootCAs) })
	proxyLogin := &login{turn: prompting}
	return &pool{proxyLogin: proxyLogin, Transport: &http.Transport{
		Proxy:                  func(req *http.Request) (*url.URL, error) { return r.proxyFor(req.URL, proxyLogin.current.Load()) },
		OnProxyConnectResponse: checkTunnel,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			go loadRoots() //nolint:errcheck // Checked below.
			conn, err := new(net.Dialer).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			if err := loadRoots(); err != nil {
				return nil, errors.Join(err, conn.Close())
			}
			return conn, nil
		},
		TLSClientConfig:     config,
		TLSHandshakeTimeout: time.Minute,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     90 * time.Second,
		// A connection that died while the laptop slept is found out before it is used for long.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second, PingTimeout: 10 * time.Second},
	}}, nil
}
