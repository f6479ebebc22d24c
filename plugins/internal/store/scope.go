package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/fault"
)

// Scope says whose a set of plugins is: the user's, for the zero value, or a project's.
type Scope struct {
	// Key names a project's set. It is the same for the same folder.
	Key string
}

// ProjectScope is the scope of the repository whose root is at this absolute path.
func ProjectScope(root string) Scope {
	sum := sha256.Sum256([]byte(root))
	return Scope{Key: hex.EncodeToString(sum[:6])}
}

// IsProject reports whether the set is a project's.
func (s Scope) IsProject() bool { return s.Key != "" }

// In returns the store as seen in scope: its State holds that set. All else is shared.
func (s *Store) In(scope Scope) *Store {
	return &Store{root: s.root, scope: scope, notices: s.notices}
}

// Scope is whose set the store's State holds.
func (s *Store) Scope() Scope { return s.scope }

// Project is what is kept of a repository beside its plugins.
type Project struct {
	Root string `json:"root"`
}

// projectFile is a file for each project, so that a gateway reads none but its own.
type projectFile struct {
	Format int `json:"format"`
	Project
	Plugins map[string]*Plugin `json:"plugins"`
}

func (s *Store) projectPath(scope Scope) string { return s.Path(projectsDir, scope.Key+".json") }

func (s *Store) readProject(scope Scope) (*projectFile, error) {
	if !plainName(scope.Key) {
		return nil, fault.Invalid.Errorf("%q names no project", scope.Key)
	}
	file := &projectFile{Plugins: map[string]*Plugin{}}
	err := readVersioned(s.projectPath(scope), file, &file.Format, func() error { return validateSet(file.Plugins) })
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	return file, err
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

// inScope returns the user's state with the set of the store's scope in place of the user's.
func (s *Store) inScope(user *State) (*State, error) {
	if !s.scope.IsProject() {
		return user, nil
	}
	file, err := s.readProject(s.scope)
	if err != nil {
		return nil, err
	}
	for _, p := range file.Plugins {
		p.Identity = user.ownerFor(p.Name, p.Origin) // its data may have moved since
	}
	state := *user
	state.user = user
	state.Project = &file.Project
	state.Plugins = file.Plugins
	return &state, nil
}

// updateProject commits the user's state first, which can have gained only marketplaces and owners, and then the set.
func (s *Store) updateProject(user *State, change func(*State) error) error {
	before := records(user)
	state, err := s.inScope(user)
	if err != nil {
		return err
	}
	if err := change(state); err != nil {
		return err
	}
	if err := validateSet(state.Plugins); err != nil {
		return err
	}
	if err := s.commit(user, before); err != nil {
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
