package native

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/alter"
	"github.com/plugrack/plugrack/plugins/internal/conffile"
)

type copilotSettings struct {
	ExtraKnownMarketplaces knownMarketplaces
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
	Dir               string          `json:"cache_path"`
	Source            json.RawMessage `json:"source"`
}

func readCopilotSetup(r *reader) error {
	settings, err := conffile.Read[copilotSettings](r.home.Path(settingsFile))
	if err != nil {
		return err
	}
	state, err := conffile.Read[copilotState](r.home.Path("config.json"))
	if err != nil {
		return err
	}
	r.projects = state.TrustedFolders
	r.addKnownMarketplaces(settings.ExtraKnownMarketplaces)
	for _, name := range []string{"awesome-copilot", "copilot-plugins"} {
		r.Marketplaces = append(r.Marketplaces, Marketplace{Name: name, Origin: Origin{Source: "github/" + name}, BuiltIn: true})
	}
	userCache, _ := os.UserCacheDir() // without one, it has no clones there
	for _, cache := range []string{r.home.Path(".cache"), userCache} {
		r.addClones(subfolders(filepath.Join(cache, "copilot", "marketplaces"))...)
	}
	readCopilotPlugins(r, state)
	return readCopilotServers(r, settings)
}

// readCopilotPlugins goes by the switches too, since one from a local marketplace has no record.
func readCopilotPlugins(r *reader, state copilotState) {
	dirs := map[string]string{}
	for id := range r.switches {
		if strings.Contains(id, "@") {
			dirs[id] = ""
		}
	}
	for _, install := range state.InstalledPlugins {
		if install.Marketplace == "" {
			r.Copies = append(r.Copies, directInstall(r, install))
			continue
		}
		id := install.Name + "@" + install.Marketplace
		dirs[id] = install.Dir
		if _, listed := r.switches[id]; !listed {
			r.switches[id] = agent.Switch{On: install.Enabled, File: r.home.Path(settingsFile)}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(dirs)) {
		n := r.plugin(id)
		n.Dir = dirs[id]
		n.Data = r.home.Path("plugin-data", n.Marketplace, n.Name)
		r.Copies = append(r.Copies, n)
	}
}

// directInstall returns a plugin that came from no marketplace. Its only switch is in its record.
func directInstall(r *reader, install copilotInstall) Copy {
	n := Copy{Agent: r.Agent, Kind: Plugin, Name: install.Name, ID: install.Name, Off: !install.Enabled, Dir: install.Dir}
	n.Direct, _, n.Stays = readSource(install.Source)
	n.Data = r.home.Path("plugin-data", "_direct", directDataName(install.Source))
	n.TurnOff = []alter.Alteration{{File: r.home.Path("config.json"), Key: []string{"installedPlugins", install.Dir, "enabled"}, Value: false}}
	return n
}

// directDataName is the hash by which Copilot names such a plugin's data folder: that of its source, spelt in full.
func directDataName(source json.RawMessage) string {
	var from jsonSource
	_ = json.Unmarshal(source, &from) // one of no known kind stays
	var text string
	switch from.Source {
	case "github":
		text = fmt.Sprintf(`{"source":"github","repo":%q,"ref":%q,"path":%q}`, from.Repo, from.Ref, from.Path)
	case "url":
		text = fmt.Sprintf(`{"source":"url","url":%q,"ref":%q,"path":%q}`, from.URL, from.Ref, from.Path)
	default:
		text = fmt.Sprintf(`{"source":%q,"path":%q}`, from.Source, from.Path)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

// readCopilotServers carries no rule: Copilot names a server's tools alike, whether or not a plugin brings it.
func readCopilotServers(r *reader, settings copilotSettings) error {
	file := r.home.Path("mcp-config.json")
	list, err := conffile.Read[struct{ MCPServers map[string]table }](file)
	for _, name := range slices.Sorted(maps.Keys(list.MCPServers)) {
		entry := list.MCPServers[name]
		n := r.server(file, entry, "mcpServers", name)
		n.refuseOthers(entry, "tools")
		if entry["tools"] != nil && optionText(entry["tools"]) != "*" {
			n.refuse("its entry chooses among its tools, which a plain server cannot")
		}
		if slices.Contains(settings.DisabledMCPServers, name) {
			n.refuse("it is turned off")
		}
		r.Copies = append(r.Copies, n)
	}
	return err
}
