package agents

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// A probe is one fact about plugins in a running agent. Sessions are slow, so many probes share one.
type probe struct {
	name    string
	plugins map[string]files
	allow   []string // Claude's names of the servers that it calls

	// The fact holds in the agents of native on both sides, and in those of better only through plugrack.
	native, better []*agent

	check func(t *testing.T, s *side, run *session)
}

func (p probe) holdsOn(s *side) bool {
	return slices.Contains(p.native, s.agent) || !s.native && slices.Contains(p.better, s.agent)
}

// runProbes installs the probes' plugins on each side of each agent, and checks them all in one session.
func runProbes(t *testing.T, probes []probe) {
	t.Parallel()
	plugins := map[string]files{}
	for _, p := range probes {
		maps.Copy(plugins, p.plugins)
	}
	onBothSides(t, newMarket(t, plugins), agents, func(t *testing.T, s *side) {
		probes := slices.DeleteFunc(slices.Clone(probes), func(p probe) bool { return !p.holdsOn(s) })
		var names, allowed []string
		for _, p := range probes {
			names = slices.AppendSeq(names, maps.Keys(p.plugins))
			allowed = append(allowed, p.allow...)
		}
		s.install(slices.Sorted(slices.Values(names))...)
		run := s.startAllowing(s.agent, allowed...)
		for _, p := range probes {
			t.Run(p.name, func(t *testing.T) {
				run.t = t
				p.check(t, s.in(t), run)
			})
		}
		run.finish()
	})
}

func only(these ...*agent) []*agent { return these }

// wantTools checks the tools that a request offers, and that it lacks each one written with a leading "-".
func wantTools(t *testing.T, r request, tools ...string) {
	t.Helper()
	for _, name := range tools {
		name, absent := strings.CutPrefix(name, "-")
		want := 1
		if absent {
			want = 0
		}
		if got := r.toolsEnding(name); len(got) != want {
			t.Errorf("want %d of %s among %v", want, name, r.tools)
		}
	}
}

// listsSkill reports whether the agent lists a skill. Copilot leaves out the plugin's name.
func (s *session) listsSkill(plugin, skill string) bool {
	listed := s.agent.skills.in(s.request)
	return slices.Contains(listed, plugin+":"+skill) || s.agent == copilot && slices.Contains(listed, skill)
}

// wantLines checks the lines of a file in the home, in any order.
func (h *home) wantLines(file string, want ...string) {
	h.T.Helper()
	got := slices.Sorted(strings.FieldsFuncSeq(h.read(file), func(r rune) bool { return r == '\n' }))
	slices.Sort(want)
	if !slices.Equal(got, want) {
		h.T.Errorf("%s holds %q, want %q", file, got, want)
	}
}
