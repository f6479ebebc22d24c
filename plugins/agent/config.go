package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// marketplaceName is what agents call the generated marketplace.
const marketplaceName = "plugrack"

// pluginID is how an agent's CLI and config name a view.
func pluginID(view string) string { return view + "@" + marketplaceName }

// A config is what an agent's own files say. Reading them is far cheaper than asking its CLI.
type config struct {
	marketplace string          // the folder registered under marketplaceName
	plugins     map[string]bool // whether each is on, by name@marketplace
	servers     []string        // the user's own, and the agent's built-in ones
}

// views lists the views that the agent has, on or off.
func (c config) views() []string {
	var names []string
	for id := range c.plugins {
		if name, ok := strings.CutSuffix(id, pluginID("")); ok {
			names = append(names, name)
		}
	}
	return names
}

// turnedOff reports whether the user has turned a view off in the agent itself.
func (c config) turnedOff(view string) bool {
	on, listed := c.plugins[pluginID(view)]
	return listed && !on
}

// ownPlugins maps the name of each plugin that the agent runs without plugrack to its id.
func (c config) ownPlugins() map[string]string {
	own := map[string]string{}
	for id, on := range c.plugins {
		if name, from, _ := strings.Cut(id, "@"); on && from != marketplaceName {
			own[name] = max(own[name], id)
		}
	}
	return own
}

// Claude and Copilot keep plugins under the same keys of a file of the same name.
const (
	settingsFile    = "settings.json"
	marketplacesKey = "extraKnownMarketplaces"
	pluginsKey      = "enabledPlugins"
)

func readSettings(path string) (config, error) {
	var file struct {
		Marketplaces struct {
			Ours struct {
				Source struct{ Path, Repo, URL string }
			} `json:"plugrack"`
		} `json:"extraKnownMarketplaces"`
		Plugins map[string]any `json:"enabledPlugins"` // true, false or a list of versions
	}
	if err := readJSONC(path, &file); err != nil {
		return config{}, err
	}
	source := file.Marketplaces.Ours.Source
	c := config{marketplace: source.Path + source.Repo + source.URL, plugins: map[string]bool{}}
	for id, value := range file.Plugins {
		c.plugins[id] = value != false
	}
	return c, nil
}

// readJSONC reads JSON that may have comments and trailing commas. A missing or blank file leaves v as it is.
func readJSONC(path string, v any) error {
	data, err := readOptional(path)
	if err != nil {
		return err
	}
	doc, err := parseJSONC(data)
	if err != nil {
		return fmt.Errorf("%s: %w; mend it", path, err)
	}
	doc.Standardize()
	return textfile.UnmarshalJSON(path, doc.Pack(), v)
}

// parseJSONC takes a text with no value in it for an empty object.
func parseJSONC(data []byte) (hujson.Value, error) {
	// The parser wants a line's end after a last comment.
	text := textfile.Decode(data)
	if len(text) > 0 && text[len(text)-1] != '\n' {
		if doc, err := hujson.Parse(text); err == nil {
			return doc, nil
		}
		text = slices.Concat(text, []byte("\n"))
	}
	if hujson.Extra(text).IsValid() {
		text = slices.Concat(text, []byte("{}\n"))
	}
	return hujson.Parse(text)
}

func readOptional(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
