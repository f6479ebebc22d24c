package present

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/style"
)

var now = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

func plainView(width int) View {
	return View{Theme: style.New(style.Options{}), Width: width, Now: now}
}

func reportLines(v View, r plugins.Report) []string {
	var lines []string
	for _, line := range v.Report(r) {
		lines = append(lines, line.Text)
	}
	return lines
}

func expect(t *testing.T, got []string, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.Split(strings.TrimPrefix(want, "\n"), "\n"), got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func failingPlugin() plugins.Report {
	gets := report.Agent{State: activity.Ready, Skills: []string{"explain"}, Servers: []string{"postgres", "docs"}}
	claude := gets
	codex := gets
	claude.Name = "claude"
	codex.Name = "codex"
	return plugins.Report{
		Name: "pg-tools", Version: "0.9.2", Description: "Query plans for PostgreSQL.", Format: manifest.FormatClaude,
		Source: "acme/plugins", Marketplace: "acme", Commit: "9f31c2e55",
		Installed: true, Enabled: true, InstalledAt: now.Add(-72 * time.Hour), State: activity.Failed,
		Skills: []report.Skill{{Name: "explain", Ref: "plugin:pg-tools:explain", Description: "Reads a plan", State: activity.Ready, Tokens: 12}},
		MCPServers: []report.Server{
			{
				Name: "postgres", Transport: manifest.TransportStdio, Target: "npx pg-mcp", State: activity.Failed,
				Error: "exited 1: no database", Stderr: []string{"starting", "no database"}, Seen: now.Add(-5 * time.Minute), SeenBy: "codex",
			},
			{Name: "docs", Transport: manifest.TransportSSE, Target: "https://docs.example.com", State: activity.Ready, Tools: 6, RunningIn: []string{"claude"}},
		},
		Agents: []report.Agent{claude, codex, {Name: "copilot", State: activity.Off, Reason: "not connected"}},
	}
}

func TestReportGivesCauseAndCureAtTheServer(t *testing.T) {
	expect(t, reportLines(plainView(80), failingPlugin()), `
Query plans for PostgreSQL.

MCP servers  1/2
  x postgres  stdio  failed  seen by codex 5m ago
      Runs    npx pg-mcp
      Cause   exited 1: no database
      Stderr  starting
              no database
      Fix     see plugrack logs pg-tools
  + docs      sse  ready, 6 tools  running in claude
      URL  https://docs.example.com

Skills  1/1
  + explain   12 tokens  Reads a plan

Agents
  + claude, codex  1 skill, 2 servers
  - copilot        not connected

Source     acme/plugins, listed in acme
Commit     9f31c2e
Installed  3d ago
Format     claude`)
}

func TestCureNamesAKeyOrACommand(t *testing.T) {
	r := failingPlugin()
	r.State = activity.NeedsAuth
	r.MCPServers[0].State = activity.Ready
	r.MCPServers[1].State = activity.NeedsAuth
	commands := plainView(0)
	keys := plainView(0)
	keys.Keys = true
	expect(t, []string{commands.Trouble(r), keys.Trouble(r)}, `
docs: needs auth; run plugrack login pg-tools/docs
docs: needs auth; press s to log in`)
}

func TestReviewKeepsRisksApartAndMergesTheRest(t *testing.T) {
	plan := &install.Plan{Changes: []*install.Change{{
		Action: install.ActionUpdate, Name: "review", Report: plugins.Report{Source: "acme/review"},
		From: &report.Revision{Version: "1.4.0", Commit: "a41be0799"}, To: report.Revision{Version: "1.4.0", Commit: "77c0d1f99"},
		Differences: []install.Difference{
			{Sign: install.Added, What: "runs a hook", Detail: "echo one\nrm two", Risky: true},
			{Sign: install.Added, What: "runs a hook", Detail: "lint", Risky: true},
			{Sign: install.Added, What: "skill", Detail: "a"},
			{Sign: install.Added, What: "skill", Detail: "b"},
			{Sign: install.Gone, What: "skill", Detail: "c"},
		},
		Warnings: []string{"this replaces files that were edited by hand"},
	}}}
	expect(t, append(plainView(80).Review(plan), Question(plan)), `
review 1.4.0 (a41be07) > 1.4.0 (77c0d1f)
  from acme/review, at 77c0d1f
  + runs a hook  echo one
                 rm two
  + runs a hook  lint
  + 2 skills     a, b
  - skill        c
  ! this replaces files that were edited by hand
Update review?`)
}

func planThatRuns(text string) *install.Plan {
	return &install.Plan{Changes: []*install.Change{{
		Name: text, To: report.Revision{Version: text}, Report: plugins.Report{Source: text}, Warnings: []string{text},
		Differences: []install.Difference{{Sign: install.Added, What: "runs a program", Detail: text, Risky: true}},
	}}}
}

func approvalOf(text string) policy.Approval {
	arguments, _ := json.Marshal(map[string]string{text: text})
	return policy.Approval{Scope: policy.Scope{Plugin: "p", Server: "s", Tool: text}, Agent: text, Folder: text, Arguments: arguments}
}

func foreignText() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{"a", "long-word-", " ", "\n", "\t", "\r", "数据", "é", "\x1b[31m", "\x1b]0;", "\a", "\u009b", "\u202e"})
	return rapid.Map(rapid.SliceOfN(pieces, 0, 60), func(list []string) string { return strings.Join(list, "") })
}

func TestEveryLineFitsAndHoldsNoControlCharacter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := foreignText().Draw(t, "text")
		v := plainView(rapid.IntRange(1, 120).Draw(t, "width"))
		r := failingPlugin()
		r.Description = text
		r.Reason = text
		r.Source = text
		r.Author = text
		r.Tags = []string{text}
		r.Skills[0].Name = text
		r.Skills[0].Description = text
		r.Skills[0].ShadowedBy = text
		server := &r.MCPServers[0]
		server.Name = text
		server.Target = text
		server.Error = text
		server.SeenBy = text
		server.Stderr = []string{text, text}
		r.OtherParts = []report.Part{{Kind: manifest.PartHooks, Path: text, Runs: []string{text}}}
		r.Diagnostics = []manifest.Diagnostic{{Path: text, Message: text}}
		r.OpenAI = &manifest.OpenAI{Operations: []manifest.Operation{{Name: text, Path: text, Summary: text}}}

		for _, line := range slices.Concat(reportLines(v, r), v.Review(planThatRuns(text)), v.Approval(approvalOf(text))) {
			if style.Width(line) > v.Width || strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
				t.Fatalf("line %q", line)
			}
		}
	})
}

func TestWhatTheUserMustJudgeIsNeverCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := foreignText().Draw(t, "text")
		v := plainView(rapid.IntRange(20, 120).Draw(t, "width"))
		plan := planThatRuns("plain")
		plan.Changes[0].Differences[0].Detail = text
		call := approvalOf("plain")
		call.Arguments, _ = json.Marshal(map[string]string{"command": text})

		squeezed := func(lines ...string) string { return strings.ReplaceAll(strings.Join(lines, ""), " ", "") }
		want := squeezed(style.Clean(text))
		shown := squeezed(v.Review(plan)...)
		if !strings.Contains(shown, want) {
			t.Fatalf("%q is not whole in %q", want, shown)
		}
		// Of an argument, even what cannot be seen is shown.
		shown = squeezed(v.Approval(call)...)
		if !strings.Contains(shown, strings.Join(strings.Fields(text), "")) && !strings.Contains(shown, squeezed(strconv.Quote(text))) {
			t.Fatalf("%q is not whole in %q", text, shown)
		}
	})
}

func TestTroubleNamesEveryServerThatNeedsTheUser(t *testing.T) {
	r := plugins.Report{Name: "db", State: activity.Failed}
	for i, state := range []activity.State{activity.Failed, activity.NeedsAuth, activity.Ready, activity.Failed, activity.NeedsAuth} {
		server := report.Server{State: state, Error: "exited 1"}
		server.Name = string(rune('a' + i))
		r.MCPServers = append(r.MCPServers, server)
	}
	expect(t, []string{plainView(0).Trouble(r)}, `
a, d failed; b, e need auth. a: exited 1; see plugrack logs db`)
}
