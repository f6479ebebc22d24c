package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/checkout"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/disk"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/share"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
)

// A setSource reads from the store what the agents should have, and keeps there what plugins wrote into their views.
type setSource struct {
	store    *store.Store
	contents *contents.Cache
	vault    *values.Vault
}

// sets returns the user's set first, and then each project's.
func (s setSource) sets() ([]Set, error) {
	user, err := s.store.In(store.Scope{}).Read()
	if err != nil {
		return nil, err
	}
	if len(user.Plugins) == 0 && !disk.Exists(s.store.StatePath()) {
		return nil, errNoState
	}
	scopes := s.store.Projects()
	projects := parallel.Map(scopes, func(scope store.Scope) Set { return s.projectSet(user, scope, scopes) })
	return append([]Set{{Name: UserSet, Plugins: s.plugins(user)}}, projects...), nil
}

// projectSet returns the set of one of all the projects.
func (s setSource) projectSet(user *store.State, scope store.Scope, all []store.Scope) Set {
	set := Set{Name: projectSet(scope.Key)}
	state, err := s.store.In(scope).Over(user)
	if err != nil {
		set.Err = err
		return set
	}
	set.Plugins = s.plugins(state)
	set.Project = &Project{Key: scope.Key, Off: map[string][]string{UserSet: slices.AppendSeq(state.Project.Off, maps.Keys(state.Plugins))}}

	at := checkout.At(state.Project.Root)
	hasOwnSet := func(root string) bool { return slices.Contains(all, store.Scope{Key: store.ProjectScope(root).Key}) }
	set.Project.Roots = append(slices.DeleteFunc(at.Worktrees(), hasOwnSet), at.Root)
	// In a linked work tree, Claude also reads the first one's private file.
	if main := store.ProjectScope(at.Main()); main.Key != scope.Key {
		_, set.Project.Off[projectSet(main.Key)], _ = s.store.In(main).Project()
	}
	return set
}

func (s setSource) plugins(state *store.State) []Plugin {
	plugins := parallel.Map(state.Installed(), s.plugin)
	shared := map[string]map[string]string{}
	for name, key := range share.New(s.store, s.contents, s.vault).Keys(state) {
		if shared[name.Plugin] == nil {
			shared[name.Plugin] = map[string]string{}
		}
		shared[name.Plugin][name.Server] = key
	}
	for i := range plugins {
		plugins[i].Shared = shared[plugins[i].Name]
	}
	return plugins
}

func (s setSource) plugin(record *store.Plugin) Plugin {
	p := Chosen(s.contents.Of(record), record)
	p.Version = record.Current.Folder
	p.Digest = record.Current.Digest
	p.Entry = record.Current.Manifest
	p.Files = s.store.Files(record.Current)
	if dir := filepath.Join(s.store.FilesPath(record.Current), "node_modules"); p.Package.NPM != nil && disk.Exists(dir) {
		p.Modules = dir
	}
	p.Data = s.store.DataOf(record)
	if p.Package.Format == "" {
		p.Err = errors.New(p.Package.Refusal)
		return p
	}
	p.Settings, p.Err = s.vault.Plain(record)
	if p.Err == nil && len(p.Settings) > 0 {
		p.Values, p.Err = s.vault.Of(record)
	}
	return p
}

// Chosen joins a package to its user's choices. Before install record is nil, and all is on.
func Chosen(contents *manifest.Plugin, record *store.Plugin) Plugin {
	if record == nil {
		return Plugin{Name: contents.Name, Package: contents}
	}
	p := Plugin{
		Name: record.Name, Renamed: record.Name != record.Entry, Package: contents, Off: record.Disabled,
		OffSkills: record.OffSkills, OffServers: record.OffServers, Direct: record.DirectServers, project: record.Project,
	}
	for _, name := range record.Agents {
		p.Agents = append(p.Agents, Name(name))
	}
	return p
}

func (s setSource) keep(ctx context.Context, label, root string, names []string) ([]fault.Notice, error) {
	kept, err := s.store.KeepWritten(ctx, label, root, names)
	var notices []fault.Notice
	if kept.Dir != "" {
		text := fmt.Sprintf("a plugin had written %s into its own folder; a copy is in %s", words.Some(kept.Names), kept.Dir)
		notices = append(notices, fault.Notice{Text: text, Warning: true})
	}
	if len(kept.Bulky) > 0 {
		text := fmt.Sprintf("too large to keep: %s in %s, which will be cleared", words.Some(kept.Bulky), root)
		notices = append(notices, fault.Notice{Text: text, Warning: true})
	}
	return notices, err
}
