package agents

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// typicalMarket offers n plugins, each with three skills, a command, a subagent, a hook and a server.
// Its plugin "extra" is one more of these, and "bulky" has 2,000 files.
func typicalMarket(b *testing.B, n int) (m *market, names []string) {
	typical := func(name string) files {
		return files{
			"skills/plan/SKILL.md":  harness.Skill("plan"),
			"skills/build/SKILL.md": harness.Skill("build"),
			"skills/check/SKILL.md": harness.Skill("check"),
			"commands/ship.md":      markdown("ship", "Ship $ARGUMENTS."),
			"agents/critic.md":      markdown("critic", "Find faults."),
			"hooks/hooks.json":      atStart("true"),
			".mcp.json":             servers(server(name, serve, "look")),
			"serve":                 toolServer,
		}
	}
	plugins := map[string]files{"extra": typical("extra"), "bulky": typical("bulky")}
	for i := len(plugins["bulky"]) + 1; i < 2000; i++ { // the manifest is one
		plugins["bulky"][fmt.Sprintf("skills/plan/references/%d/%d.md", i/50, i)] = strings.Repeat(fmt.Sprintln("Line of page", i), 100)
	}
	for i := range n {
		name := fmt.Sprint("plugin-", i)
		names = append(names, name)
		plugins[name] = typical(name)
	}
	return newMarket(b, plugins), names
}

// A stopwatch keeps the times of one thing.
type stopwatch []time.Duration

func (s *stopwatch) time(do func()) {
	began := time.Now()
	do()
	*s = append(*s, time.Since(began))
}

func (s stopwatch) medianMS() float64 {
	return slices.Sorted(slices.Values(s))[len(s)/2].Seconds() * 1000
}

// compare reports two medians, and the first as a multiple of the second.
func compare(b *testing.B, name string, times stopwatch, baseName string, base stopwatch) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times.medianMS(), name+"-ms")
	b.ReportMetric(base.medianMS(), baseName+"-ms")
	b.ReportMetric(times.medianMS()/base.medianMS(), name+"/"+baseName)
}

// unconnectedHome has the market and these plugins in plugrack.
func unconnectedHome(b *testing.B, m *market, names []string) *home {
	h := newHome(b)
	h.addMarket(m)
	h.OK(append([]string{"install", "--yes"}, names...)...)
	return h
}

// nativeHome has the market in each agent.
func nativeHome(b *testing.B, m *market) *home {
	h := newHome(b)
	for _, a := range agents {
		h.addMarketTo(a, m)
	}
	return h
}

func (h *home) installInEachAgent(names ...string) {
	for _, a := range agents {
		(&side{h, a, true}).install(names...)
	}
}

// timeInstall installs a plugin through plugrack, and removes it again.
func (h *home) timeInstall(times *stopwatch, plugin string) {
	times.time(func() { h.OK("install", "--yes", plugin) })
	h.OK("remove", "--yes", "--purge", plugin)
}

// BenchmarkConnect gives 50 installed plugins to three agents, against the vendors' 150 installs.
func BenchmarkConnect(b *testing.B) {
	m, names := typicalMarket(b, 50)
	var ours, theirs stopwatch
	for b.Loop() {
		ours.time(unconnectedHome(b, m, names).connectAll)
		native := nativeHome(b, m)
		theirs.time(func() { native.installInEachAgent(names...) })
	}
	compare(b, "native", theirs, "plugrack", ours)
}

// BenchmarkInstall adds one plugin to 50 with three agents connected, against the vendors' three installs.
func BenchmarkInstall(b *testing.B) {
	m, names := typicalMarket(b, 50)
	managed := unconnectedHome(b, m, names)
	managed.connectAll()
	native := nativeHome(b, m)
	native.installInEachAgent(names...)
	for name, plugin := range map[string]string{"typical": "extra", "2000-files": "bulky"} {
		b.Run(name, func(b *testing.B) {
			var ours, theirs stopwatch
			for b.Loop() {
				managed.in(b).timeInstall(&ours, plugin)
				theirs.time(func() { native.in(b).installInEachAgent(plugin) })
				for _, a := range agents {
					native.in(b).vendor(a, "plugin", a.uninstall, plugin+"@"+marketName)
				}
			}
			compare(b, "native", theirs, "plugrack", ours)
		})
	}
}

// BenchmarkScale compares a store of 500 plugins with one of 50.
func BenchmarkScale(b *testing.B) {
	m, names := typicalMarket(b, 500)
	b.Run("connect", func(b *testing.B) {
		var small, large stopwatch
		for b.Loop() {
			small.time(unconnectedHome(b, m, names[:50]).connectAll)
			large.time(unconnectedHome(b, m, names).connectAll)
		}
		compare(b, "500", large, "50", small)
	})
	b.Run("install", func(b *testing.B) {
		smallHome := unconnectedHome(b, m, names[:50])
		smallHome.connectAll()
		largeHome := unconnectedHome(b, m, names)
		largeHome.connectAll()
		var small, large stopwatch
		for b.Loop() {
			smallHome.timeInstall(&small, "extra")
			largeHome.timeInstall(&large, "extra")
		}
		compare(b, "500", large, "50", small)
	})
}
