package install

import (
	"slices"
	"testing"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/internal/openapi"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/manifest"
)

func TestARemotePluginThatAimsAtLoopbackIsCalledOut(t *testing.T) {
	from := func(address string) source.Source {
		return source.Source{Kind: "openai", Source: fetch.Source{URL: address}}
	}
	for _, api := range []*manifest.OpenAI{
		{BaseURL: "http://localhost:3333"},
		{BaseURL: "http://[::1]"},
		{BaseURL: "https://App.Localhost."},
		{BaseURL: "https://0.0.0.0"},
		{BaseURL: "https://acme.test", Credentials: openapi.Auth{TokenURL: "http://127.0.0.2/token"}},
	} {
		p := &manifest.Plugin{OpenAI: api}
		said := slices.ContainsFunc(builtInFacts(p), func(f fact) bool { return f.what == "reaches this machine (loopback)" && f.risky })
		if !said || len(hostWarnings(nil, p, from("https://acme.test/ai-plugin.json"))) != 1 {
			t.Errorf("%+v is not called out", api)
		}
		if warnings := hostWarnings(nil, p, from("http://localhost/ai-plugin.json")); warnings != nil {
			t.Errorf("a plugin on this machine gets %v", warnings)
		}
	}
}
