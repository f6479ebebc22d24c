package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

const (
	valuesFormat = 1
	// maxValue is well under what the kernel takes for one variable.
	maxValue = 64 << 10
)

// Value is something that a plugin reads from its user. It never holds the value itself.
type Value struct {
	Key         string `json:"key"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Default     string `json:"default,omitempty"`
	Required    bool   `json:"required"`
	Sensitive   bool   `json:"sensitive"` // hide it as it is typed
	Stored      bool   `json:"stored"`
	Inherited   bool   `json:"inherited"` // this process's environment has it
}

// Missing reports whether a server needs set-up for want of v.
func (v Value) Missing() bool { return v.Required && !v.Stored && !v.Inherited }

// Values lists what a plugin reads or has been given, by key.
func (m *Manager) Values(plugin string) ([]Value, error) {
	p, err := m.installed(plugin)
	if err != nil {
		return nil, err
	}
	stored, err := m.storedValues(p)
	if err != nil {
		return nil, err
	}
	values := valuesRead(m.contents(p))
	for key := range stored {
		v, read := values[key]
		v.Key, v.Stored, v.Sensitive = key, true, v.Sensitive || !read
		values[key] = v
	}
	return orEmpty(slices.SortedFunc(maps.Values(values), func(a, b Value) int { return cmp.Compare(a.Key, b.Key) })), nil
}

func valuesRead(contents *manifest.Plugin) map[string]Value {
	values := map[string]Value{}
	for _, s := range contents.UserConfig {
		values[s.Key] = Value{Key: s.Key, Title: s.Title, Description: s.Description, Default: s.Default, Sensitive: s.Sensitive}
	}
	for _, server := range contents.Servers {
		for _, variable := range server.Variables() {
			v := values[variable.Name]
			v.Key, v.Default = variable.Name, cmp.Or(v.Default, variable.Default)
			v.Required = v.Required || variable.Required
			v.Sensitive = v.Sensitive || variable.Sensitive || !variable.Setting
			_, v.Inherited = storedValues(nil).lookup(server)(variable.Name)
			values[v.Key] = v
		}
	}
	return values
}

// SetValue stores a variable or a setting for one plugin, in a file that only its owner can read.
// An empty value removes it. Servers that are running keep the value that they started with.
func (m *Manager) SetValue(plugin, key, value string) error {
	p, err := m.installed(plugin)
	if err != nil {
		return err
	}
	contents := m.contents(p)
	key, value = strings.TrimPrefix(key, "user_config."), strings.TrimRight(string(textfile.Decode([]byte(value))), "\r\n")
	if value != "" {
		if err := cmp.Or(checkKey(contents, key), checkValue(contents, key, value)); err != nil {
			return fmt.Errorf("%s: %w", p.Name, err)
		}
	}
	path := m.valuesPath(p)
	err = safefile.Update(path, func(file *valuesFile) error {
		if err := file.check(path); err != nil {
			return err
		}
		file.Format = valuesFormat
		file.Values = withValue(file.Values, key, value)
		file.Recipients = withValue(file.Recipients, key, recipientOf(contents.OpenAI, key))
		return nil
	})
	if err != nil {
		return err
	}
	for _, server := range contents.Servers {
		_ = m.board.ForgetState(p.Name, server.Name) // the next load replaces it in any case
	}
	verb := "stored"
	if value == "" {
		verb = "removed"
	}
	m.board.Record(activity.Event{Plugin: p.Name, Text: verb + " the value of " + key})
	if setting, declared := manifest.FindSetting(contents.UserConfig, key); declared && isPlain(setting) {
		m.syncAgents(context.Background()) // skills and hooks read it from their views; a failure shows at the agent
	}
	return nil
}

// withValue sets a key, or removes it for an empty value.
func withValue(values map[string]string, key, value string) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, values)
	if changed[key] = value; value == "" {
		delete(changed, key)
	}
	return changed
}

// checkKey takes any variable's name for a plugin that runs a program, which may read more than it declares.
func checkKey(contents *manifest.Plugin, key string) error {
	known := slices.Collect(maps.Keys(valuesRead(contents)))
	runsProgram := false
	for _, server := range contents.Servers {
		if server.Transport == manifest.TransportStdio {
			runsProgram = true
		} else if client := clientKeysOf(server); slices.Contains([]string{client.id, client.secret, client.port}, key) {
			return nil
		}
	}
	switch {
	case slices.Contains(known, key):
		return nil
	case !runsProgram:
		return unknown("key", key, known, "it reads "+cmp.Or(strings.Join(slices.Sorted(slices.Values(known)), ", "), "none"))
	case !manifest.IsVariableName(key):
		// Not quoted: KEY=secret is the usual mistake.
		return errors.New("a key has only letters, digits and _; give the value apart from it")
	case slices.Contains(manifest.PathVariables("", ""), key+"="):
		return fmt.Errorf("%s is set by plugrack itself", key)
	}
	return nil
}

func checkValue(contents *manifest.Plugin, key, value string) error {
	setting, _ := manifest.FindSetting(contents.UserConfig, key)
	_, notNumber := strconv.ParseFloat(value, 64)
	_, notPort := strconv.ParseUint(value, 10, 16)
	switch {
	case len(value) > maxValue:
		return fmt.Errorf("the value of %s is over the limit of 64 KiB", key)
	case strings.ContainsRune(value, 0) || !utf8.ValidString(value):
		return fmt.Errorf("the value of %s is not UTF-8 text", key)
	case setting.Type == "number" && notNumber != nil:
		return fmt.Errorf("%s takes a number", key)
	case strings.HasSuffix(key, callbackPortSuffix) && notPort != nil:
		return fmt.Errorf("%s takes a port number", key)
	case setting.Type == "boolean" && value != "true" && value != "false":
		return fmt.Errorf("%s takes true or false", key)
	}
	return nil
}

// storedValues are those that the user set for one plugin, by key.
type storedValues map[string]string

type valuesFile struct {
	Format int          `json:"format"`
	Values storedValues `json:"values"`
	// Recipients holds, by key, the origin that an OpenAI plugin's secret was set for.
	Recipients map[string]string `json:"recipients,omitempty"`
}

func (f *valuesFile) check(path string) error {
	if f.Format > valuesFormat {
		return fmt.Errorf("%s was written by a newer plugrack; upgrade to use it", path)
	}
	return nil
}

func (m *Manager) valuesPath(p *store.Plugin) string {
	return filepath.Join(m.store.PrivatePath(p), "values.json")
}

// storedValues leaves out a secret that was set for another host, as before an update that moved the API.
func (m *Manager) storedValues(p *store.Plugin) (storedValues, error) {
	file, err := safefile.ReadJSON[valuesFile](m.valuesPath(p))
	maps.DeleteFunc(file.Values, func(key, _ string) bool { return file.Recipients[key] != recipientOf(m.contents(p).OpenAI, key) })
	return file.Values, cmp.Or(err, file.check(m.valuesPath(p)))
}

// lookup puts a stored value before the environment's.
func (s storedValues) lookup(server manifest.Server) func(string) (string, bool) {
	return func(key string) (string, bool) {
		value := s[key]
		// An OpenAI plugin's keys, such as "token" and "url", would match a variable only by chance.
		if value == "" && server.Transport != manifest.TransportOpenAPI {
			value = os.Getenv(key)
		}
		return value, value != ""
	}
}

// environment gives a program its plugin's variables, and its settings under Claude Code's names for them.
func (s storedValues) environment(settings []manifest.Setting) []string {
	var env []string
	for _, setting := range settings {
		if value := cmp.Or(s[setting.Key], setting.Default); value != "" {
			env = append(env, manifest.OptionVariable(setting.Key, value))
		}
	}
	for key, value := range s {
		if _, declared := manifest.FindSetting(settings, key); !declared {
			env = append(env, key+"="+value)
		}
	}
	return env
}
