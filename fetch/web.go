package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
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

func (r route) transport() (*http.Transport, error) {
	config, err := r.tlsConfig()
	if err != nil {
		return nil, err
	}
	// Reading the system's authorities takes as long as a TCP handshake, so do both at once.
	loadRoots := sync.OnceValue(func() error { return r.loadRoots(config.RootCAs) })
	proxy := r.proxyConfig().ProxyFunc()
	return &http.Transport{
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
	}, nil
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

// send makes one HTTP request under the watch, and hands a successful answer to read.
// It follows redirects for GET alone.
func send(w *watch, via http.RoundTripper, req *http.Request, read func(*http.Response, io.Reader) error) error {
	client := http.Client{Transport: via, CheckRedirect: checkRedirect}
	resp, err := client.Do(req.WithContext(w.ctx))
	if err != nil {
		return w.end(explainDial(req.URL, err))
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return w.end(newStatusError(resp))
	}
	var cut error
	body := w.reader(readerFunc(func(p []byte) (int, error) {
		n, err := resp.Body.Read(p)
		if err != nil && !errors.Is(err, io.EOF) {
			cut = err
		}
		return n, err
	}))
	if err = read(resp, body); err != nil && (cut != nil || errors.Is(err, io.ErrUnexpectedEOF)) {
		err = broken(cmp.Or(cut, io.ErrUnexpectedEOF))
	}
	return w.end(err)
}

// policyError is a redirect that we decline to follow.
type policyError struct{ error }

func checkRedirect(req *http.Request, via []*http.Request) error {
	first, last := via[0], via[len(via)-1]
	switch {
	case first.Method != http.MethodGet:
		return http.ErrUseLastResponse
	case len(via) > maxRedirects:
		return policyError{fmt.Errorf("%s redirects more than %d times; check the URL", first.URL, maxRedirects)}
	case last.URL.Scheme == "https" && req.URL.Scheme != "https":
		return policyError{fmt.Errorf("%s redirects away from HTTPS, which is not followed", last.URL)}
	}
	if err := CheckEndpoint(req.URL); err != nil {
		return policyError{fmt.Errorf("redirected to %w", err)}
	}
	// net/http would pass credentials on to a subdomain or another port.
	if !sameOrigin(req.URL, first.URL) {
		for name := range req.Header {
			if name != "User-Agent" && name != protocolHeader {
				req.Header.Del(name)
			}
		}
	}
	return nil
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && portOf(a) == portOf(b)
}

func explainDial(u *url.URL, err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if _, ok := errors.AsType[policyError](err); ok {
		return err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%s is not trusted (%w); if your company has its own authority, name its file in SSL_CERT_FILE", u.Host, err)
	}
	// net/http does not export HTTP/2's stream error, but converts it to any struct of its shape.
	if isReset(err) || errors.As(err, new(streamError)) {
		return broken(err)
	}
	return fmt.Errorf("cannot reach %s (%w); check the address, the network and any proxy", u.Host, err)
}

type streamError struct {
	StreamID uint32
	Code     uint32
	Cause    error
}

func (e streamError) Error() string { return fmt.Sprint("HTTP/2 stream error ", e.Code) }

func newStatusError(resp *http.Response) *StatusError {
	u := *resp.Request.URL
	u.RawQuery = "" // A redirect may have put a signed token there.
	e := &StatusError{URL: u.String(), Code: resp.StatusCode}
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 31); err == nil {
		e.retryAfter = time.Duration(seconds) * time.Second
	} else if when, err := http.ParseTime(resp.Header.Get("Retry-After")); err == nil {
		e.retryAfter = time.Until(when)
	}
	if strings.HasPrefix(resp.Header.Get("Content-Type"), "text/plain") {
		detail, _ := io.ReadAll(io.LimitReader(resp.Body, 1024))
		e.detail = excerpt(string(detail))
	}
	return e
}
