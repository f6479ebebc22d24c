// Package project keeps a repository's own set of plugins, and the user's trust in it.
//
// The repository commits one file, plugrack.lock. That does nothing by being there: agents get
// the set that the user last accepted, which lies in the store.
package project

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/checkout"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Parts are what a Service needs.
type Parts struct {
	// Store is in the scope of the repository at hand, or in the user's if there is none.
	Store  *store.Store
	Offers *offer.Finder
	// Install returns the service that changes the set of scope, and then calls changed.
	Install func(scope store.Scope, changed change.Hook) *install.Service
	Changed change.Hook
}

// Service works on the repository that the Manager was opened in, and lists all that are accepted.
type Service struct {
	store    *store.Store
	offers   *offer.Finder
	install  func(store.Scope, change.Hook) *install.Service
	changed  change.Hook
	checkout checkout.Checkout
}

// New returns a Service. It is made by the Manager.
func New(p Parts) *Service {
	s := &Service{store: p.Store, offers: p.Offers, install: p.Install, changed: p.Changed}
	if root := p.Store.Scope().Root; root != "" {
		s.checkout = checkout.At(root)
	}
	return s
}

// Status is how things stand with one repository.
type Status struct {
	Root     string   `json:"root"` // "" outside any repository
	Accepted bool     `json:"accepted"`
	Plugins  []string `json:"plugins"` // those that are accepted
	// Waiting is set if its lockfile says something that has not been accepted.
	Waiting bool `json:"waiting"`
	// Locked is set if it has a lockfile, readable or not.
	Locked bool `json:"-"`
	// Gone is set if its folder is there no more.
	Gone bool `json:"gone,omitempty"`
	// Error says why its lockfile or its set cannot be read.
	Error string `json:"error,omitempty"`
}

// Notice is the one line that says that the project waits, or nil.
func (s Status) Notice() []fault.Notice {
	if !s.Waiting {
		return nil
	}
	text := "this project's plugins wait for your review"
	if s.Accepted {
		text = "this project's " + checkout.LockName + " has changed, and waits for your review"
	}
	return []fault.Notice{{Text: text, Fix: fault.SyncProject.Of()}}
}

// Status reports on the repository at hand. It reads two small files.
func (s *Service) Status() Status {
	if s.checkout.Root == "" {
		return Status{Plugins: []string{}}
	}
	status := statusOf(s.store, s.checkout)
	// Outside git, a lockfile is as likely a copy of the user's own set-up.
	status.Waiting = status.Waiting && (status.Accepted || s.checkout.Common != "")
	return status
}

// statusOf takes the root from the set if at has none.
func statusOf(scoped *store.Store, at checkout.Checkout) Status {
	status := Status{Root: at.Root, Plugins: []string{}}
	project, names, err := scoped.Project()
	if err != nil {
		status.Error = fault.Explain(err)
		return status
	}
	status.Root = cmp.Or(at.Root, project.Root)
	status.Accepted = project.Key != ""
	status.Plugins = append(status.Plugins, names...)
	_, err = os.Stat(status.Root)
	status.Gone = errors.Is(err, fs.ErrNotExist)

	lock, err := readLock(checkout.Checkout{Root: status.Root})
	status.Locked = !errors.Is(err, fs.ErrNotExist)
	switch {
	case !status.Locked:
	case err != nil:
		status.Waiting = true
		status.Error = fault.Explain(err)
	default:
		status.Waiting = lock.Digest() != project.Accepted
	}
	return status
}

// List reports on the repositories that are accepted, by their roots.
func (s *Service) List() []Status {
	list := []Status{}
	for _, scope := range s.store.Projects() {
		list = append(list, statusOf(s.store.In(scope), checkout.Checkout{}))
	}
	slices.SortFunc(list, func(a, b Status) int { return cmp.Compare(a.Root, b.Root) })
	return list
}

// Forget takes away the set of the repository that path lies in, and what agents were given there.
// It returns that repository's root. Its lockfile, and its plugins' data and secrets, stay.
func (s *Service) Forget(ctx context.Context, path string) (root string, _ []fault.Notice, _ error) {
	root, err := filepath.Abs(path)
	if err != nil {
		return "", nil, err
	}
	roots := []string{root} // its folder may be gone
	if at, found := checkout.Find(root); found {
		roots = append(roots, at.Root, at.Main())
	}
	i := slices.IndexFunc(roots, func(root string) bool {
		return slices.Contains(s.store.Projects(), store.Scope{Key: store.ProjectScope(root).Key})
	})
	if i < 0 {
		return "", nil, fault.Unknown.Errorf("no project is accepted at %s", root).With(fault.ListProjects)
	}
	root = roots[i]
	scope := store.ProjectScope(root)
	notices, err := s.install(scope, s.changed).KeepEdits(ctx)
	if err == nil {
		err = s.store.Forget(scope)
	}
	if err != nil {
		return "", nil, err
	}
	return root, append(notices, s.changed(ctx, change.Sync|change.Prune, activity.Event{Text: "forgot the project at " + root})...), nil
}

func (s *Service) needRepository() error {
	if s.checkout.Root == "" {
		return fault.Unknown.Errorf("the current folder is in no git repository; go to one, or run git init")
	}
	return nil
}
