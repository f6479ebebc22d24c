package agent

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/conffile"
)

// A keyFormat is where a config has its marketplaces and its plugins' switches.
type keyFormat interface {
	read(path string) (config, error)
	update(path string, plan func(config) []conffile.Edit) error
	topLevel() []string

	register(name, source string) []conffile.Edit
	unregister(name string) conffile.Edit
	setSwitch(id string, on bool) conffile.Edit
	dropSwitch(id string) []conffile.Edit
}

// A configFile is the part of a config that matters here.
type configFile interface{ config(path string) config }

// fileOf reads and updates a config through the type T.
type fileOf[T configFile] struct{}

func (fileOf[T]) read(path string) (config, error) {
	file, err := conffile.Read[T](path)
	return file.config(path), err
}

func (fileOf[T]) update(path string, plan func(config) []conffile.Edit) error {
	return conffile.Update(path, func(file T) ([]conffile.Edit, error) { return plan(file.config(path)), nil })
}

func newConfig(keys map[string]bool) config {
	maps.DeleteFunc(keys, func(_ string, present bool) bool { return !present })
	return config{
		marketplaces: map[string]string{}, plugins: map[string]Switch{}, options: map[string]map[string]any{},
		servers: map[string]string{}, keys: slices.Collect(maps.Keys(keys)),
	}
}

// Claude and Copilot keep plugins under the same keys of a file of the same name.
const (
	settingsFile    = "settings.json"
	marketplacesKey = "extraKnownMarketplaces"
	pluginsKey      = "enabledPlugins"
	optionsKey      = "pluginConfigs"
)

type settingsKeys struct{ fileOf[settings] }

type settings struct {
	Marketplaces map[string]json.RawMessage                  `json:"extraKnownMarketplaces"`
	Plugins      map[string]json.RawMessage                  `json:"enabledPlugins"` // true, false or a list of versions
	Options      map[string]struct{ Options map[string]any } `json:"pluginConfigs"`
}

func (s settings) config(path string) config {
	c := newConfig(map[string]bool{marketplacesKey: s.Marketplaces != nil, pluginsKey: s.Plugins != nil, optionsKey: s.Options != nil})
	for name, raw := range s.Marketplaces {
		var entry struct {
			Source struct{ Path, Repo, URL string }
		}
		_ = json.Unmarshal(raw, &entry) // another shape is no folder of ours
		c.marketplaces[name] = cmp.Or(entry.Source.Repo, entry.Source.URL, entry.Source.Path)
	}
	for id, value := range s.Plugins {
		c.plugins[id] = Switch{On: string(value) != "false", File: path}
	}
	for id, plugin := range s.Options {
		c.options[id] = plugin.Options
	}
	return c
}

func (settingsKeys) topLevel() []string { return []string{marketplacesKey, pluginsKey, optionsKey} }

func (settingsKeys) register(name, source string) []conffile.Edit {
	return []conffile.Edit{
		conffile.Set(source, marketplacesKey, name, "source", "path"),
		conffile.Set("directory", marketplacesKey, name, "source", "source"),
	}
}

func (settingsKeys) unregister(name string) conffile.Edit {
	return conffile.Delete(marketplacesKey, name)
}

func (settingsKeys) setSwitch(id string, on bool) conffile.Edit {
	return conffile.Set(on, pluginsKey, id)
}

func (settingsKeys) dropSwitch(id string) []conffile.Edit {
	return []conffile.Edit{conffile.Delete(pluginsKey, id)}
}

// optionEdits writes plain settings, and notes in next those that are plugrack's.
// A value that the user gave in the agent stays until they give another through plugrack.
func optionEdits(at site, c config, t *written, offers []builtView, next map[string]map[string]any) []conffile.Edit {
	var edits []conffile.Edit
	for _, o := range offers {
		for _, key := range slices.Sorted(maps.Keys(o.options)) {
			want := o.options[key]
			have, present := c.options[at.id(o.name)][key]
			last := t.Options[o.name][key]
			isOurs := !present || reflect.DeepEqual(have, last)
			if !isOurs && want.isDefault {
				continue
			}
			if !present || want.value != last && !reflect.DeepEqual(have, want.value) {
				edits = append(edits, conffile.Set(want.value, optionsKey, at.id(o.name), "options", key))
			}
			if next[o.name] == nil {
				next[o.name] = map[string]any{}
			}
			next[o.name][key] = want.value
		}
	}
	for name, options := range t.Options {
		id := at.id(name)
		for key, last := range options {
			if next[name][key] == nil && reflect.DeepEqual(c.options[id][key], last) {
				edits = append(edits, conffile.Delete(optionsKey, id, "options", key), conffile.Prune(optionsKey, id, "options"), conffile.Prune(optionsKey, id))
			}
		}
	}
	return edits
}
