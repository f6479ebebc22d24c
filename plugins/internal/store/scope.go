package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/fault"
)

// Scope says whose a set of plugins is: the user's, for the zero value, or a project's.
type Scope struct {
	// Key names a project's set. It is the same for the same folder.
	Key string
	// Root is the project's folder. Reading a set needs only its Key.
	Root string
	// Fallback is the key of the set that stands in while the project has none, as the main one does for a worktree.
	Fallback string
	// Overlay reads what is in effect in the project: its set laid over the user's. Changes go to the user's.
	Overlay bool
}

// ProjectScope is the scope of the repository whose root is at this absolute path.
func ProjectScope(root string) Scope {
	sum := sha256.Sum256([]byte(root))
	return Scope{Key: hex.EncodeToString(sum[:6]), Root: root}
}

// Overlaid returns s with Overlay set.
func (s Scope) Overlaid() Scope {
	s.Overlay = true
	return s
}

// IsProject reports whether the set is a project's.
func (s Scope) IsProject() bool { return s.Key != "" }

// In returns the store as seen in scope: its State holds that set. All else is shared.
func (s *Store) In(scope Scope) *Store {
	scoped := *s
	scoped.scope = scope
	return &scoped
}

// Scope is whose set the store's State holds.
func (s *Store) Scope() Scope { return s.scope }

// Project is what is kept of a repository beside its plugins.
type Project struct {
	// Key is that of the set that was read. It is "" while no set is accepted.
	Key  string `json:"-"`
	Root string `json:"root"`
	// Accepted is the Digest of the lockfile that the set was last made from, or written to.
	Accepted string `json:"accepted"`
	// Off names the user's own plugins that are off there.
	Off []string `json:"off,omitempty"`
	// Marketplaces are those that its plugins follow, as its lockfile has them.
	Marketplaces []LockedMarketplace `json:"marketplaces,omitempty"`
}

// projectFile is a file for each project, so that a gateway reads none but its own.
type projectFile struct {
	Format int `json:"format"`
	Project
	Plugins map[string]*Plugin `json:"plugins"`
}

// moveTo makes the set that of another work tree, whose own folders its plugins then come from.
func (f *projectFile) moveTo(root string) {
	for _, p := range f.Plugins {
		if folder, inside := f.Folder(p.Current.Source); inside && root != f.Root {
			p.Current.Source.Dir = filepath.Join(root, folder)
			p.Origin = p.Current.Source.Origin()
			p.Previous = nil
		}
	}
	f.Root = root
}

func (s *Store) projectPath(scope Scope) string { return s.Path(projectsDir, scope.Key+".json") }

func (s *Store) readProject(scope Scope) (*projectFile, error) {
	if !plainName(scope.Key) {
		return nil, fault.Invalid.Errorf("%q names no project", scope.Key)
	}
	file := &projectFile{Plugins: map[string]*Plugin{}}
	err := readVersioned(s.projectPath(scope), file, &file.Format, func() error { return validateSet(file.Plugins) })
	switch {
	case errors.Is(err, fs.ErrNotExist) && scope.Fallback != "":
		return s.readProject(Scope{Key: scope.Fallback})
	case errors.Is(err, fs.ErrNotExist):
		return file, nil
	case errors.Is(err, fault.Damaged):
		return nil, fault.With(err, fault.ForgetProject.Of())
	case err != nil:
		return nil, err
	}
	file.Key = scope.Key
	for _, p := range file.Plugins {
		p.Project = &file.Project
	}
	return file, nil
}

// Project returns what is kept of the scope's project, with its plugins' names. It does not read the user's state.
func (s *Store) Project() (_ Project, plugins []string, _ error) {
	file, err := s.readProject(s.scope)
	if err != nil {
		return Project{}, nil, err
	}
	return file.Project, slices.Sorted(maps.Keys(file.Plugins)), nil
}

// ProjectsDir is the folder whose files change whenever a project's set does.
func (s *Store) ProjectsDir() string { return s.Path(projectsDir) }

// Forget deletes a project's set, and the versions that only it had. Data and secrets stay.
func (s *Store) Forget(scope Scope) error {
	return s.sweepAfter(func(*State) error { return os.Remove(s.projectPath(scope)) })
}

// Projects returns the scopes of the projects that have a set.
func (s *Store) Projects() []Scope {
	var scopes []Scope
	for _, name := range s.list(projectsDir) {
		if key, ok := strings.CutSuffix(name, ".json"); ok {
			scopes = append(scopes, Scope{Key: key})
		}
	}
	return scopes
}

// Over returns the state that has the set of the store's scope, given the user's.
func (s *Store) Over(user *State) (*State, error) {
	if !s.scope.IsProject() {
		return user, nil
	}
	file, err := s.readProject(s.scope)
	if err != nil {
		return nil, err
	}
	if s.scope.Root != "" && !s.scope.Overlay {
		file.moveTo(s.scope.Root)
	}
	user = user.withOwnRemoved()
	for _, p := range file.Plugins {
		p.Identity = user.ownerFor(p.Name, p.Origin) // its data may have moved since
	}
	state := *user
	state.user = user
	state.Project = &file.Project
	state.Plugins = file.Plugins
	if s.scope.Overlay {
		state.layOver(user)
	}
	return &state, nil
}

// withOwnRemoved returns a copy that can gain owners, so that several projects can be read over one state at once.
func (st *State) withOwnRemoved() *State {
	own := *st
	own.Removed = slices.Clone(st.Removed)
	return &own
}

// layOver adds the user's plugins that the project has no namesake of.
func (st *State) layOver(user *State) {
	for name, own := range user.Plugins {
		if p := st.Plugins[name]; p != nil {
			p.Replaces = own
			continue
		}
		p := *own
		p.OffByProject = !p.Disabled && slices.Contains(st.Project.Off, name)
		p.Disabled = p.Disabled || p.OffByProject
		st.Plugins[name] = &p
	}
}

// User returns the state with the user's own set.
func (st *State) User() *State { return cmp.Or(st.user, st) }

// updateProject commits the user's state first, which can have gained only marketplaces and owners, and then the set.
func (s *Store) updateProject(user *State, change func(*State) error) error {
	state, err := s.Over(user)
	if err != nil {
		return err
	}
	if err := change(state); err != nil {
		return err
	}
	if err := validateSet(state.Plugins); err != nil {
		return err
	}
	*user = *state.user
	if err := s.commit(user, records(user)); err != nil {
		return err
	}
	return safefile.WriteJSON(s.projectPath(s.scope), projectFile{Format: Format, Project: *state.Project, Plugins: state.Plugins})
}

// everyPlugin returns the plugins of all sets. With an error it lacks those of a project that cannot be read.
func (s *Store) everyPlugin(user *State) ([]*Plugin, error) {
	plugins := user.Installed()
	var errs []error
	for _, scope := range s.Projects() {
		file, err := s.readProject(scope)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		plugins = slices.AppendSeq(plugins, maps.Values(file.Plugins))
	}
	return plugins, errors.Join(errs...)
}
