package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/checkout"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/policy"
)

func readLock(at checkout.Checkout) (*store.Lockfile, error) {
	path, err := at.Inside(checkout.LockName)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return store.ReadLockfile(path, file)
}

// lock reads the lockfile of the repository at hand, which must have one.
func (s *Service) lock() (*store.Lockfile, error) {
	if err := s.needRepository(); err != nil {
		return nil, err
	}
	lock, err := readLock(s.checkout)
	if !errors.Is(err, fs.ErrNotExist) {
		return lock, err
	}
	missing := fault.Unknown.Errorf("%s has no %s", s.checkout.Root, checkout.LockName)
	if s.Status().Accepted {
		return nil, missing.With(fault.ForgetProject)
	}
	return nil, missing.With(fault.AddToProject)
}

// Install returns the service that changes the repository's set, and writes its lockfile after each change.
// It fails while the lockfile waits, since writing that would undo a teammate's change.
func (s *Service) Install() (*install.Service, error) {
	if err := s.checkAccepted(); err != nil {
		return nil, err
	}
	return s.install(s.store.Scope(), s.afterChange), nil
}

func (s *Service) checkAccepted() error {
	if err := s.needRepository(); err != nil {
		return err
	}
	if _, _, err := s.store.Project(); err != nil {
		return err
	}
	if _, err := readLock(s.checkout); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if statusOf(s.store, s.checkout).Waiting {
		return fault.Changed.Errorf("%s says something that you have not accepted", s.checkout.LockPath()).With(fault.SyncProject)
	}
	return nil
}

func (s *Service) afterChange(ctx context.Context, effect change.Effect, events ...activity.Event) []fault.Notice {
	var notices []fault.Notice
	if err := s.writeLock(); err != nil {
		notices = fault.Warnings(fmt.Errorf("the change holds here, but %s was not written: %w", checkout.LockName, err))
	}
	return append(notices, s.changed(ctx, effect, events...)...)
}

// writeLock makes the lockfile say what the set is, and notes it as accepted.
func (s *Service) writeLock() error {
	return s.store.Update(func(state *store.State) error {
		had, err := readLock(s.checkout)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case had.Digest() != state.Project.Accepted: // as by a pull during the review
			return fault.Raced.Errorf("it has changed meanwhile").With(fault.SyncProject)
		}
		lock := state.ProjectLock()
		state.Project.Accepted = lock.Digest()
		if had != nil && had.Digest() == lock.Digest() {
			return nil
		}
		text, err := lock.Text()
		if err != nil {
			return err
		}
		return safefile.WriteShared(s.checkout.LockPath(), text)
	})
}

// SetRule gives one of the project's plugins, servers or tools a rule that restricts. [policy.Inherit] removes one.
func (s *Service) SetRule(ctx context.Context, scope policy.Scope, rule policy.Rule) ([]fault.Notice, error) {
	restriction := store.Rule{Server: scope.Server, Tool: scope.Tool, Rule: string(rule)}
	err := s.checkAccepted()
	if err == nil && rule != policy.Inherit {
		err = policy.CheckRestrictions([]store.Rule{restriction})
	}
	if err != nil {
		return nil, err
	}
	_, err = s.store.UpdatePlugin(scope.Plugin, func(p *store.Plugin) error {
		p.Rules = slices.DeleteFunc(p.Rules, func(r store.Rule) bool { return r.Server == scope.Server && r.Tool == scope.Tool })
		if rule != policy.Inherit {
			p.Rules = append(p.Rules, restriction)
		}
		slices.SortFunc(p.Rules, func(a, b store.Rule) int { return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Tool, b.Tool)) })
		return nil
	})
	if err != nil {
		return nil, err
	}
	event := activity.Event{Plugin: scope.Plugin, Server: scope.Server, Text: fmt.Sprintf("the project's rule for %s is now %s", scope, rule)}
	return s.afterChange(ctx, change.LogOnly, event), nil
}
