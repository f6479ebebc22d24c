package agents

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins/mcptest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

const ledgerServer = "mcp__plugin_bookkeeping-assistant_bookkeeping-assistant"

// ledgerMarket offers one plugin. Its name is long enough to tempt a manager to shorten it.
func ledgerMarket(t *testing.T) *market {
	const name = "bookkeeping-assistant"
	return newMarket(t, map[string]files{name: forAllAgents(name, name, "post_entry void_entry close_year")})
}

func TestWriteCallsAskAsOftenAsNatively(t *testing.T) {
	t.Parallel()
	const calls = 10
	m := ledgerMarket(t)
	onBothSides(t, m, agents, func(t *testing.T, s *side) {
		s.install(m.names...)

		attended := s.agent.attend(s.home, s.agent)
		for range calls {
			harness.Contains(t, attended.use("post_entry"), "ran post_entry")
		}
		if got := attended.questions.Load(); got != calls {
			t.Errorf("%d calls asked %d times", calls, got)
		}

		run := s.startAllowing(s.agent, ledgerServer)
		for range calls {
			harness.Contains(t, run.use("post_entry"), "ran post_entry")
		}
		run.finish()

		run = s.start(s.agent)
		if result := run.use("post_entry"); strings.Contains(result, "ran post_entry") {
			t.Error("a headless call that nobody allowed ran")
		}
		run.finish()
	})
}

func TestTheUsersOwnDenyRuleHolds(t *testing.T) {
	t.Parallel()
	m := ledgerMarket(t)
	onBothSides(t, m, only(claude, copilot), func(t *testing.T, s *side) {
		s.install(m.names...)
		deny := map[*agent][]string{
			claude:  {"--disallowedTools", ledgerServer + "__void_entry"},
			copilot: {"--deny-tool", "bookkeeping-assistant(void_entry)"},
		}
		run := s.start(s.agent, slices.Concat(s.agent.allow([]string{ledgerServer}), deny[s.agent])...)
		if len(run.toolsEnding("void_entry")) > 0 && strings.Contains(run.use("void_entry"), "ran void_entry") {
			t.Error("the denied tool ran")
		}
		harness.Contains(t, run.use("post_entry"), "ran post_entry")
		run.finish()
	})
}

func TestDenyAndAskHoldInEveryMode(t *testing.T) {
	t.Parallel()
	m := ledgerMarket(t)
	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			s := newSide(t, m, a, false)
			s.install(m.names...)
			s.OK("policy", "bookkeeping-assistant/bookkeeping-assistant/void_entry", "deny")
			s.OK("policy", "bookkeeping-assistant/bookkeeping-assistant/close_year", "ask")

			run := s.startAllowing(a, ledgerServer)
			wantTools(t, run.request, "post_entry", "close_year", "-void_entry")
			// With nobody to ask, the call fails at once, and says how to allow it.
			harness.Contains(t, run.use("close_year"), "plugrack policy")
			s.OK("policy", "bookkeeping-assistant", "deny")
			if result := run.use("post_entry"); strings.Contains(result, "ran post_entry") {
				t.Error("a tool that was denied during the session ran")
			}
			run.finish()
		})
	}
}

func TestTheStrictestRuleOfASharedServerHolds(t *testing.T) {
	t.Parallel()
	entry := `"forum": {"type": "http", "url": "` + serveRemote(t, "read_thread", "lock_thread", "ban_member") + `"}`
	m := newMarket(t, declaredBy(entry, "alpha", "omega"))
	h := newConnectedHome(t, m)
	h.OK("install", "--yes", "alpha", "omega")
	h.OK("policy", "alpha/forum/lock_thread", "deny")
	h.OK("policy", "omega/forum/ban_member", "deny")
	for _, a := range agents {
		wantTools(t, h.firstRequest(a), "read_thread", "-lock_thread", "-ban_member")
	}
	// The server outlasts the plugin under which the agents knew it.
	h.OK("remove", "--yes", "alpha")
	for _, a := range agents {
		wantTools(t, h.firstRequest(a), "read_thread", "lock_thread", "-ban_member")
	}
}

func TestOneLoginServesEveryPluginThatDeclaresTheServer(t *testing.T) {
	t.Parallel()
	remote := mcptest.Serve(t, mcptest.Sessions, mcptest.NewAuthority(t).Protect)
	m := newMarket(t, declaredBy(`"forum": {"type": "http", "url": "`+remote.URL+`"}`, "alpha", "omega"))
	h := newConnectedHome(t, m)
	h.OK("install", "--yes", "alpha", "omega")

	login := h.Start("login", "omega")
	link := regexp.MustCompile(`(http://\S+/authorize\S+)\n`)
	harness.WaitFor(t, "the link", func() bool { return link.MatchString(login.Stderr.String()) })
	if err := mcptest.Browse(link.FindStringSubmatch(login.Stderr.String())[1]); err != nil {
		t.Fatal(err)
	}
	if r := login.Wait(); r.Code != 0 {
		t.Fatal(r)
	}
	h.OK("status")
	for _, a := range agents {
		run := h.startAllowing(a, "mcp__plugin_alpha_forum", "mcp__plugin_omega_forum")
		wantTools(t, run.request, "echo")
		harness.Contains(t, run.call(call{"echo", args{"word": "signed-in"}}), "signed-in")
		run.finish()
	}
}
