// Package plugins browses, installs and runs plugins for coding agents.
//
// [Open] returns a [Manager], whose services the TUI, the command line and Go programs
// all work through. [Load] reads a plugin with no store.
package plugins

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime/debug"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/author"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/doctor"
	"github.com/plugrack/plugrack/plugins/hooks"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/checkout"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/launch"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/selfcopy"
	"github.com/plugrack/plugrack/plugins/internal/share"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/link"
	"github.com/plugrack/plugrack/plugins/migrate"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/project"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/serve"
	"github.com/plugrack/plugrack/plugins/setup"
	"github.com/plugrack/plugrack/plugins/skills"
	"github.com/plugrack/plugrack/plugins/usage"
)

// Options configure a Manager. The zero value is the user's own set-up.
type Options struct {
	// Home is the store. Empty means $PLUGRACK_HOME, or ~/.plugrack.
	Home string
	// Example is the marketplace that the source "example" names; its catalog is at the root.
	Example fs.FS
	// Executable is what the command "plugrack" stands for. Empty means the running program.
	Executable string
	// Folder is where the user works. In a repository, reports, checks and calls are of the
	// plugins in effect there. Empty means the user's own plugins alone.
	Folder string
	// ProjectKey names an accepted project in place of Folder, as its agents' launch lines do.
	ProjectKey string
}

// Manager holds the services of one store. All are safe for concurrent use, also by several processes.
type Manager struct {
	Catalog   *catalog.Service // marketplaces, and search
	Reports   *report.Service  // what is known of a plugin, installed or not
	Install   *install.Service // plans, and whatever else changes the user's set of plugins
	Import    *migrate.Service // what the agents have of their own
	Project   *project.Service // a repository's set
	Skills    *skills.Service  // the skills in effect in a folder
	Servers   *serve.Service   // checks, calls and gateways
	Setup     *setup.Service   // values and logins
	Policy    *policy.Service  // rules for tool calls
	Approvals policy.Queue     // the calls that wait for the user
	Agents    *agent.Service   // the coding agents that get the plugins
	Hooks     *hooks.Service   // the hooks that agents start through plugrack
	Author    *author.Service  // new plugins, and validation
	Links     *link.Service    // the plugins that follow a folder
	Usage     *usage.Service   // what plugins cost, and how much they are used
	Doctor    *doctor.Service  // checks and repairs
	Activity  *activity.Board  // the log

	store *store.Store
	git   *fetch.Client
}

// Open returns a Manager. It reads, fetches and starts nothing.
func Open(o Options) (*Manager, error) {
	s, err := store.Open(o.Home)
	if err != nil {
		return nil, err
	}
	executable, launchable, err := program(o.Executable)
	if err != nil {
		return nil, err
	}
	m := &Manager{store: s, git: fetch.NewClient(s.Path("cache")), Activity: activity.Open(s.Path("activity"))}

	scope := scopeOf(o)
	here := s.In(scope.Overlaid())
	sources := &source.Opener{Git: m.git, Example: o.Example}
	offers := offer.New(s, sources, func() []string { return m.Agents.Here() })
	loaded := contents.New(s)
	vault := values.New(s, loaded)
	shares := share.New(here, loaded, vault)
	launcher := launch.New(here, loaded, vault, shares, m.Activity, executable)
	ownCopy := selfcopy.New(s.Root(), launchable)

	m.Agents = agent.New(here, loaded, vault, m.Activity, ownCopy, m.afterChange)
	m.Hooks = hooks.New(here, loaded, vault)
	m.Policy = policy.New(here, loaded, shares, m.Activity)
	m.Approvals = policy.Queue{Dir: s.Path("approvals")}
	m.Catalog = catalog.New(s, sources, offers, m.Agents, m.afterChange)
	m.Reports = report.New(here, loaded, vault, offers, m.Agents, m.Activity)
	m.Skills = skills.New(here, offers, m.Agents, m.Reports)
	m.Usage = usage.New(here, loaded, m.Reports, m.Agents, m.Activity)
	m.Setup = setup.New(here, loaded, vault, launcher, m.Activity, m.afterChange)
	m.Servers = serve.New(serve.Parts{
		Store: here, Contents: loaded, Offers: offers, Launcher: launcher, Shares: shares, Policy: m.Policy, Queue: m.Approvals, Board: m.Activity,
		Program: ownCopy.Ensure, Agents: m.Agents.Here,
	})
	installIn := func(scope store.Scope, changed change.Hook) *install.Service {
		return install.New(install.Parts{
			Store: s.In(scope), Contents: loaded, Vault: vault, Offers: offers, Catalog: m.Catalog,
			Reports: m.Reports, Policy: m.Policy, Board: m.Activity, Changed: changed,
		})
	}
	m.Install = installIn(store.Scope{}, m.afterChange)
	m.Import = migrate.New(migrate.Parts{
		Store: s, Contents: loaded, Vault: vault, Offers: offers, Catalog: m.Catalog, Agents: m.Agents, Install: installIn,
		Launcher: ownCopy, Board: m.Activity, Changed: m.afterChange,
	})
	m.Project = project.New(project.Parts{Store: s.In(scope), Offers: offers, Install: installIn, Changed: m.afterChange})
	m.Author = author.New(offers)
	m.Links = link.New(s, m.Install, m.Activity, ownCopy.Ensure)
	m.Doctor = doctor.New(doctor.Parts{
		Store: here, Contents: loaded, Catalog: m.Catalog, Install: installIn, Projects: m.Project, Agents: m.Agents, Changed: m.afterChange,
	})
	return m, nil
}

func scopeOf(o Options) store.Scope {
	if o.ProjectKey != "" || o.Folder == "" {
		return store.Scope{Key: o.ProjectKey}
	}
	at, found := checkout.Find(o.Folder)
	if !found {
		return store.Scope{}
	}
	scope := store.ProjectScope(at.Root)
	if at.Main() != at.Root {
		scope.Fallback = store.ProjectScope(at.Main()).Key
	}
	return scope
}

// program returns the path of plugrack, and that path again if agents may be given a copy of it.
// Another program that links this package must not make itself their launcher by accident.
func program(given string) (executable, launchable string, err error) {
	if given != "" {
		return given, given, nil
	}
	executable, err = os.Executable()
	if build, ok := debug.ReadBuildInfo(); ok && build.Path == "github.com/plugrack/plugrack" {
		launchable = executable
	}
	return executable, launchable, err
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

// Watch signals when any process has changed a plugin, a marketplace, a load state, the log or
// the calls that wait. Signals coalesce, so read afresh after each. The channel closes when ctx ends.
func (m *Manager) Watch(ctx context.Context) <-chan struct{} {
	return m.Activity.Watch(ctx, m.store.Root(), m.store.ProjectsDir(), m.Approvals.Dir, m.Agents.Dir())
}
