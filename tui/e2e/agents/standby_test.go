package agents

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestServersStartAtTheirFirstUse(t *testing.T) {
	t.Parallel()
	eras := []string{legacy, modern}
	plugins := map[string]files{}
	for _, era := range eras {
		// The tools come from the user's home, so that they can change while the plugin does not.
		prelude := fmt.Sprintf(`echo %[1]s >> "$HOME/starts"; set -- %[1]s_old $(sed s/^/%[1]s_/ "$HOME/added")`, era)
		plugins[era] = files{
			"server.sh": serverScript(era, prelude),
			".mcp.json": fmt.Sprintf(`{"mcpServers": {%q: {"command": "${CLAUDE_PLUGIN_ROOT}/server.sh"}}}`, era),
		}
	}
	m := newMarket(t, plugins)
	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			s := newSide(t, m, a, false)
			s.install(m.names...)
			s.write("added", "")
			wantTools(t, s.firstRequest(a), "legacy_old", "modern_old")
			s.write("starts", "")
			s.write("added", "new\n")

			run := s.startAllowing(a, "mcp__plugin_legacy_legacy", "mcp__plugin_modern_modern")
			wantTools(t, run.request, "legacy_old", "modern_old", "-legacy_new", "-modern_new")
			var started []string
			for _, era := range eras {
				if got := s.read("starts"); got != strings.Join(started, "") {
					t.Fatalf("before the first call of %s, these had started: %q\n%s", era, got, s.OK("logs"))
				}
				harness.Contains(t, run.use(era+"_old"), "ran "+era+"_old")
				started = append(started, era+"\n")
			}
			harness.WaitFor(t, "both changes", func() bool { return strings.Count(s.OK("logs"), "its tools differ") == len(eras) })
			// Codex does not take the new list within this session.
			if a != codex {
				harness.WaitFor(t, "the new tools", func() bool {
					run.use("legacy_old")
					return len(run.toolsEnding("_new")) == len(eras)
				})
			}
			run.finish()
			wantTools(t, s.firstRequest(a), "legacy_new", "modern_new")
		})
	}
}
