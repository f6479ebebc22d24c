package agent

import (
	"github.com/plugrack/plugrack/plugins/internal/conffile"
)

const (
	codexMarketplaces = "marketplaces"
	codexPlugins      = "plugins"
)

type codexKeys struct{ fileOf[codexConfig] }

type codexConfig struct {
	Marketplaces map[string]struct{ Source string }
	Plugins      map[string]struct{ Enabled *bool }
	Servers      map[string]struct{ URL string } `toml:"mcp_servers"`
}

func (f codexConfig) config(path string) config {
	c := newConfig(map[string]bool{codexMarketplaces: f.Marketplaces != nil, codexPlugins: f.Plugins != nil})
	for name, market := range f.Marketplaces {
		c.marketplaces[name] = market.Source
	}
	for id, plugin := range f.Plugins {
		c.plugins[id] = Switch{On: plugin.Enabled == nil || *plugin.Enabled, implied: plugin.Enabled == nil, File: path}
	}
	for name, server := range f.Servers {
		c.servers[name] = server.URL
	}
	return c
}

func (codexKeys) topLevel() []string { return []string{codexMarketplaces, codexPlugins} }

func (codexKeys) register(name, source string) []conffile.Edit {
	return []conffile.Edit{
		conffile.Set("local", codexMarketplaces, name, "source_type"),
		conffile.Set(source, codexMarketplaces, name, "source"),
	}
}

func (codexKeys) unregister(name string) conffile.Edit {
	return conffile.Delete(codexMarketplaces, name)
}

func (codexKeys) setSwitch(id string, on bool) conffile.Edit {
	return conffile.Set(on, codexPlugins, id, "enabled")
}

// dropSwitch leaves the user's settings for the plugin's servers, which lie under the same table.
func (codexKeys) dropSwitch(id string) []conffile.Edit {
	return []conffile.Edit{conffile.Delete(codexPlugins, id, "enabled"), conffile.Prune(codexPlugins, id)}
}
