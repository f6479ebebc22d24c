package openapi

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// TestCollection measures how many real plugins load. PLUGRACK_TEST_OPENAI_PLUGINS is a
// folder with manifests/HOST.json and specs/HOST.{json,yaml}. No host is contacted.
func TestCollection(t *testing.T) {
	dir := os.Getenv("PLUGRACK_TEST_OPENAI_PLUGINS")
	if dir == "" {
		t.Skip("set PLUGRACK_TEST_OPENAI_PLUGINS to a collection of plugins")
	}
	documents, _ := filepath.Glob(filepath.Join(dir, "specs", "*"))
	var loaded, whole, tools, skipped int
	for _, document := range documents {
		host := strings.TrimSuffix(filepath.Base(document), filepath.Ext(document))
		api, err := loadCollected(dir, host, "specs/"+filepath.Base(document))
		if err != nil {
			t.Logf("%s: %v", host, err)
			continue
		}
		loaded++
		tools += len(api.Operations)
		if lost := messages(api, CodeSkipped); len(lost) > 0 {
			skipped += len(lost)
			t.Logf("%s: %q", host, lost)
		} else {
			whole++
		}
		if err := checkTools(api); err != nil {
			t.Errorf("%s: %v", host, err)
		}
	}
	t.Logf("%d of %d plugins load, %d with every operation; %d tools, %d operations skipped", loaded, len(documents), whole, tools, skipped)
	if len(documents) == 0 || loaded*100 < len(documents)*99 {
		t.Error("fewer than 99% load")
	}
}

func loadCollected(dir, host, document string) (api *converted, err error) {
	s := &Snapshot{Origin: Origin{DocumentFile: document, ManifestURL: "https://" + host + "/.well-known/ai-plugin.json"}}
	s.Manifest, err = textfile.Read(os.DirFS(dir), "manifests/"+host+".json", maxManifestBytes)
	if err != nil {
		return nil, err
	}
	s.Document, err = textfile.Read(os.DirFS(dir), document, maxDocumentBytes)
	if err != nil {
		return nil, err
	}
	manifest, err := s.ReadManifest()
	if err != nil {
		return nil, err
	}
	s.Origin.DocumentURL = manifest.DocumentURL.String()
	api, err = convertSnapshot(s)
	if err != nil {
		return nil, err
	}
	if len(api.Operations) == 0 {
		return nil, fmt.Errorf("no tools: %v", api.Diagnostics)
	}
	if api.BaseURL == "" {
		return nil, errors.New("no base URL")
	}
	return api, nil
}
