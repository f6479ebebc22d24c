package store

import (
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
