package agents

import (
	"strings"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// Once this fails because Copilot has the plugin there, drop its caveat and the limit in docs/agents.md.
func TestTheUserIsToldThatCopilotsEditorsLackThePlugins(t *testing.T) {
	t.Parallel()
	const caveat = "copilot --acp will not see"
	s := newSide(t, newMarket(t, map[string]files{"kit": kit("1")}), copilot, true)
	wantInEditor := func(when string, want bool) {
		t.Helper()
		run, _ := acpFrontEnd.start(s.home, copilot)
		if got := run.listsSkill("kit", "kit-v1"); got != want {
			t.Errorf("%s, an editor has the skill: %t", when, got)
		}
	}
	s.install("kit")
	wantInEditor("natively", true)

	harness.Contains(t, s.OK("import", "--check"), caveat)
	if r := s.Run("import", "--yes"); r.Code != 0 || strings.Count(r.Stdout+r.Stderr, caveat) != 1 {
		t.Errorf("the import must say it once: %v", r)
	}
	harness.Contains(t, s.Run("agent", "connect", copilot.name).Stderr, caveat)
	wantInEditor("after the import", false)
	s.vendor(copilot, "plugin", "update", "--all") // which records of plugrack's in config.json would fail

	s.OK("agent", "disconnect", copilot.name)
	wantInEditor("after the disconnect", true)
}
