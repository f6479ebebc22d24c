package agent

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/disk"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/selfcopy"
)

// errNoState is what hubOptions.Sets returns for a store with no state. It may be new, or the file may be lost.
var errNoState = errors.New("the store's state is missing, so the agent keeps the plugins that it has")

// hubOptions say where a hub works, and on what.
type hubOptions struct {
	Store string // the store's absolute path
	// Launcher is the copy of plugrack that views start.
	Launcher selfcopy.Copy
	// Sets returns what the agents should have. It is called under the lock,
	// so that of two syncs at once the later never delivers the older state.
	Sets func() ([]Set, error)
	// Keep copies files that a plugin wrote into a view's root to where they are safe, and says what it did.
	Keep func(ctx context.Context, label, root string, names []string) ([]fault.Notice, error)
}

// hub keeps the connected agents in step with one store. Any number of processes may use it at once.
type hub struct {
	options hubOptions
	parsed  sync.Map // from Name to parsedRecord
	// oldestSession returns when the oldest running session of an agent may have begun.
	oldestSession func(context.Context, Name) time.Time
}

func openHub(o hubOptions) *hub {
	return &hub{options: o, oldestSession: oldestSession}
}

// An outcome is what a sync did for one agent.
type outcome struct {
	Agent   Name
	Changed []string // the plugins that came, changed or went; a running agent must restart to see that
	Notices []fault.Notice
	Err     error
	Took    time.Duration
}

// connect starts to hand plugins to an agent. For one that is connected, it builds every
// view again. Once the agent counts as connected, a failure is returned in the outcome.
func (h *hub) connect(ctx context.Context, name Name) (outcome, error) {
	if err := name.CheckPresent(); err != nil {
		return outcome{}, err
	}
	unlock, err := h.lock(ctx)
	if err != nil {
		return outcome{}, err
	}
	defer unlock()
	r, err := h.recordToConnect(name)
	if err != nil {
		return outcome{}, err
	}
	sets, err := h.options.Sets()
	if err != nil && !errors.Is(err, errNoState) {
		return outcome{}, err
	}
	s := h.newSyncRun(r)
	s.rebuild = true
	return s.run(ctx, sets, err), nil
}

// CheckPresent fails if the agent cannot be connected on this machine.
func (n Name) CheckPresent() error {
	if n.Command() == "" {
		return fmt.Errorf("%s is not on the PATH; install %s first", n, n.Title())
	}
	if n.Home().Dir == "" {
		return fmt.Errorf("cannot tell where %s keeps its settings; set HOME or %s", n, n.profile().homeVariable)
	}
	return nil
}

// recordToConnect returns the agent's record, or a new one. The caller holds the lock.
func (h *hub) recordToConnect(name Name) (*record, error) {
	home := name.Home()
	r, err := h.readRecord(name)
	switch {
	case err != nil && !errors.Is(err, fault.Damaged):
		return nil, err
	case r == nil:
		r = h.newRecord(home)
	case !disk.SameFolder(r.Home.Dir, home.Dir):
		return nil, fault.NameTaken.Errorf("%s is connected at %s, not %s", name, r.Home.Dir, home.Dir).With(fault.Disconnect, string(name))
	}
	r.Leaving = false
	return r, nil
}

// disconnect undoes all that connect and later syncs did. If it fails, the next sync tries again.
func (h *hub) disconnect(ctx context.Context, name Name) (outcome, error) {
	if !h.known(name) {
		return outcome{Agent: name}, nil
	}
	unlock, err := h.lock(ctx)
	if err != nil {
		return outcome{}, err
	}
	defer unlock()
	r, err := h.readRecord(name)
	if r == nil {
		return outcome{Agent: name}, err
	}
	r.Leaving = true
	if err := h.writeRecord(r); err != nil {
		return outcome{}, err
	}
	return h.newSyncRun(r).run(ctx, nil, nil), nil
}

// sync brings every connected agent up to date, side by side. One agent's failure does not stop
// the others. With nothing to do, it writes no file.
func (h *hub) sync(ctx context.Context, depth syncDepth) ([]outcome, error) {
	h.options.Launcher.Renew()
	names := slices.DeleteFunc(All(), func(name Name) bool { return !h.known(name) && !h.isPreconfigured(name) })
	if len(names) == 0 {
		return nil, nil
	}
	return h.syncEach(ctx, names, nil, func(name Name, sets []Set, setsErr error) outcome {
		r, err := h.readRecord(name)
		if r == nil && err == nil && h.isPreconfigured(name) {
			r = h.newRecord(name.Home())
		}
		if r == nil {
			return outcome{Agent: name, Err: err}
		}
		s := h.newSyncRun(r)
		s.depth = depth
		return s.run(ctx, sets, setsErr)
	})
}

// syncEach runs do for each agent, side by side, and then finish if it is set. All of that is under the lock.
// setsErr is errNoState if the sets are not known.
func (h *hub) syncEach(ctx context.Context, names []Name, finish func(), do func(name Name, sets []Set, setsErr error) outcome) ([]outcome, error) {
	unlock, err := h.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	sets, setsErr := h.options.Sets()
	if setsErr != nil && !errors.Is(setsErr, errNoState) {
		return nil, setsErr
	}
	outcomes := parallel.Map(names, func(name Name) outcome { return do(name, sets, setsErr) })
	if finish != nil {
		finish()
	}
	return outcomes, nil
}

func (h *hub) known(name Name) bool { return disk.Exists(recordPath(h.options.Store, name)) }

// connected also holds if the agent's record cannot be read.
func (h *hub) connected(name Name) bool {
	r, err := h.peekRecord(name)
	return err != nil || r != nil && !r.Leaving
}

// isPreconfigured reports whether an agent's files already lead to this store, as shared dotfiles do on a second machine.
func (h *hub) isPreconfigured(name Name) bool {
	at := site{home: name.Home(), set: UserSet, store: h.options.Store}
	if at.home.Dir == "" {
		return false
	}
	route := name.profile().route
	c, err := route.read(at.home, "")
	return err == nil && route.isPreconfigured(at, c) && name.Command() != ""
}

// needsSync reports whether an agent needs a sync though no plugin has changed: after an
// upgrade, a move or an interrupted sync, or when its config has been replaced. One that failed waits for the next change.
func (h *hub) needsSync(name Name) bool {
	r, err := h.peekRecord(name)
	switch {
	case err != nil || r == nil:
		return false
	case r.Interrupted:
		return true
	case r.Leaving || r.Problem.Exists() && r.Released.IsZero():
		return false
	case !disk.SameFolder(r.Store, h.options.Store):
		return true
	}
	at := h.site(r, UserSet)
	route := name.profile().route
	c, err := route.read(r.Home, "")
	return err == nil && !route.registered(at, c)
}

func (h *hub) site(r *record, set string) site {
	return site{home: r.Home, set: set, store: h.options.Store, formerStore: r.Store}
}

func (h *hub) dir() string { return filepath.Join(h.options.Store, agentsDir) }

func (h *hub) lock(ctx context.Context) (unlock func(), err error) {
	return safefile.LockContext(ctx, filepath.Join(h.dir(), "sync.lock"))
}
