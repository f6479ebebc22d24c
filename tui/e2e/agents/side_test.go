package agents

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

// files maps paths to contents. One that starts with #! is executable.
type files = map[string]string

// A market is a marketplace in a git repository on loopback. Claude treats a folder differently.
type market struct {
	server *fetchtest.Server
	repo   *fetchtest.Repo
	names  []string // of its plugins
}

const marketName = "shop"

// newMarket publishes plugins by name. One with no manifest gets Claude's.
func newMarket(t testing.TB, plugins map[string]files) *market {
	t.Helper()
	m := &market{server: fetchtest.New(t, fetchtest.Options{})}
	m.repo = m.server.Repo(t, "acme/"+marketName)
	m.publish(plugins)
	return m
}

// publish replaces all that the marketplace holds, and returns the commit.
func (m *market) publish(plugins map[string]files) string {
	type entry struct {
		Name   string `json:"name"`
		Source string `json:"source"`
	}
	var entries []entry
	tree := fetchtest.Files{}
	m.names = slices.Sorted(maps.Keys(plugins))
	for _, name := range m.names {
		dir := "plugins/" + name
		entries = append(entries, entry{name, "./" + dir})
		hasManifest := false
		for path, text := range plugins[name] {
			hasManifest = hasManifest || strings.HasSuffix(path, "plugin.json")
			if strings.HasPrefix(text, "#!") {
				text = fetchtest.Executable(text)
			}
			tree[dir+"/"+path] = text
		}
		if !hasManifest {
			tree[dir+"/"+claudeManifest] = manifest(name, "1.0.0")
		}
	}
	tree[".claude-plugin/marketplace.json"] = `{"name": "` + marketName + `", "owner": {"name": "Acme"}, "plugins": ` + toJSON(entries) + `}`
	return m.repo.Commit(tree)
}

const (
	claudeManifest = ".claude-plugin/plugin.json"
	codexManifest  = ".codex-plugin/plugin.json"
)

// manifest returns a plugin.json with any further members.
func manifest(name, version string, members ...string) string {
	return "{" + strings.Join(append([]string{`"name": "` + name + `"`, `"version": "` + version + `"`}, members...), ", ") + "}"
}

// A side is a home in which one agent gets a market's plugins, natively or through plugrack.
type side struct {
	*home
	agent  *agent
	native bool
}

// sides says, by the name of a subtest, whether it is the native one.
var sides = map[string]bool{"native": true, "plugrack": false}

func newSide(t testing.TB, m *market, a *agent, native bool) *side {
	t.Helper()
	s := &side{newHome(t), a, native}
	if native {
		s.addMarketTo(a, m)
		return s
	}
	s.addMarket(m)
	s.OK("agent", "connect", a.name)
	return s
}

// onBothSides runs test for each of these agents, natively and through plugrack. Nothing is installed yet.
func onBothSides(t *testing.T, m *market, these []*agent, test func(*testing.T, *side)) {
	for _, a := range these {
		for name, native := range sides {
			t.Run(a.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				test(t, newSide(t, m, a, native))
			})
		}
	}
}

func (s *side) install(plugins ...string) {
	s.T.Helper()
	if !s.native {
		s.OK(append([]string{"install", "--yes"}, plugins...)...)
		return
	}
	for _, plugin := range plugins {
		s.vendor(s.agent, "plugin", s.agent.install, s.id(plugin))
	}
}

// id returns the agent's name for a plugin.
func (s *side) id(plugin string) string {
	if s.native {
		return plugin + "@" + marketName
	}
	return plugin + "@plugrack"
}

// in returns the same side for a subtest.
func (s *side) in(t testing.TB) *side { return &side{s.home.in(t), s.agent, s.native} }

// newConnectedHome has the market in plugrack, and every agent connected.
func newConnectedHome(t testing.TB, m *market) *home {
	t.Helper()
	h := newHome(t)
	h.addMarket(m)
	h.connectAll()
	return h
}

func (h *home) addMarket(m *market) {
	h.T.Helper()
	h.Setenv(m.server.Env()...)
	h.OK("marketplace", "add", m.repo.URL)
}

// addMarketTo adds a market natively.
func (h *home) addMarketTo(a *agent, m *market) {
	h.T.Helper()
	h.Setenv(m.server.Env()...)
	h.vendor(a, "plugin", "marketplace", "add", m.repo.URL)
}
