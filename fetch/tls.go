package fetch

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
)

func (r route) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	if r.certFile != "" {
		certificate, err := tls.LoadX509KeyPair(r.certFile, cmp.Or(r.keyFile, r.certFile))
		if err != nil {
			return nil, fmt.Errorf("the client certificate %s: %w; http.sslCert and http.sslKey must name PEM files with no passphrase", r.certFile, err)
		}
		// Certificates would hold it back from a server that does not list its issuer. git sends it.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &certificate, nil }
	}
	return config, nil
}

// loadRoots fills pool with the system's authorities and the user's own.
func (r route) loadRoots(pool *x509.CertPool) error {
	if system, err := x509.SystemCertPool(); err == nil {
		*pool = *system
	}
	// Go reads SSL_CERT_FILE by itself, but not on macOS.
	files := []string{os.Getenv("SSL_CERT_FILE"), r.caFile}
	if r.caDir != "" {
		entries, err := os.ReadDir(r.caDir)
		if err != nil {
			return fmt.Errorf("%w; check GIT_SSL_CAPATH and http.sslCAPath", err)
		}
		for _, entry := range entries {
			files = append(files, filepath.Join(r.caDir, entry.Name()))
		}
	}
	for _, file := range files {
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
