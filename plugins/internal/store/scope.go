package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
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
