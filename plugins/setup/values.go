package setup

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/launch"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// maxValue is well under what the kernel takes for one variable.
const maxValue = 64 << 10

// Value is something that a plugin reads from its user. It never holds the value itself.
type Value struct {
	Key         string `json:"key"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Default     string `json:"default,omitempty"`
	Required    bool   `json:"required"`
	Sensitive   bool   `json:"sensitive"` // hide it as it is typed
	Stored      bool   `json:"stored"`
	Inherited   bool   `json:"inherited"` // this process's environment has it, and its servers may take it from there
}

// Missing reports whether a server needs set-up for want of v.
func (v Value) Missing() bool { return v.Required && !v.Stored && !v.Inherited }

// Values lists what a plugin reads or has been given, by key.
func (s *Service) Values(plugin string) ([]Value, error) {
	p, err := s.store.Plugin(plugin)
	if err != nil {
		return nil, err
	}
	stored, err := s.vault.Of(p)
	if err != nil {
		return nil, err
	}
	byKey := valuesRead(s.contents.Of(p))
	for key := range stored {
		v, read := byKey[key]
		v.Key = key
		v.Stored = true
		v.Sensitive = v.Sensitive || !read
		byKey[key] = v
	}
	list := slices.AppendSeq([]Value{}, maps.Values(byKey))
	slices.SortFunc(list, func(a, b Value) int { return cmp.Compare(a.Key, b.Key) })
	return list, nil
}

func valuesRead(contents *manifest.Plugin) map[string]Value {
	byKey := map[string]Value{}
	for _, s := range contents.UserConfig {
		byKey[s.Key] = Value{Key: s.Key, Title: s.Title, Description: s.Description, Default: s.Default, Sensitive: s.Sensitive}
	}
	notInherited := map[string]bool{} // by one server or more
	for _, server := range contents.AllServers() {
		inherited := values.Values(nil).Lookup(server)
		for _, variable := range server.Variables() {
			v := byKey[variable.Name]
			v.Key = variable.Name
			v.Default = cmp.Or(v.Default, variable.Default)
			v.Required = v.Required || variable.Required
			v.Sensitive = v.Sensitive || variable.Sensitive || !variable.Setting
			_, found := inherited(v.Key)
			notInherited[v.Key] = notInherited[v.Key] || !found
			v.Inherited = !notInherited[v.Key]
			byKey[v.Key] = v
		}
	}
	return byKey
}

// Set stores a variable or a setting for one plugin, in a file that only its owner can read.
// An empty value removes it. Servers that are running keep the value that they started with.
func (s *Service) Set(ctx context.Context, plugin, key, value string) ([]fault.Notice, error) {
	p, err := s.store.Plugin(plugin)
	if err != nil {
		return nil, err
	}
	contents := s.contents.Of(p)
	key = strings.TrimPrefix(key, "user_config.")
	value = strings.TrimRight(string(textfile.Decode([]byte(value))), "\r\n")
	if value != "" {
		if err := cmp.Or(checkKey(contents, key), checkValue(contents, key, value)); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
	}
	before, _ := s.vault.Of(p) // Set reports a file that cannot be read
	if err := s.vault.Set(p, key, value); err != nil {
		return nil, err
	}
	for _, server := range contents.AllServers() {
		s.forgetState(p, server)
	}
	verb := "stored"
	if value == "" {
		verb = "removed"
	}
	effect := change.LogOnly
	if setting, declared := manifest.FindSetting(contents.UserConfig, key); declared && values.IsPlain(setting) {
		effect = change.Sync // skills and hooks read it from their views
	}
	notices := s.changed(ctx, effect, activity.Event{Plugin: p.Name, Text: verb + " the value of " + key})
	after, err := s.vault.Of(p)
	for _, other := range slices.Sorted(maps.Keys(before)) {
		if other != key && after[other] == "" {
			notices = append(notices, fault.Notice{Text: other + " was set for another host, and is not sent to this one", Warning: true, Fix: fault.Set.Of(p.Name, other)})
		}
	}
	return notices, err
}

// checkURL takes an endpoint with no credentials, since a plain setting is shown and logged.
func checkURL(key, value string) error {
	u, err := url.Parse(value)
	if err != nil || u.Host == "" || u.User != nil {
		return fault.Invalid.Errorf("%s takes a URL with no user or password, such as https://api.example.com", key)
	}
	return web.CheckEndpoint(u)
}

// checkKey takes any variable's name for a plugin that runs a program, which may read more than it declares.
func checkKey(contents *manifest.Plugin, key string) error {
	known := slices.Collect(maps.Keys(valuesRead(contents)))
	runsProgram := false
	for _, server := range contents.AllServers() {
		if server.Transport == manifest.TransportStdio {
			runsProgram = true
		} else if launch.LoginKeysOf(server).Has(key) {
			return nil
		}
	}
	switch {
	case slices.Contains(known, key):
		return nil
	case !runsProgram:
		return fault.NotAmong("it", "key", key, slices.Sorted(slices.Values(known)))
	case !manifest.IsVariableName(key):
		// Not quoted: KEY=secret is the usual mistake.
		return fault.Invalid.Errorf("a key has only letters, digits and _; give the value apart from it")
	case slices.Contains(manifest.PathVariables("", ""), key+"="):
		return fault.Invalid.Errorf("%s is set by plugrack itself", key)
	}
	return nil
}

func checkValue(contents *manifest.Plugin, key, value string) error {
	setting, _ := manifest.FindSetting(contents.UserConfig, key)
	_, notNumber := strconv.ParseFloat(value, 64)
	switch {
	case len(value) > maxValue:
		return fault.Invalid.Errorf("the value of %s is over the limit of 64 KiB", key)
	case strings.ContainsRune(value, 0) || !utf8.ValidString(value):
		return fault.Invalid.Errorf("the value of %s is not UTF-8 text", key)
	case setting.Type == manifest.TypeURL:
		return checkURL(key, value)
	case setting.Type == "number" && notNumber != nil:
		return fault.Invalid.Errorf("%s takes a number", key)
	case setting.Type == "boolean" && value != "true" && value != "false":
		return fault.Invalid.Errorf("%s takes true or false", key)
	}
	for _, server := range contents.AllServers() {
		if err := checkLoginValue(launch.LoginKeysOf(server), key, value); err != nil {
			return err
		}
	}
	return nil
}

func checkLoginValue(keys launch.LoginKeys, key, value string) error {
	switch key {
	case keys.CallbackPort:
		if _, err := strconv.ParseUint(value, 10, 16); err != nil {
			return fault.Invalid.Errorf("%s takes a port number", key)
		}
	case keys.ClientMetadataURL:
		u, err := url.Parse(value)
		if err != nil || u.Scheme != "https" || u.User != nil || len(u.Path) < 2 {
			return fault.Invalid.Errorf("%s takes the https:// URL of a JSON file", key)
		}
	}
	return nil
}
