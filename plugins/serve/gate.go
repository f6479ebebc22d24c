package serve

import (
	"cmp"
	"os"
	"slices"
	"sync"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/gateway"
	"github.com/plugrack/plugrack/plugins/internal/launch"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/share"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/policy"
)

// A target is the server that a launch line names: one plugin's, or a shared one.
type target struct {
	share.Name
	sharedKey string
	once      bool // it is started for a single call
}

// A gate follows the store for one gateway: may its server still run, as what, and on which terms?
//
// While the server is on, the gate keeps the version that it started with, since a session
// has that version's tools and skills. Switches and rules are always the present ones.
type gate struct {
	*Service
	target  target
	options GatewayOptions
	client  agent.Host

	mu      sync.Mutex
	seen    store.Stamp // of the state that the fields below come from
	refusal error
	terms   gateway.Terms
	id      string       // of the target's plugin, which no namesake may replace
	member  share.Member // the one that is launched; zero until the server is first admitted
	root    string       // the view that it runs in, if any
	release func()       // lets go of its version and view; nil while it is refused
}

func (s *Service) openGate(t target, o GatewayOptions) *gate {
	g := &gate{Service: s, target: t, options: o, client: hostOf(o.Agent)}
	g.terms.Refs = []activity.Ref{{Plugin: t.Plugin, Server: t.Server}}
	return g
}

func (g *gate) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.releaseHold()
}

func (g *gate) admit() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.refresh()
	if g.refusal != nil {
		return fault.Worded(g.refusal)
	}
	return nil
}

// currentTerms returns those of the last admission.
func (g *gate) currentTerms() gateway.Terms {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.refresh()
	return g.terms
}

func (g *gate) launch() (mcpclient.Spec, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.refresh()
	if g.refusal != nil {
		return mcpclient.Spec{}, g.refusal
	}
	return g.launcher.SpecIn(launch.Place{Root: g.root, Clients: []manifest.Format{g.client.Format}}, g.member.Plugin, g.member.Server)
}

// refresh costs one stat while the store is unchanged, since every request pays for it.
func (g *gate) refresh() {
	if g.seen.Fresh() {
		return
	}
	g.seen = g.store.StateStamp()
	g.refusal = g.read()
	if g.refusal != nil {
		g.releaseHold()
	}
}

func (g *gate) read() error {
	state, err := g.store.Read()
	if err != nil {
		return err
	}
	find := g.findNamed
	if g.target.sharedKey != "" {
		find = g.findShared
	}
	member, err := find(state)
	if err == nil && !member.On() {
		err = disabled(member)
	}
	if err != nil {
		return err
	}
	g.hold(member)
	members := g.shares.With(state, member)
	g.terms = gateway.Terms{Refs: share.Refs(members), Guard: g.policy.Guard(state, members), AllowsTool: member.Server.AllowsTool}
	if standIns := g.launcher.StandIns(member.Plugin); standIns != nil {
		g.terms.StandIns = standIns
	}
	g.terms.Connected = g.options.Agent != ""
	g.terms.Guard.Checked = g.terms.Connected && (g.options.AgentAsks || !g.client.MayNotAsk)
	g.terms.Replayable = !g.target.once && member.Server.Transport == manifest.TransportStdio
	g.terms.Eager = slices.ContainsFunc(members, g.isEager)
	if !g.client.OwnLimits {
		g.terms.StartupTimeout = cmp.Or(member.Server.StartupTimeout, g.client.StartupLimit)
		g.terms.ToolTimeout = member.Server.ToolTimeout
	}
	return nil
}

func disabled(m share.Member) error {
	off := policy.Scope{Plugin: m.Plugin.Name}
	if !m.Plugin.Disabled {
		off.Server = m.Server.Name
	}
	return fault.Disabled.Errorf("%s is disabled", off).With(fault.Enable, off.String())
}

// kept returns the member that the gate holds, with its present switches, if its plugin is still installed.
func (g *gate) kept(state *store.State) (share.Member, bool) {
	if g.release == nil {
		return share.Member{}, false
	}
	p := state.Plugins[g.member.Plugin.Name]
	if p == nil || p.ID != g.member.Plugin.ID {
		return share.Member{}, false
	}
	return share.Member{Plugin: atVersion(p, g.member.Plugin.Current), Server: g.member.Server}, true
}

func atVersion(p *store.Plugin, v store.Version) *store.Plugin {
	record := *p
	record.Current = v
	return &record
}

func (g *gate) findNamed(state *store.State) (share.Member, error) {
	if member, ok := g.kept(state); ok {
		return member, nil
	}
	p, err := state.Plugin(g.target.Plugin)
	if err != nil {
		return share.Member{}, err
	}
	if g.id != "" && g.id != p.ID {
		return share.Member{}, fault.NameTaken.Errorf("another plugin has taken the name %s; restart the agent", p.Name)
	}
	g.id = p.ID
	viewed := g.options.View.Version
	if viewed != p.Current.Digest && p.Previous != nil && p.Previous.Digest == viewed {
		p = atVersion(p, *p.Previous)
	}
	servers := g.contents.Of(p).For(g.client.Format).Servers
	i := slices.IndexFunc(servers, func(s manifest.Server) bool { return s.Name == g.target.Server })
	if i >= 0 {
		return share.Member{Plugin: p, Server: servers[i]}, nil
	}
	server, err := g.contents.Server(p, g.target.Server) // that of another agent's manifest
	return share.Member{Plugin: p, Server: server}, err
}

// findShared returns a member that is on, if there is one.
func (g *gate) findShared(state *store.State) (share.Member, error) {
	members := g.shares.Members(state, g.target.sharedKey)
	if member, ok := g.kept(state); ok {
		members = slices.Insert(members, 0, member)
	}
	if len(members) == 0 {
		return share.Member{}, fault.Unknown.Errorf("no installed plugin declares this server any more; restart the agent")
	}
	return members[max(0, slices.IndexFunc(members, share.Member.On))], nil
}

// hold keeps the member's version on disk, and its view if the launch line gives one of that version.
func (g *gate) hold(member share.Member) {
	version := member.Plugin.Current
	held := g.release != nil && g.member.Plugin.Current.Folder == version.Folder
	g.member = member
	if held {
		return
	}
	g.releaseHold()
	releaseVersion, err := g.store.Hold(version)
	if err != nil {
		releaseVersion = func() {} // the launch reports files that are gone
	}
	g.release = releaseVersion
	g.root = ""
	view := g.options.View
	if view.Root == "" || view.Version != "" && view.Version != version.Digest {
		return
	}
	folder, err := os.Open(view.Root)
	if err != nil {
		return // the version's own folder serves
	}
	_, _ = safefile.LockFile(folder, safefile.Shared) // without the lock, the view may go sooner
	g.root = view.Root
	g.release = func() {
		_ = folder.Close()
		releaseVersion()
	}
}

func (g *gate) releaseHold() {
	if g.release != nil {
		g.release()
		g.release = nil
	}
}
