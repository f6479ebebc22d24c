// Package plugins browses, installs and runs plugins for coding agents.
//
// The TUI, the command line and Go programs all work through [Manager].
// Whatever changes a plugin's files first makes a [Plan] for the user to see,
// which [Manager.Apply] carries out. [Load] reads a plugin with no store.
package plugins

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Options configure a Manager. The zero value is the user's own set-up.
type Options struct {
	// Home is the store. Empty means $PLUGRACK_HOME, or ~/.plugrack.
	Home string
	// Example is the marketplace that the source "example" names; its catalog is at the root.
	Example fs.FS
	// Executable is what the command "plugrack" stands for. Empty means the running program.
	Executable string
}

// Manager works on one store. It is safe for concurrent use, also by several processes.
type Manager struct {
	store      *store.Store
	git        *fetch.Client
	board      *activity.Board
	example    fs.FS
	executable string
	hub        *agent.Hub

	packages  sync.Map // version folder and name to *manifest.Plugin
	snapshots sync.Map // marketplace name to cachedSnapshot
}

// Open returns a Manager. It reads, fetches and starts nothing.
func Open(o Options) (*Manager, error) {
	var err error
	if o.Home == "" {
		if o.Home, err = store.DefaultRoot(); err != nil {
			return nil, err
		}
	}
	given := o.Executable
	if o.Executable == "" {
		if o.Executable, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	s, err := store.Open(o.Home)
	if err != nil {
		return nil, err
	}
	m := &Manager{
		store:      s,
		git:        fetch.NewClient(s.Path("cache")),
		board:      activity.Open(s.Path("activity")),
		example:    o.Example,
		executable: o.Executable,
	}
	m.hub = m.openHub(given != "")
	return m, nil
}

// Close ends the Manager's network connections. It also clears what killed processes and
// cancelled work left, and the old versions that servers held until now.
func (m *Manager) Close() error {
	var err error
	if m.store.Tidy() {
		err = m.git.Trim()
	}
	return errors.Join(err, m.git.Close())
}

// Home is the store's folder.
func (m *Manager) Home() string { return m.store.Root() }

// Progress says how far one download has come.
type Progress = fetch.Progress

// ErrGitAuth means that git needs a password, a passphrase or a host key: run the same call under [WithPrompts].
var ErrGitAuth = fetch.ErrAuth

// ErrBudget means that work under [WithBudget] stopped at its size.
var ErrBudget = fetch.ErrBudget

// WithProgress has the downloads under ctx call report, possibly from several goroutines.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return fetch.WithProgress(ctx, report)
}

// WithPrompts lets git and ssh ask on the terminal. Without it they fail with [ErrGitAuth].
func WithPrompts(ctx context.Context) context.Context { return fetch.WithPrompts(ctx) }

// WithBudget marks background work, which downloads at most bytes and uses no credential helper.
func WithBudget(ctx context.Context, bytes int64) context.Context {
	return fetch.WithBudget(ctx, bytes)
}

// The work is mostly waiting for servers, so this is far above the number of cores.
const sideBySideLimit = 32

// sideBySide returns do's result for each item, in order.
func sideBySide[T, R any](items []T, do func(T) R) []R {
	results := make([]R, len(items))
	var group errgroup.Group
	group.SetLimit(sideBySideLimit)
	for i, item := range items {
		group.Go(func() error {
			results[i] = do(item)
			return nil
		})
	}
	_ = group.Wait() // no function fails
	return results
}

// pruneCache keeps what browsing, offline installs and update checks need.
func (m *Manager) pruneCache() {
	state, err := m.store.Read()
	if err != nil {
		return
	}
	var keep []fetch.Keep
	for _, market := range state.Marketplaces {
		if market.Source.Git() {
			keep = append(keep, fetch.Keep{
				Source: market.Source.Source, Commit: market.Commit, Paths: sparsePaths(market),
				Names: []string{"marketplace.json", "plugin.json"}, // so that a refresh fetches only those that changed
			})
		}
	}
	for _, p := range state.Plugins {
		if p.Current.Source.Git() {
			keep = append(keep, fetch.Keep{Source: p.Current.Source.Source, Commit: p.Current.Commit})
		}
	}
	if err := m.git.Prune(keep); err != nil {
		m.board.Record(activity.Event{Level: activity.Warn, Text: "clear the cache: " + err.Error()})
	}
}

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
