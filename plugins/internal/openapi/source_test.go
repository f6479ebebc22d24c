package openapi

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"
)

// fakeWeb stands in for hosts that a test cannot be: those that are not on this machine.
type fakeWeb struct{ files, redirects map[string]string }

func (w fakeWeb) Get(_ context.Context, address string, _ int64) ([]byte, *url.URL, error) {
	address = cmp.Or(w.redirects[address], address)
	text, ok := w.files[address]
	if !ok {
		return nil, nil, fmt.Errorf("%s was asked for", address)
	}
	final, err := url.Parse(address)
	return []byte(text), final, err
}

const acmeManifest = "https://acme.test/" + WellKnownPath

func TestARemoteManifestCannotNameADocumentOnThisMachine(t *testing.T) {
	web := fakeWeb{files: map[string]string{acmeManifest: `{"api": {"url": "http://localhost:8080/admin"}}`}}
	if _, err := Download(t.Context(), web, acmeManifest); err == nil || !strings.Contains(err.Error(), "a remote plugin may not read") {
		t.Errorf("got %v", err)
	}
}

func TestCallsFollowAMovedSiteButNotAStoredDocument(t *testing.T) {
	for to, want := range map[string]string{
		"https://www.acme.test/api.yaml":          "https://www.acme.test",
		"https://storage.test/blob?signature=abc": "https://acme.test",
	} {
		s, err := Download(t.Context(), fakeWeb{
			files:     map[string]string{acmeManifest: `{"api": {"url": "/api.yaml"}}`, to: documentHead},
			redirects: map[string]string{"https://acme.test/api.yaml": to},
		}, acmeManifest)
		if err != nil {
			t.Fatal(err)
		}
		if api, err := convertSnapshot(s); err != nil || api.BaseURL != want || s.Origin.DocumentURL != want+"/api.yaml" {
			t.Errorf("%s: got %+v, %v", to, s.Origin, err)
		}
	}
}
