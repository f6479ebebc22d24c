package fetch

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

// Go reads the system's authorities once. Have it do so before a test names the test server's in SSL_CERT_FILE.
func TestMain(m *testing.M) {
	_, _ = x509.SystemCertPool()
	m.Run()
}

func TestCompanyAuthority(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{"a": "a"})
	try := func(certFile, caInfo string) error {
		t.Setenv("SSL_CERT_FILE", certFile)
		t.Setenv("GIT_SSL_CAINFO", caInfo)
		return openError(t.Context(), t, newClient(t), "acme/tools")
	}
	wantError(t, try("", ""), nil, "not trusted", "SSL_CERT_FILE")
	wantError(t, try("", server.ConfigFile()), nil, "no PEM certificate", "GIT_SSL_CAINFO")
	must(t, try(server.CertFile(), ""))
	must(t, try("", server.CertFile()))
	t.Setenv("GIT_SSL_CAPATH", filepath.Dir(server.CertFile()))
	must(t, try("", ""))
	t.Setenv("GIT_SSL_CAPATH", "")
	appendConfig(t, server, "[http]\nsslCAInfo = "+server.CertFile()+"\n")
	must(t, try("", ""))
}

func TestClientCertificate(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{ClientCertificate: true, HTTP1: true})
	repo.Commit(files{"a": "a"})
	wantError(t, openError(t.Context(), t, newClient(t), "acme/tools"), nil)

	public, key, err := ed25519.GenerateKey(nil)
	must(t, err)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, key)
	must(t, err)
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	file := filepath.Join(t.TempDir(), "me.pem")
	appendConfig(t, server, fmt.Sprintf("[http %q]\nsslCert = %s\n", server.URL, file))
	save := func(keyType string, key []byte) {
		both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: keyType, Bytes: key})...)
		must(t, os.WriteFile(file, both, 0o600))
	}
	save("ENCRYPTED PRIVATE KEY", []byte("sealed"))
	wantError(t, openError(t.Context(), t, newClient(t), "acme/tools"), nil, file, "passphrase")
	save("PRIVATE KEY", encodedKey)
	must(t, openError(t.Context(), t, newClient(t), "acme/tools"))
}
