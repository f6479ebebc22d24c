// Package values keeps the variables, settings and secrets that a user gives to plugins.
package values

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

const format = 1

// Vault holds each plugin's values in a file that only its owner can read.
type Vault struct {
	store    *store.Store
	contents *contents.Cache
}

// New returns the vault of a store.
func New(s *store.Store, c *contents.Cache) *Vault { return &Vault{store: s, contents: c} }

// Values are those that the user set for one plugin, by key.
type Values map[string]string

type file struct {
	Format int    `json:"format"`
	Values Values `json:"values"`
	// Recipients holds, by key, the origin that a secret was set for, where the plugin names one.
	Recipients map[string]string `json:"recipients,omitempty"`
}

func (f *file) check(path string) error {
	if f.Format > format {
		return fault.NewerFormat.Errorf("%s was written by a newer plugrack; upgrade to use it", path)
	}
	return nil
}

func (v *Vault) path(p *store.Plugin) string {
	return filepath.Join(v.store.PrivatePath(p), "values.json")
}

// Of returns p's values. It leaves out a secret that was set for another host, as before an update that moved the API.
func (v *Vault) Of(p *store.Plugin) (Values, error) {
	f, err := safefile.ReadJSON[file](v.path(p))
	maps.DeleteFunc(f.Values, func(key, _ string) bool { return !v.contents.Of(p).MayUse(key, f.Recipients[key], f.Values) })
	return f.Values, cmp.Or(err, f.check(v.path(p)))
}

// Set stores a value, or removes an empty one.
func (v *Vault) Set(p *store.Plugin, key, value string) error {
	return safefile.Update(v.path(p), func(f *file) error {
		if err := f.check(v.path(p)); err != nil {
			return err
		}
		f.Format = format
		f.Values = withValue(f.Values, key, value)
		f.Recipients = withValue(f.Recipients, key, v.contents.Of(p).Recipient(key, f.Values))
		return nil
	})
}

func withValue(values map[string]string, key, value string) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, values)
	if value == "" {
		delete(changed, key)
	} else {
		changed[key] = value
	}
	return changed
}

// Plain returns the values of the settings that may be written into an agent's files.
func (v *Vault) Plain(p *store.Plugin) (map[string]string, error) {
	declared := v.contents.Of(p).UserConfig
	if !slices.ContainsFunc(declared, IsPlain) {
		return nil, nil
	}
	stored, err := v.Of(p)
	settings := map[string]string{}
	for _, setting := range declared {
		if IsPlain(setting) {
			settings[setting.Key] = cmp.Or(stored[setting.Key], setting.Default)
		}
	}
	return settings, err
}

// IsPlain reports whether a setting is no secret.
func IsPlain(s manifest.Setting) bool { return !s.Sensitive && !redact.SecretName(s.Key) }

// Lookup finds a server's variables: a stored value first, then the environment's if the server may have that.
func (v Values) Lookup(server manifest.Server) func(string) (string, bool) {
	return func(key string) (string, bool) {
		value := v[key]
		if value == "" && inherits(server, key) {
			value = os.Getenv(key)
		}
		return value, value != ""
	}
}

// Environment gives a program its plugin's variables, and its settings under Claude Code's names for them.
func (v Values) Environment(settings []manifest.Setting) []string {
	var env []string
	for _, setting := range settings {
		if value := cmp.Or(v[setting.Key], setting.Default); value != "" {
			env = append(env, manifest.OptionVariable(setting.Key, value))
		}
	}
	for key, value := range v {
		if _, declared := manifest.FindSetting(settings, key); !declared {
			env = append(env, key+"="+value)
		}
	}
	return env
}
