package agent

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/conffile"
)

type copilotSettings struct {
	ExtraKnownMarketplaces map[string]json.RawMessage
	DisabledMCPServers     []string
}

// copilotState is what Copilot keeps in config.json.
type copilotState struct {
	TrustedFolders   []string
	InstalledPlugins []copilotInstall
}

type copilotInstall struct {
	Name, Marketplace string
	Enabled           bool
	Dir               string `json:"cache_path"`
}

func readCopilotsSetup(r *setupReader) error {
	settings, err := conffile.Read[copilotSettings](r.inHome(settingsFile))
	if err != nil {
		return err
	}
	state, err := conffile.Read[copilotState](r.inHome("config.json"))
	if err != nil {
		return err
	}
	r.projects = state.TrustedFolders
	r.addKnownMarketplaces(settings.ExtraKnownMarketplaces)
	for _, name := range []string{"awesome-copilot", "copilot-plugins"} {
		r.Marketplaces = append(r.Marketplaces, NativeMarketplace{Name: name, Source: "github/" + name, BuiltIn: true})
	}
	userCache, _ := os.UserCacheDir() // without one, it has no clones there
	for _, cache := range []string{r.inHome(".cache"), userCache} {
		r.addClones(subfolders(filepath.Join(cache, "copilot", "marketplaces"))...)
	}
	readCopilotsPlugins(r, state)
	return readCopilotsServers(r, settings)
}

// readCopilotsPlugins goes by the switches too, since one from a local marketplace has no record.
func readCopilotsPlugins(r *setupReader, state copilotState) {
	dirs := map[string]string{}
	for id := range r.config.plugins {
		dirs[id] = ""
	}
	for _, install := range state.InstalledPlugins {
		id := install.Name
		if install.Marketplace != "" {
			id += "@" + install.Marketplace
		}
		dirs[id] = install.Dir
		if _, listed := r.config.plugins[id]; !listed {
			r.config.plugins[id] = pluginSwitch{on: install.Enabled, file: r.inHome(settingsFile)}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(dirs)) {
		n := r.plugin(id)
		n.Dir = dirs[id]
		n.Data = r.inHome("plugin-data", n.Marketplace, n.Name)
		if n.Marketplace == "" {
			n.Stays = "it was installed from no marketplace, so Copilot's settings have no switch for it"
		}
		r.Natives = append(r.Natives, n)
	}
}

// readCopilotsServers carries no rule: Copilot names a server's tools alike, whether or not a plugin brings it.
func readCopilotsServers(r *setupReader, settings copilotSettings) error {
	file := r.inHome("mcp-config.json")
	list, err := conffile.Read[struct{ MCPServers map[string]table }](file)
	for _, name := range slices.Sorted(maps.Keys(list.MCPServers)) {
		entry := list.MCPServers[name]
		n := r.server(file, entry, "mcpServers", name)
		n.refuseOthers(entry, "tools")
		if entry["tools"] != nil && optionText(entry["tools"]) != "*" {
			n.stay("its entry chooses among its tools, which a plain server cannot")
		}
		if slices.Contains(settings.DisabledMCPServers, name) {
			n.stay("it is turned off")
		}
		r.Natives = append(r.Natives, n)
	}
	return err
}
