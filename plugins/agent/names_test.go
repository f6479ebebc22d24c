package agent

import (
	"testing"

	"pgregory.net/rapid"

	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

func TestNoTwoViewsOrServersShareAName(t *testing.T) {
	pluginName := rapid.StringMatching(`[ab]([._-]?[ab]){0,3}|a{25,62}[ab]`)
	serverName := rapid.StringMatching(`[ab ._é-]{1,4}|a{20,70}b?`)
	rapid.Check(t, func(t *rapid.T) {
		var views []*planned
		for _, name := range rapid.SliceOfNDistinct(pluginName, 1, 6, rapid.ID).Draw(t, "plugins") {
			v := &planned{plugin: Plugin{Name: name}, aliases: map[string]string{}}
			v.spec.Dialect = &codex.Dialect
			v.spec.Package = &manifest.Plugin{}
			for _, server := range rapid.SliceOfNDistinct(serverName, 1, 12, rapid.ID).Draw(t, "servers") {
				declared := manifest.Server{Name: server, Transport: manifest.TransportStdio}
				v.spec.Package.Servers = append(v.spec.Package.Servers, declared)
				v.spec.Servers = append(v.spec.Servers, view.Server{Server: declared})
			}
			views = append(views, v)
		}
		nameViews(views, rapid.SampledFrom([]string{"-", "-_", "-_."}).Draw(t, "punctuation"), nil)
		nameServers(views, nil, nil)

		seen := map[string]bool{}
		for _, v := range views {
			names := []string{"view " + v.spec.Name}
			for _, server := range v.spec.Servers {
				names = append(names, "server "+serverList{}.key(server.Alias))
			}
			for _, name := range names {
				if seen[name] || name == "server " {
					t.Fatalf("%q is empty or given twice", name)
				}
				seen[name] = true
			}
		}
	})
}
