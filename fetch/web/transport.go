// Package web is the program's one HTTP client: its proxies, its certificate
// authorities, and the rules for where a request and its credentials may go.
package web

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// DefaultTransport stands wherever http.DefaultTransport would.
var DefaultTransport = NewTransport()

// Transport is an http.RoundTripper that honours the proxy variables and SSL_CERT_FILE.
// It sets no time limit on an answer, and applies no endpoint rule.
type Transport struct {
	base      *http.Transport
	loadRoots func()
	usesTLS   atomic.Bool // The authorities are slow to read, and plain HTTP on loopback needs none.
	contacted sync.Map    // host to a channel that is closed when the first request has its connection
}

// NewTransport returns a transport with connections of its own. It does no I/O.
func NewTransport() *Transport {
	roots := x509.NewCertPool()
	t := &Transport{loadRoots: sync.OnceFunc(func() { fillRoots(roots) })}
	t.base = &http.Transport{
		Proxy:                  func(req *http.Request) (*url.URL, error) { return Proxy(req.URL) },
		OnProxyConnectResponse: checkTunnel,
		DialContext:            t.dial,
		TLSClientConfig:        &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:    time.Minute,
		ForceAttemptHTTP2:      true,
		MaxIdleConnsPerHost:    16,
		IdleConnTimeout:        90 * time.Second,
		// A connection that died while the laptop slept is found out before it is used for long.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second, PingTimeout: 10 * time.Second},
	}
	return t
}

// RoundTrip holds requests back while the first to their host connects.
// Each would otherwise shake hands on its own, only to find that HTTP/2 lets them share.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != "https" {
		return t.base.RoundTrip(req)
	}
	t.usesTLS.Store(true)
	connected := make(chan struct{})
	first, isLater := t.contacted.LoadOrStore(req.URL.Host, connected)
	if isLater {
		select {
		case <-first.(chan struct{}):
		case <-req.Context().Done():
		}
		return t.base.RoundTrip(req)
	}
	releaseOthers := sync.OnceFunc(func() { close(connected) })
	defer releaseOthers()
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { releaseOthers() }}
	return t.base.RoundTrip(req.WithContext(httptrace.WithClientTrace(req.Context(), trace)))
}

// CloseIdleConnections closes the connections that no request is using.
func (t *Transport) CloseIdleConnections() { t.base.CloseIdleConnections() }

func (t *Transport) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if t.usesTLS.Load() {
		// Reading the authorities takes as long as a TCP handshake, so do both at once.
		go t.loadRoots()
		defer t.loadRoots()
	}
	dialer := net.Dialer{Timeout: 30 * time.Second}
	return dialer.DialContext(ctx, network, address)
}

func fillRoots(pool *x509.CertPool) {
	if system, err := x509.SystemCertPool(); err == nil {
		*pool = *system
	}
	// Go reads SSL_CERT_FILE by itself, but not on macOS.
	if pem, err := os.ReadFile(os.Getenv("SSL_CERT_FILE")); err == nil {
		pool.AppendCertsFromPEM(pem)
	}
}
