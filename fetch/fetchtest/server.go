// Package fetchtest runs a real git server on loopback, for tests and benchmarks.
//
//	server := fetchtest.New(t, fetchtest.Options{})
//	server.Setenv(t) // or give server.Env() to a child process
//	commit := server.Repo(t, "acme/tools").Commit(fetchtest.Files{"README.md": "hello"})
//
// After that, the source acme/tools leads to the server in place of GitHub.
package fetchtest

import (
	"bytes"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// Options describe a server. The zero value is a modern forge on a fast link:
// TLS, HTTP/2, protocol v2, filters and wants by hash.
type Options struct {
	// Root is a folder of bare repositories, as OWNER/NAME.git. The default is an empty one.
	Root string

	RoundTrip     time.Duration // also charged once for each TCP handshake
	BitsPerSecond int64         // each way, shared by all connections; 0 is unlimited

	HTTP1         bool // no HTTP/2
	V0            bool // no protocol v2
	NoFilter      bool // no partial clone
	NoWantsByHash bool // only the tips of refs; git enforces this in protocol v0 alone

	// User and Password, if set, are required of every request.
	User, Password string
	// ClientCertificate demands one in the TLS handshake. Any will do.
	ClientCertificate bool

	// Intercept, if set, answers each request, and may pass it on to git.
	Intercept func(w http.ResponseWriter, r *http.Request, git http.Handler)
}

// Server is git http-backend behind TLS.
type Server struct {
	URL  string // https://127.0.0.1:PORT
	Root string // the folder that is served

	options  Options
	home     string
	gitPath  string
	web      *httptest.Server
	link     *link
	requests atomic.Int64
}

// New starts a server that stops when the test ends.
func New(tb testing.TB, o Options) *Server {
	tb.Helper()
	s, err := Start(o)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(s.Close)
	return s
}

// Start starts a server outside a test. Close stops it.
func Start(o Options) (*Server, error) {
	gitPath, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp("", "fetchtest-")
	if err != nil {
		return nil, err
	}
	s := &Server{Root: filepath.Join(home, "repos"), options: o, home: home, gitPath: gitPath}
	s.web = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.web.EnableHTTP2 = !o.HTTP1
	s.web.Config.ErrorLog = log.New(io.Discard, "", 0)
	if o.ClientCertificate {
		s.web.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	}
	s.web.StartTLS()
	if err := s.setUp(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) setUp() (err error) {
	if s.options.Root != "" {
		s.Root, err = filepath.Abs(s.options.Root)
		if err != nil {
			return err
		}
	}
	s.link, err = newLink(s.web.Listener.Addr().String(), s.options.RoundTrip, s.options.BitsPerSecond)
	if err != nil {
		return err
	}
	s.URL = "https://" + s.link.listener.Addr().String()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.web.Certificate().Raw})
	config := fmt.Appendf(nil, "[url %q]\n\tinsteadOf = https://github.com/\n", s.URL+"/")
	return errors.Join(os.WriteFile(s.CertFile(), certificate, 0o600), os.WriteFile(s.ConfigFile(), config, 0o600))
}

// Close stops the server, and removes the repositories unless Options.Root named them.
// It may be called early, to take the network away.
func (s *Server) Close() {
	if s.link != nil {
		s.link.close()
	}
	s.web.CloseClientConnections()
	s.web.Close()
	_ = os.RemoveAll(s.home)
}

// CertFile is the server's certificate, as PEM.
func (s *Server) CertFile() string { return filepath.Join(s.home, "ca.pem") }

// ConfigFile is a git config that maps https://github.com/ to the server. Tests may append to it.
func (s *Server) ConfigFile() string { return filepath.Join(s.home, "gitconfig") }

// Env returns the KEY=value pairs that make git and plugrack trust the server and take it for GitHub.
func (s *Server) Env() []string {
	return []string{
		"GIT_CONFIG_GLOBAL=" + s.ConfigFile(),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_COUNT=0",
		"SSL_CERT_FILE=" + s.CertFile(),
		"GIT_SSL_CAINFO=" + s.CertFile(),
	}
}

// Setenv applies Env to this process until the test ends. A fetch.Client reads git's settings once.
func (s *Server) Setenv(tb testing.TB) {
	tb.Helper()
	setenv(tb, s.Env())
}

func setenv(tb testing.TB, env []string) {
	tb.Helper()
	for _, pair := range env {
		key, value, _ := strings.Cut(pair, "=")
		tb.Setenv(key, value)
	}
}

// Bytes returns what was sent to clients since the last Reset, TLS included.
func (s *Server) Bytes() int64 { return s.link.down.bytes.Load() }

// Requests returns the number of HTTP requests since the last Reset.
func (s *Server) Requests() int { return int(s.requests.Load()) }

// Connections returns the number of TCP connections since the last Reset.
func (s *Server) Connections() int { return int(s.link.connections.Load()) }

// Reset sets the counters to zero.
func (s *Server) Reset() {
	s.link.down.bytes.Store(0)
	s.link.connections.Store(0)
	s.requests.Store(0)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.requests.Add(1)
	if user, password, _ := r.BasicAuth(); s.options.Password != "" && (user != s.options.User || password != s.options.Password) {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		http.Error(w, "Log in first.", http.StatusUnauthorized)
		return
	}
	if s.options.Intercept != nil {
		s.options.Intercept(w, r, http.HandlerFunc(s.serveGit))
		return
	}
	s.serveGit(w, r)
}

func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	// CGI needs a length, and git sends its large requests without one.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.ContentLength = int64(len(body))
	r.TransferEncoding = nil
	if s.options.V0 {
		r.Header.Del("Git-Protocol")
	}
	backend := cgi.Handler{
		Path: s.gitPath,
		Args: []string{"http-backend"},
		Env: append(s.options.serverEnv(),
			"GIT_PROJECT_ROOT="+s.Root, "GIT_HTTP_EXPORT_ALL=1", "GIT_PROTOCOL="+r.Header.Get("Git-Protocol")),
		Logger: log.New(io.Discard, "", 0),
		Stderr: io.Discard,
	}
	backend.ServeHTTP(w, r)
}

// serverEnv configures git-upload-pack, over whatever each repository's own config says.
func (o Options) serverEnv() []string {
	return []string{
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_COUNT=3",
		"GIT_CONFIG_KEY_0=uploadpack.allowFilter", fmt.Sprint("GIT_CONFIG_VALUE_0=", !o.NoFilter),
		"GIT_CONFIG_KEY_1=uploadpack.allowAnySHA1InWant", fmt.Sprint("GIT_CONFIG_VALUE_1=", !o.NoWantsByHash),
		"GIT_CONFIG_KEY_2=safe.directory", "GIT_CONFIG_VALUE_2=*",
	}
}
