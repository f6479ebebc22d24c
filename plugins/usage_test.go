package plugins_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent/cost"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/usage"
)

// skillsOf returns a plugin with so many skills, each described at such a length.
func skillsOf(name string, count, length int) map[string]string {
	files := map[string]string{".claude-plugin/plugin.json": fmt.Sprintf(`{"name": %q}`, name)}
	for i := range count {
		skill := fmt.Sprintf("%s-%02d", name, i)
		files["skills/"+skill+"/SKILL.md"] = "---\nname: " + skill + "\ndescription: " + strings.Repeat("x", length) + "\n---\nText.\n"
	}
	return files
}

func (w agentWorld) usage(name string) usage.Plugin {
	w.t.Helper()
	rows, err := w.Usage.List(w.t.Context(), name)
	w.must(err)
	return rows[0]
}

// longAgo makes the installed plugins and the agents' connections a year old.
func (w agentWorld) longAgo() {
	then := time.Now().AddDate(-1, 0, 0)
	s, err := store.Open(w.Home())
	w.must(err)
	w.must(s.Update(func(state *store.State) error {
		for _, p := range state.Plugins {
			p.Current.Installed = then
		}
		return nil
	}))
	records, _ := filepath.Glob(filepath.Join(w.Agents.Dir(), "*.json"))
	for _, record := range records {
		text, err := os.ReadFile(record)
		w.must(err)
		w.put(record, strings.Replace(string(text), `"since": "`+time.Now().Format("2006"), `"since": "`+then.Format("2006"), 1))
	}
}

func (w agentWorld) inHome(name string) string { return filepath.Join(os.Getenv("HOME"), name) }

func TestAReviewNamesTheSkillsThatLoseTheirDescriptions(t *testing.T) {
	w := newAgentWorld(t)
	w.told(w.Agents.Connect(t.Context(), "claude"))
	w.installFolder("old", skillsOf("old", 20, 1000))
	if cost := w.report("old").Costs[0]; len(cost.Crowded()) > 0 || cost.Tokens < 5000 || cost.Total != cost.Tokens {
		t.Fatalf("alone, it costs %+v", cost)
	}

	plan, err := w.Install.PlanInstall(t.Context(), []string{w.folder("new", skillsOf("new", 5, 1000))}, install.Options{})
	w.must(err)
	foreseen := plan.Changes[0].Report.Costs[0]
	want := []string{"old:old-18", "old:old-19"}
	if !slices.Equal(foreseen.Displaces, want) {
		t.Errorf("it displaces %v, not %v", foreseen.Displaces, want)
	}
	w.says(strings.Join(plan.Changes[0].Warnings, "\n"), want...)
	w.must(w.carryOut(plan, nil))
	if cost := w.report("old").Costs[0]; len(cost.NameOnly) != len(want) || cost.Total != foreseen.Total {
		t.Errorf("a total of %d was foreseen; now %+v", foreseen.Total, cost)
	}

	w.turn("new", false)
	if off := w.report("new").Costs[0]; off.Tokens != 0 || len(w.report("old").Costs[0].NameOnly) > 0 {
		t.Errorf("a plugin that is off still takes room: %+v", off)
	}
}

func TestToolsCostNothingUntilTheyAreListed(t *testing.T) {
	w := newAgentWorld(t)
	w.told(w.Agents.Connect(t.Context(), "claude"))
	w.installFolder("db", map[string]string{".mcp.json": `{"mcpServers": {"sql": {"command": "./serve"}}}`, "serve": ""})
	if cost := w.report("db").Costs[0]; cost.Tokens != 0 || !slices.Equal(cost.UnknownServers, []string{"sql"}) {
		t.Errorf("before a listing: %+v", cost)
	}
	ref := activity.Ref{Plugin: "db", Server: "sql", Version: w.report("db").Digest}
	w.must(w.Activity.PutToolSize(activity.ToolSize{Count: 1, Names: len("query"), Definitions: 9000}, ref))
	want := report.Cost{Agent: "claude", Cost: cost.Cost{Tokens: 7, Tools: 7}, Total: 7} // mcp__plugin_db_sql__query
	if cost := w.report("db").Costs[0]; fmt.Sprint(cost) != fmt.Sprint(want) {
		t.Errorf("after it: %+v", cost)
	}
}

func TestOnlyWhatIsKnownToBeIdleIsUnused(t *testing.T) {
	w := newAgentWorld(t)
	w.told(w.Agents.Connect(t.Context(), "claude"))
	for _, name := range []string{"idle", "once", "busy", "revived", "base"} {
		w.installFolder(name, skillsOf(name, 1, 10))
	}
	hooked := skillsOf("hooked", 1, 10)
	hooked["hooks/hooks.json"] = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}`
	w.installFolder("hooked", hooked)
	w.installFolder("bundle", map[string]string{".claude-plugin/plugin.json": `{"name": "bundle", "dependencies": ["base"]}`})
	w.installFolder("called", map[string]string{".mcp.json": `{"mcpServers": {"sql": {"command": "./serve"}}}`, "serve": ""})
	w.longAgo()
	w.installFolder("fresh", skillsOf("fresh", 1, 10))
	w.turn("revived", false)
	w.turn("revived", true)
	w.Activity.Record(activity.Event{Plugin: "called", Server: "sql", Agent: "claude", Text: "query" + activity.AllowedBy + "a rule", Took: time.Second})
	w.Activity.Record(activity.Event{Plugin: "called", Server: "sql", Agent: "claude", Text: "its output:" + activity.AllowedBy})

	unused := func() []string {
		rows, err := w.Usage.List(t.Context())
		w.must(err)
		return usage.Unused(rows)
	}
	for _, unreadable := range []string{`{"pluginUsage": {`, `{}`, `{"pluginUsage": []}`} {
		w.put(w.inHome(".claude.json"), unreadable)
		if w.usage("idle").Uses != nil || unused() != nil || !w.usage("called").Complete() {
			t.Errorf("with the record %s: %+v; unused are %v", unreadable, w.usage("idle"), unused())
		}
	}

	now := time.Now().UnixMilli()
	w.put(w.inHome(".claude.json"), fmt.Sprintf(`{"pluginUsage": {
		"idle@plugrack": {"usageCount": 0, "lastUsedAt": %d}, "once@plugrack": {"usageCount": 1, "lastUsedAt": 1000},
		"busy@plugrack": {"usageCount": 2, "lastUsedAt": %[1]d}, "called@plugrack": {"usageCount": 1, "lastUsedAt": %[1]d}}}`, now))
	if got := unused(); !slices.Equal(got, []string{"idle", "once"}) {
		t.Errorf("unused are %v", got)
	}
	if uses := *w.usage("called").Uses; uses != 1 {
		t.Errorf("one call counts as %d", uses)
	}
}

func TestSessionFilesAsTheyAreFound(t *testing.T) {
	const opening = `{"type":"session_meta","payload":{}}` + "\n"
	const use = `{"timestamp":"2027-01-01T10:00:00Z","type":"response_item","payload":{"type":"message","id":"a","content":[{"text":"<skill>\n<name>notes:notes-00</name>"}]}}` + "\n"
	const unknown = -1
	w := newAgentWorld(t)
	w.told(w.Agents.Connect(t.Context(), "codex"))
	w.installFolder("notes", skillsOf("notes", 1, 10))
	w.longAgo()
	for name, c := range map[string]struct {
		text string
		age  int // in years
		want int
	}{
		"empty":                     {"", 0, 0},
		"one use":                   {opening + use, 0, 1},
		"copied by a fork":          {opening + use + use, 0, 1},
		"with CRLF":                 {strings.ReplaceAll(opening+use, "}\n", "}\r\n"), 0, 1},
		"after a huge line":         {opening + strings.Repeat("<skill>", 2<<20) + "\n" + use, 0, 1},
		"still being written":       {opening + use[:len(use)-10], 0, 0},
		"damaged":                   {opening + use[:len(use)-10] + "\n" + opening, 0, unknown},
		"with CR alone":             {strings.ReplaceAll(opening+use, "}\n", "}\r"), 0, unknown},
		"with a time of a new form": {opening + strings.Replace(use, "T10", " 10", 1), 0, unknown},
		"in another form":           {"(\xb5/\xfd and so on, compressed", 0, unknown},
		"older than the plugin too": {"(\xb5/\xfd and so on, compressed", 2, 0},
	} {
		file := w.inHome(".codex/sessions/2027/rollout-1.jsonl")
		w.put(file, c.text)
		w.must(os.Chtimes(file, time.Time{}, time.Now().AddDate(-c.age, 0, 0)))
		got := unknown
		if uses := w.usage("notes").Uses; uses != nil {
			got = *uses
		}
		if got != c.want {
			t.Errorf("%s: %d uses, not %d", name, got, c.want)
		}
	}
}

// BenchmarkListWithCosts has more skills than any agent's budget holds.
func BenchmarkListWithCosts(b *testing.B) {
	w := newAgentWorld(b)
	var folders []string
	for i := range 200 {
		name := fmt.Sprint("plugin-", i)
		folders = append(folders, w.folder(name, skillsOf(name, 5, 300)))
	}
	w.install(folders...) // with no agent connected, it tells the costs in three
	for b.Loop() {
		_, err := w.Reports.List()
		w.must(err)
	}
}

func TestACountOfAnotherTypeIsUnknownAndNotZero(t *testing.T) {
	w := newAgentWorld(t)
	w.setCLI("qwen", "")
	w.told(w.Agents.Connect(t.Context(), "qwen"))
	w.installFolder("notes", skillsOf("notes", 1, 10))
	w.longAgo()
	for count, known := range map[string]bool{`2`: true, `"2"`: false} {
		w.put(w.inHome(".qwen/usage_record.jsonl"), `{"sessionId":"a","timestamp":1,"skills":{"byName":{"notes:notes-00":{"count":`+count+"}}}}\n")
		if row := w.usage("notes"); (row.Uses != nil) != known {
			t.Errorf("with the count %s: %+v", count, row)
		}
	}
}
