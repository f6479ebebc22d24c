package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/plugrack/plugrack/fetch/safefile"
)

// DefaultTimeout bounds one call of an agent's CLI. The slowest takes a few seconds.
const DefaultTimeout = 20 * time.Second

// Options say where a Hub works, and on what.
type Options struct {
	Store string // the store's absolute path
	// Executable is the plugrack binary that the launcher is a copy of. Empty leaves the launcher as it is.
	Executable string
	// Plugins returns the installed plugins that are on. It is called under the
	// lock, so that of two syncs at once the later never delivers the older state.
	Plugins func() ([]Plugin, error)
	Timeout time.Duration // zero means DefaultTimeout
}

// Hub keeps the connected agents in step with one store. Any number of processes may use it at once.
type Hub struct {
	options Options
	dir     string
}

// Open returns the hub of a store. It touches no file.
func Open(o Options) *Hub {
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	return &Hub{options: o, dir: filepath.Join(o.Store, "agents")}
}

// Dir is the folder whose files change whenever what an agent has does.
func (h *Hub) Dir() string { return h.dir }

// Outcome is what a sync did for one agent.
type Outcome struct {
	Agent   Name
	Changed []string // the plugins that came, changed or went; a running agent must restart to see that
	Err     error
	Took    time.Duration
}

// Connect starts to hand plugins to an agent. For one that is connected, it builds and installs
// every view again. Once the agent counts as connected, a failure is the outcome's and not an error.
func (h *Hub) Connect(ctx context.Context, name Name) (Outcome, error) {
	if name.Command() == "" {
		return Outcome{}, fmt.Errorf("%s %w; install %s first", name, ErrMissing, name.Title())
	}
	home := name.Home()
	if home.Dir == "" {
		return Outcome{}, fmt.Errorf("cannot tell where %s keeps its settings; set HOME or %s", name, name.profile().homeVariable)
	}
	unlock, err := h.lock(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	r, err := h.readRecord(name)
	switch {
	case err != nil:
		return Outcome{}, err
	case r == nil:
		r = newRecord(home)
	case r.Home.Dir != home.Dir:
		return Outcome{}, fmt.Errorf("%s is connected at %s, not %s; run plugrack agent disconnect %s first", name, r.Home.Dir, home.Dir, name)
	}
	plugins, err := h.options.Plugins()
	if err != nil {
		return Outcome{}, err
	}
	r.Leaving = false
	clear(r.Views)
	for view := range r.Installed {
		r.Installed[view] = ""
	}
	if err := h.writeRecord(r); err != nil {
		return Outcome{}, err
	}
	return h.sync(ctx, r, plugins), nil
}

// Disconnect undoes all that Connect and later syncs did. If it fails, the next sync tries again.
func (h *Hub) Disconnect(ctx context.Context, name Name) (Outcome, error) {
	if !h.known(name) {
		return Outcome{Agent: name}, nil
	}
	unlock, err := h.lock(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	r, err := h.readRecord(name)
	if r == nil {
		return Outcome{Agent: name}, err
	}
	r.Leaving = true
	if err := h.writeRecord(r); err != nil {
		return Outcome{}, err
	}
	return h.sync(ctx, r, nil), nil
}

// Sync brings every connected agent up to date, side by side. One agent's failure is its outcome's
// alone. With nothing to do, it runs no CLI and writes no file.
func (h *Hub) Sync(ctx context.Context) ([]Outcome, error) {
	h.RenewLauncher()
	if !slices.ContainsFunc(All(), h.known) {
		return nil, nil
	}
	unlock, err := h.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	plugins, err := h.options.Plugins()
	if err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(All()))
	var running sync.WaitGroup
	for i, name := range All() {
		running.Go(func() {
			if r, err := h.readRecord(name); err != nil {
				outcomes[i] = Outcome{Agent: name, Err: err}
			} else if r != nil {
				outcomes[i] = h.sync(ctx, r, plugins)
			}
		})
	}
	running.Wait()
	return slices.DeleteFunc(outcomes, func(o Outcome) bool { return o.Agent == "" }), nil
}

func (h *Hub) known(name Name) bool {
	_, err := os.Lstat(h.recordPath(name))
	return !errors.Is(err, os.ErrNotExist)
}

// lock waits for other processes' syncs, which may take as long as their agents do.
func (h *Hub) lock(ctx context.Context) (unlock func(), err error) {
	return safefile.LockContext(ctx, filepath.Join(h.dir, "sync.lock"))
}
