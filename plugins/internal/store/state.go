package store

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/source"
)

// State is everything that the user has added and chosen, with the plugins of one scope.
type State struct {
	Format int `json:"format"`
	// Serial counts the commits, so that an older state is known as one.
	Serial       int                     `json:"serial"`
	Marketplaces map[string]*Marketplace `json:"marketplaces"`
	Plugins      map[string]*Plugin      `json:"plugins"`
	// Removed are the owners of data and secrets that are not in the user's set: removed plugins, and those that only projects have.
	Removed []*Identity `json:"removed,omitempty"`
	// DefaultRule is the rule for the tool calls of every plugin that has none of its own.
	DefaultRule string `json:"defaultRule,omitempty"`
	// DefaultRuleMigrated is set while DefaultRule is the migration's choice, and not the user's.
	DefaultRuleMigrated bool `json:"defaultRuleMigrated,omitempty"`
	// Spared are version folders that a recovery found and no set names. They are never swept.
	Spared []string `json:"spared,omitempty"`

	// Project is nil in the user's scope.
	Project *Project `json:"-"`

	user       *State // in a project's scope, the state with the user's set
	unsaved    bool   // it was migrated or recovered as it was read
	recovery   string // what the user must be told of that, once it is saved
	remembered int    // the newest serial in the history
}

// Marketplace is a registered catalog. Its entries are in its snapshot.
type Marketplace struct {
	Name     string        `json:"name"`
	Source   source.Source `json:"source"`
	Sparse   []string      `json:"sparse,omitempty"`
	Catalog  string        `json:"catalog,omitempty"` // the one kind to read, if not all
	Disabled bool          `json:"disabled,omitempty"`

	Description string    `json:"description,omitempty"`
	Commit      string    `json:"commit,omitempty"`
	Entries     int       `json:"entries"`
	Broken      int       `json:"broken,omitempty"` // of its entries
	Files       []string  `json:"files,omitempty"`
	Warnings    []string  `json:"warnings,omitempty"`
	Refreshed   time.Time `json:"refreshed"`
	Error       string    `json:"error,omitempty"` // why the last refresh failed
	NeedsAuth   bool      `json:"needsAuth,omitempty"`

	// Unsaved holds the entries of a marketplace that is read for one plan, and not added.
	Unsaved *Snapshot `json:"-"`
}

// Installed returns the plugins by name.
func (st *State) Installed() []*Plugin { return byKey(st.Plugins) }

// Registered returns the marketplaces by name.
func (st *State) Registered() []*Marketplace { return byKey(st.Marketplaces) }

func byKey[V any](m map[string]V) []V {
	values := make([]V, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}

// PluginLike returns the plugin that takes up this name on a disk that ignores case, or nil.
// Names are held unique that way on every disk, since a lockfile travels.
func (st *State) PluginLike(name string) *Plugin { return like(st.Plugins, name) }

// MarketplaceLike is PluginLike for marketplaces.
func (st *State) MarketplaceLike(name string) *Marketplace { return like(st.Marketplaces, name) }

func like[V any](named map[string]*V, name string) *V {
	for other, v := range named {
		if strings.EqualFold(other, name) {
			return v
		}
	}
	return nil
}

// SparsePaths are the marketplace's sparse folders, from the top of its repository.
func (m *Marketplace) SparsePaths() []string {
	var paths []string
	for _, sparse := range m.Sparse {
		paths = append(paths, path.Join(m.Source.Path, sparse))
	}
	return paths
}
