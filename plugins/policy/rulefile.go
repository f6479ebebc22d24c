package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/fetch/safefile"
)

// RuleFile is where one plugin's rules are kept. Nothing is cached, so a change
// holds at once in every process.
type RuleFile struct {
	Plugin string
	// Dir is a private folder that belongs to the plugin's name and origin.
	Dir string
}

const rulesFormat = 1

type storedRules struct {
	Format int   `json:"format"`
	Rules  Rules `json:"rules"`
}

// UnmarshalJSON refuses what would otherwise read as fewer rules than the user set.
func (f *storedRules) UnmarshalJSON(data []byte) error {
	type plain storedRules
	if err := json.Unmarshal(data, (*plain)(f)); err != nil {
		return err
	}
	if f.Format != rulesFormat {
		return fmt.Errorf("it has format %d, and this plugrack reads format %d", f.Format, rulesFormat)
	}
	for _, e := range f.Rules {
		if !slices.Contains(loosestToStrictest, e.Rule) {
			return fmt.Errorf("%q is not allow, ask-writes, ask or deny", e.Rule)
		}
	}
	return nil
}

func (f RuleFile) path() string { return filepath.Join(f.Dir, "rules.json") }

// Read returns the plugin's entries, widest first.
func (f RuleFile) Read() (Rules, error) {
	file, err := safefile.ReadJSON[storedRules](f.path())
	for i := range file.Rules {
		file.Rules[i].Plugin = f.Plugin
	}
	return file.Rules, err
}

// Set gives a rule to a tool, to a server (tool is empty) or to the plugin (both are).
func (f RuleFile) Set(server, tool string, rule Rule) error {
	if _, err := ParseRule(string(rule)); err != nil {
		return err
	}
	return f.put(Setting{Scope: Scope{Server: server, Tool: tool}, Rule: rule})
}

func (f RuleFile) put(entry Setting) error {
	return safefile.Update(f.path(), func(file *storedRules) error {
		file.Format = rulesFormat
		file.Rules = slices.DeleteFunc(file.Rules, entry.replaces)
		if entry.Rule != Inherit {
			file.Rules = append(file.Rules, entry)
		}
		slices.SortFunc(file.Rules, func(a, b Setting) int {
			return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Tool, b.Tool))
		})
		return nil
	})
}

// replaces reports whether old must go when e is set. Allowing a whole server
// takes its "always this tool" answers along, or they would ask again once they lapsed.
func (e Setting) replaces(old Setting) bool {
	if e.Server == old.Server && e.Tool == old.Tool {
		return true
	}
	return e.Rule == Allow && e.Tool == "" && old.Definition != "" && (e.Server == "" || e.Server == old.Server)
}
