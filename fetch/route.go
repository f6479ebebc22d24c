package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
)

// route is what decides how a connection is made. Requests with the same route share connections.
type route struct {
	proxy             string
	ownProxy          bool // git's config names the proxy, or none, in place of the environment
	caFile            string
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
		certFile: file("GIT_SSL_CERT", "sslcert"),
		keyFile:  file("GIT_SSL_KEY", "sslkey"),
	}
}

// pool holds the connections of one route.
type pool struct {
	*http.Transport
	contacted sync.Map // host to a channel that is closed when the first request has its connection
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

func (r route) newPool() (*pool, error) {
	config, err := r.tlsConfig()
	if err != nil {
		return nil, err
	}
	// Reading the system's authorities takes as long as a TCP handshake, so do both at once.
	loadRoots := sync.OnceValue(func() error { return r.loadRoots(config.RootCAs) })
	proxy := r.proxyConfig().ProxyFunc()
	return &pool{Transport: &http.Transport{
		Proxy: func(req *http.Request) (*url.URL, error) { return proxy(req.URL) },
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

func (r route) proxyConfig() *httpproxy.Config {
	config := httpproxy.FromEnvironment()
	all := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	config.HTTPProxy, config.HTTPSProxy = cmp.Or(config.HTTPProxy, all), cmp.Or(config.HTTPSProxy, all)
	if r.ownProxy {
		config.HTTPProxy, config.HTTPSProxy = r.proxy, r.proxy
	}
	return config
}

func (r route) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	if r.certFile != "" {
		certificate, err := tls.LoadX509KeyPair(r.certFile, cmp.Or(r.keyFile, r.certFile))
		if err != nil {
			return nil, fmt.Errorf("the client certificate %s: %w; check http.sslCert and http.sslKey", r.certFile, err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

// loadRoots fills pool with the system's authorities and the user's own.
func (r route) loadRoots(pool *x509.CertPool) error {
	if system, err := x509.SystemCertPool(); err == nil {
		*pool = *system
	}
	// Go reads SSL_CERT_FILE by itself, but not on macOS.
	for _, file := range []string{os.Getenv("SSL_CERT_FILE"), r.caFile} {
		if file == "" {
			continue
		}
		data, err := os.ReadFile(file)
		if err == nil && !pool.AppendCertsFromPEM(data) {
			err = fmt.Errorf("%s holds no PEM certificate", file)
		}
		if err != nil && file == r.caFile {
			return fmt.Errorf("%w; check GIT_SSL_CAINFO and http.sslCAInfo", err)
		}
	}
	return nil
}
