package openapi

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/internal/portable/portabletest"
)

// splitDocument has a path, a parameter and schemas in other files, which refer to each other and back.
var splitDocument = fstest.MapFS{
	"v1/api.yaml": {Data: []byte(documentHead + "paths: {/pets: {$ref: paths/pets.yaml}}\ncomponents: {schemas: {Id: {type: integer}}}")},
	"v1/paths/pets.yaml": {Data: []byte("\ufeffpost:\r\n  operationId: add\r\n  parameters:\r\n    - $ref: '../shared parts.json#/tag'\r\n  " +
		jsonBody(`{$ref: "../pet.yaml#/Pet"}`) + "\r\n  responses: {200: {$ref: gone.yaml}}\r\n")},
	"v1/shared parts.json": {Data: []byte(`{"tag": {"name": "tag", "in": "query", "schema": {"$ref": ".\/pet.yaml#/Name"}}}`)},
	"v1/pet.yaml":          {Data: []byte("Name: {type: str}\nPet: {properties: {name: {$ref: '#/Name'}, id: {$ref: 'api.yaml#/components/schemas/Id'}}}")},
}

// convertInstalled converts a snapshot as it is read back from its package.
func convertInstalled(t *testing.T, s *Snapshot, err error) *converted {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	installed, err := ReadSnapshot(s.FS())
	if err != nil {
		t.Fatal(err)
	}
	api, err := convertSnapshot(installed)
	if err != nil || len(api.Operations) != 1 {
		t.Fatalf("%+v, %v", api.API, err)
	}
	return api
}

func TestADocumentOfSeveralFilesLoadsFromAFolderOrAHost(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, splitDocument); err != nil {
		t.Fatal(err)
	}
	host := httptest.NewServer(http.FileServerFS(splitDocument))
	defer host.Close()
	local, err := ReadLocal(t.Context(), nil, filepath.Join(dir, "v1/api.yaml"))
	fromFolder := convertInstalled(t, local, err)
	remote, err := Download(t.Context(), web.DefaultTransport, host.URL+"/v1/api.yaml")
	fromHost := convertInstalled(t, remote, err)
	for _, api := range []*converted{fromFolder, fromHost} {
		portabletest.WantJSON(t, api.Operations[0].InputSchema, "{type: object, properties: {tag: {type: string}, name: {type: string}, id: {type: integer}}}")
		if d := api.Diagnostics; len(d) != 1 || !strings.HasSuffix(d[0].Path, "pet.yaml") || d[0].Line != 1 {
			t.Errorf("the one mistake is on the first line of pet.yaml, but got %v", d)
		}
	}
}

func referringTo(ref string) []byte {
	return []byte(documentHead + "paths: {/: {post: {operationId: a, " + jsonBody("{properties: {a: {$ref: '"+ref+"'}}}") + "}}}")
}

func TestReferencesStayInTheDocumentsFolderOrOrigin(t *testing.T) {
	private := &fstest.MapFile{Data: []byte("{type: string, description: private}")}
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer other.Close()
	dir := t.TempDir()
	outside := filepath.Join(dir, "private.yaml")
	err := os.CopyFS(dir, fstest.MapFS{"private.yaml": private, "api/.hidden/private.yaml": private, "api/private.txt": private})
	if err := errors.Join(err, os.Symlink(outside, filepath.Join(dir, "api/link.yaml"))); err != nil {
		t.Fatal(err)
	}
	for _, ref := range []string{
		"../private.yaml", "%2e%2e/private.yaml", "link.yaml", ".hidden/private.yaml", "private.txt", outside, "file://" + outside,
		other.URL + "/private.yaml", strings.TrimPrefix(other.URL, "http:") + "/private.yaml",
	} {
		document := filepath.Join(dir, "api/api.yaml")
		if err := os.WriteFile(document, referringTo(ref), 0o600); err != nil {
			t.Fatal(err)
		}
		local, err := ReadLocal(t.Context(), web.DefaultTransport, document)
		fromFolder := convertInstalled(t, local, err)
		host := httptest.NewServer(http.FileServerFS(fstest.MapFS{"api.yaml": {Data: referringTo(ref)}}))
		remote, err := Download(t.Context(), web.DefaultTransport, host.URL+"/api.yaml")
		host.Close()
		for _, api := range []*converted{fromFolder, convertInstalled(t, remote, err)} {
			portabletest.WantJSON(t, api.Operations[0].InputSchema, "{type: object, properties: {a: {}}}")
			wantDiagnostic(t, api.Diagnostics, errNotBeside.Error())
		}
	}
}

func TestAHostThatFailsOrNeverEndsGivesNoSnapshot(t *testing.T) {
	var many strings.Builder
	for i := range maxReferencedFiles {
		fmt.Fprintf(&many, "- $ref: %d.yaml\n", i)
	}
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/many.yaml":
			fmt.Fprint(w, many.String())
		case "/failing.yaml":
			w.WriteHeader(http.StatusNotImplemented)
		default:
			_, _ = w.Write(referringTo(r.URL.RawQuery))
		}
	}))
	defer host.Close()
	for ref, want := range map[string]error{"failing.yaml": ErrIncomplete, "many.yaml": errTooManyReferences} {
		if _, err := Download(t.Context(), web.DefaultTransport, host.URL+"/api.yaml?"+ref); !errors.Is(err, want) {
			t.Errorf("%s: got %v", ref, err)
		}
	}
}
