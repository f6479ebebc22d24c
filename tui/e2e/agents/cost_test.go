package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// A meter finds in an agent's first request the text that each plugin has caused.
type meter struct {
	// defaults undo what the other tests set. The agents turn their tool search off for a model or a host that they do not know.
	defaults options
	// Each pattern matches the text for one thing, and its first group that is not empty names the plugin, or a skill or server of it.
	patterns []string
}

var meters = map[*agent]meter{
	claude: {
		defaults: options{env: []string{"ENABLE_TOOL_SEARCH=true"}},
		patterns: []string{
			`(?ms)^- ([\w.-]+):[^\s:][^\n]*?: .*?\(Tools: [^\n]*\)$`, `(?m)^- ([\w.-]+):\S.*`,
			`(?m)^mcp__plugin_([^_]+)_.*`, `(?m)^## plugin:([\w.-]+):.*\n.*`,
		},
	},
	codex: {
		patterns: []string{
			`(?ms)^([\w.-]+):\S+: \{\n.*?\n\}$`, `(?m)^- ([\w.-]+):\S.*\(file: .*`, "(?m)^- `r\\d+` = .*/views/([\\w.-]+)-[0-9a-f]{8}/.*",
			`(?m)^- mcp__(\w+).*`,
		},
	},
	copilot: {
		defaults: options{env: []string{"COPILOT_MODEL=claude-sonnet-5.5", "COPILOT_PROVIDER_TYPE=anthropic"}},
		patterns: []string{
			`(?s)<skill>\n  <name>(?:([\w.-]+):.*?|(.*?))</name>.*?</skill>`,
			`(?ms)^- \*\*([\w.-]+):[^\n]*?\*\*: .*?\n$`, `(?m)^([\w.-]+):[\w./ -]+$`,
			`(?m)^(\S+) MCP server.*(?:\n- .*)*`,
		},
	},
}

// defaultRequest runs a session as a user would who has changed no setting.
func (h *home) defaultRequest(a *agent) request {
	h.T.Helper()
	plain := *a
	plain.model = func(url string) options {
		o := a.model(url)
		if i := slices.Index(o.args, "model=mock"); i > 0 {
			o.args = slices.Delete(o.args, i-1, i+1)
		}
		o.env = append(o.env, meters[a].defaults.env...)
		return o
	}
	s, cmd := h.prepare(&plain, a.headless)
	s.process = harness.Start(h.T, cmd)
	select {
	case first := <-s.model.requests:
		s.finish()
		return first
	case <-s.process.Done: // Codex's own models get their tools in a message, so the mock sees none
	}
	first, found := s.model.otherRequest(prompt)
	if !found {
		h.T.Fatal(s.process.Wait())
	}
	return first
}

// sentBytes returns, by plugin, how much of a request is about it.
func (h *home) sentBytes(a *agent, r request) map[string]int {
	owners := h.skillOwners()
	sent := map[string]int{}
	text := r.text
	if _, names, found := strings.Cut(text, "Additional skills available (invoke by name): "); found {
		names, _, _ = strings.Cut(names, "\n")
		names, _, _ = strings.Cut(names, "... and ")
		for name := range strings.SplitSeq(names, ", ") {
			plugin, _, qualified := strings.Cut(name, ":")
			if !qualified {
				plugin = owners[name]
			}
			sent[plugin] += len(name + ", ")
		}
	}
	for _, pattern := range meters[a].patterns {
		item := regexp.MustCompile(pattern)
		for _, match := range item.FindAllStringSubmatch(text, -1) {
			plugin := match[1]
			if plugin == "" {
				plugin = owners[match[2]]
			}
			sent[plugin] += len(match[0] + "\n")
		}
		text = item.ReplaceAllString(text, "")
	}
	// Tools that are sent whole, where a plugin's server has the plugin's name.
	walk(r.body, func(value any) {
		tool, _ := value.(map[string]any)
		if name, _ := tool["name"].(string); tool["input_schema"] != nil && tool["defer_loading"] != true {
			plugin, _, _ := strings.Cut(name, "-")
			delete(tool, "cache_control")
			sent[plugin] += len(toJSON(tool))
		}
	})
	return sent
}

var declaredName = regexp.MustCompile(`(?m)^name: *["']?(.*?)["']?\s*$`)

// nameIn returns the name in a file's front matter, or "".
func nameIn(file string) string {
	text, _ := os.ReadFile(file)
	if name := declaredName.FindSubmatch(text); name != nil {
		return string(name[1])
	}
	return ""
}

// skillOwners returns the plugin of each name that Copilot lists, since it does not say.
func (h *home) skillOwners() map[string]string {
	type plugin struct {
		Name, Path string
		Enabled    bool
		Skills     []struct{ Name, Path string }
	}
	owners := map[string]string{}
	for _, p := range harness.RunJSON[[]plugin](h.User, "list") {
		if !p.Enabled {
			continue
		}
		for _, file := range find(p.Path+"/", "*.md") {
			_, command, isCommand := strings.Cut(strings.TrimSuffix(file, ".md"), "/commands/")
			name := strings.ReplaceAll(command, "/", "-")
			// Copilot also finds skills in deeper folders, which plugrack does not list.
			if isCommand || filepath.Base(file) == "SKILL.md" {
				name = cmp.Or(nameIn(file), name)
				owners[name] = cmp.Or(owners[name], p.Name)
			}
		}
		for _, skill := range p.Skills {
			owners[skill.Name] = p.Name
			owners[nameIn(filepath.Join(p.Path, skill.Path, "SKILL.md"))] = p.Name
		}
	}
	delete(owners, "")
	return owners
}

type usageRow struct {
	Name  string
	Costs []struct {
		Agent             string
		Tokens            int
		LeftOut, NameOnly []string
	}
	Uses     *int
	LastUsed string
	Agents   []struct {
		Name string
		Uses *int
	}
}

// shownTokens returns the costs in the agent of a column, by the name that it lists each plugin under.
func shownTokens(rows []usageRow, column int, names map[string]string) map[string]float64 {
	shown := map[string]float64{}
	for _, row := range rows {
		shown[cmp.Or(names[row.Name], row.Name)] += float64(row.Costs[column].Tokens)
	}
	return shown
}

// ownNames returns the names in the plugins' manifests, if the agent goes by those. Several plugins may have one.
func (h *home) ownNames(a *agent) map[string]string {
	if a != claude {
		return nil
	}
	names := map[string]string{}
	for _, p := range harness.RunJSON[[]struct{ Name, Path string }](h.User, "list") {
		var own struct{ Name string }
		text, _ := os.ReadFile(filepath.Join(p.Path, claudeManifest))
		_ = json.Unmarshal(text, &own) // it may have none
		names[p.Name] = own.Name
	}
	return names
}

// compareCosts holds what usage shows against a session of each agent, and returns the requests.
func (h *home) compareCosts() map[*agent]request {
	h.T.Helper()
	rows := harness.RunJSON[[]usageRow](h.User, "usage")
	requests := map[*agent]request{}
	for i, a := range []*agent{claude, codex, copilot} {
		requests[a] = h.defaultRequest(a)
		sent := h.sentBytes(a, requests[a])
		var costly int
		var worst float64
		for name, shown := range shownTokens(rows, i, h.ownNames(a)) {
			actual := math.Ceil(float64(sent[name]) / 4)
			if math.Abs(shown-actual) > max(0.2*actual, 1) {
				h.T.Errorf("%s in %s: %.0f tokens are shown, and %.0f were sent", name, a.name, shown, actual)
			}
			if actual > 0 {
				costly++
				worst = max(worst, math.Abs(shown-actual)/actual)
			}
		}
		h.T.Logf("%s: %d plugins have a cost, at worst %.0f%% off", a.name, costly, 100*worst)
		if costly == 0 {
			h.T.Errorf("%s sent nothing of any plugin", a.name)
		}
	}
	return requests
}

func TestTheCorpusCostsWhatIsShown(t *testing.T) {
	h := newHome(t)
	t.Parallel()
	server := fetchtest.New(t, fetchtest.Options{})
	var names []string
	for i, source := range corpusMarkets {
		name := fmt.Sprint("corpus-", i)
		repo, plugins := disarm(t, server, source, name)
		h.addMarket(&market{server: server, repo: repo})
		var ids []string
		for _, plugin := range spread(slices.DeleteFunc(plugins, func(p string) bool { return slices.Contains(names, p) }), *sampleSize) {
			ids = append(ids, plugin+"@"+name)
		}
		h.Run(append([]string{"install", "--yes"}, ids...)...) // some hold nothing once they are disarmed
		names = nil
		for _, row := range harness.RunJSON[[]usageRow](h.User, "usage") {
			names = append(names, row.Name)
		}
	}
	h.connectAll()
	h.compareCosts() // more than the budgets hold

	const perSession = 8
	on := names
	for few := range slices.Chunk(spread(names, perSession*max(*sampleSize/3, 1)), perSession) {
		for _, name := range on {
			h.OK("disable", name)
		}
		for _, name := range few {
			h.OK("enable", name)
		}
		on = few
		h.compareCosts()
	}
}

func TestUnusualSkillsAndCommandsCostWhatIsShown(t *testing.T) {
	t.Parallel()
	nested := func(manifest files) files {
		for _, dir := range []string{"a", "a/b", "a/.hidden/c", "group/d", "a/1/2/3/4/e", "a/1/2/3/4/5/f"} {
			manifest["skills/"+dir+"/SKILL.md"] = markdown(filepath.Base(dir), "Text.")
		}
		return manifest
	}
	plugins := map[string]files{
		"plain":    nested(files{}),
		"portable": nested(files{"plugin.json": `{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "portable"}`}),
		"declared": nested(files{".codex-plugin/plugin.json": `{"name": "declared", "skills": ["./skills/a"]}`}),
		"bare":     {"commands/bare.md": "# Title\n\n" + strings.Repeat(strings.Repeat("word ", 20)+"\n\n", 5)},
		"aliased": {
			"skills/s/SKILL.md":              markdown("a-long-name-for-it", "Text."),
			"commands/a-long-name-for-it.md": "Text.\n",
			"commands/c.md":                  markdown("another-long-name", "Text."),
		},
	}
	h := newConnectedHome(t, newMarket(t, plugins))
	h.OK(slices.AppendSeq([]string{"install", "--yes"}, maps.Keys(plugins))...)
	h.compareCosts()
}

func TestToolsAndFullListsCostWhatIsShown(t *testing.T) {
	t.Parallel()
	var tools []string
	for i := range 20 {
		tools = append(tools, fmt.Sprint("look_up_", i))
	}
	crowd := files{}
	for i := range 560 {
		name := fmt.Sprintf("s%03d", i)
		crowd["skills/"+name+"/SKILL.md"] = "---\nname: " + name + "\ndescription: " + strings.Repeat("Says \"this\". ", 1+i%9) + "\n---\nText.\n"
	}
	h := newConnectedHome(t, newMarket(t, map[string]files{
		"few": forAllAgents("few", "few", "one two three"), "many": forAllAgents("many", "many", strings.Join(tools, " ")), "crowd": crowd,
	}))
	h.OK("install", "--yes", "few")
	h.OK("status")
	h.compareCosts()

	h.OK("install", "--yes", "many", "crowd")
	h.OK("status")
	requests := h.compareCosts()
	costs := harness.RunJSON[[]usageRow](h.User, "usage", "crowd")[0].Costs
	described := map[*agent]string{claude: "- crowd:%s: ", codex: "- crowd:%s: ", copilot: "<name>%s</name>"}
	for i, a := range []*agent{claude, codex, copilot} {
		warned := slices.Concat(costs[i].LeftOut, costs[i].NameOnly)
		var lost, wrong int
		for n := range len(crowd) {
			name := fmt.Sprintf("s%03d", n)
			isLost := !requests[a].has(fmt.Sprintf(described[a], name))
			if isLost {
				lost++
			}
			if isLost != slices.Contains(warned, name) {
				wrong++
			}
		}
		// The agent's own skills take a little more or less room from one version to the next.
		if lost == 0 || wrong > 3 {
			t.Errorf("%s has no room for %d skills, and plugrack is wrong about %d", a.name, lost, wrong)
		}
	}
}

func TestEachUseIsCountedOnce(t *testing.T) {
	t.Parallel()
	h := newConnectedHome(t, newMarket(t, map[string]files{
		"busy": with(forAllAgents("busy", "db", "query"), files{
			"skills/plan/SKILL.md": markdown("plan", "Plan."), "agents/helper.md": markdown("helper", "You are the-helper."),
		}),
		"idle": {"skills/rest/SKILL.md": markdown("rest", "Rest.")},
	}))
	h.OK("install", "--yes", "busy", "idle")
	for _, row := range harness.RunJSON[[]usageRow](h.User, "usage") {
		if row.Uses != nil {
			t.Errorf("before any agent has kept a record, %s has %d uses", row.Name, *row.Uses)
		}
	}

	skills := map[*agent]call{
		claude:  {"Skill", args{"skill": "busy:plan"}},
		codex:   codex.shell("cat " + find(filepath.Join(h.Store, "agents", "codex"), "SKILL.md")[0]),
		copilot: {"skill", args{"skill": "plan"}},
	}
	for a, skill := range skills {
		run := h.startAllowing(a, a.toolName("busy", "db", "query"))
		run.call(skill)
		run.use("query")
		run.use("query")
		run.subagentRequest("busy:helper", "the-helper")
		run.finish()
	}
	h.OK("call", "--yes", "busy", "query")

	rows := harness.RunJSON[[]usageRow](h.User, "usage")
	for i, want := range []struct{ each, all int }{{4, 13}, {0, 0}} {
		row := rows[i]
		if row.Uses == nil || *row.Uses != want.all || (row.LastUsed != "") != (want.all > 0) || len(row.Agents) != len(skills) {
			t.Fatalf("want %d uses of %s, got %s", want.all, row.Name, toJSON(row))
		}
		for _, a := range row.Agents {
			if a.Uses == nil || *a.Uses != want.each {
				t.Errorf("want %d uses of %s in %s, got %s", want.each, row.Name, a.Name, toJSON(a.Uses))
			}
		}
	}
}

func TestCostAndUseInTheConvertedAgents(t *testing.T) {
	t.Parallel()
	const description = `Plans a "change" of the schema, step by step, and says which of the steps can be undone.`
	m := newMarket(t, map[string]files{
		"busy": with(forAllAgents("busy", "db", "query explain"), files{
			"skills/plan/SKILL.md": "---\nname: plan\ndescription: " + description + "\n---\nPlan.\n",
		}),
		"parts": {"agents/helper.md": markdown("helper", "You are the-helper."), "commands/fix.md": markdown("fix", "Fix it.")},
	})
	item := regexp.MustCompile(`(?s) *<skill>.*?</skill>\n|(?m-s)^(- .*parts-helper|- "?mcp__db|#### db).*\n`)
	ours := regexp.MustCompile(`\bbusy\b|\bparts[:-]|_db|# db`)
	for _, a := range convertedAgents {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			h := newConvertedHome(t)
			h.addMarket(m)
			h.OK("agent", "connect", a.name)
			h.OK("install", "--yes", "busy", "parts")
			run := h.startConverted(a, slices.Concat(a.headless, a.allow(nil))...)
			sent := 0
			for _, text := range item.FindAllString(run.text, -1) {
				if ours.MatchString(text) {
					sent += len(text)
				}
			}
			walk(run.body, func(value any) {
				tool, _ := value.(map[string]any)
				if name, _ := tool["name"].(string); strings.Contains(name, "db_") {
					sent += len(toJSON(tool))
				}
			})
			skill := map[*convertedAgent]call{
				openCode: {"skill", args{"name": "plan"}},
				gemini:   {"activate_skill", args{"name": "plan"}},
				qwen:     {"skill", args{"skill": "busy:plan"}},
				pi:       pi.read(find(filepath.Join(h.Store, "agents", a.name), "SKILL.md")[0]),
			}
			run.call(skill[a])
			run.finish()

			rows := harness.RunJSON[[]usageRow](h.User, "usage")
			shown := float64(rows[0].Costs[0].Tokens + rows[1].Costs[0].Tokens)
			if actual := float64(sent) / 4; math.Abs(shown-actual) > 0.2*actual {
				t.Errorf("%.0f tokens are shown, and %.0f were sent", shown, actual)
			}
			want := "[1,null]"
			if a == openCode { // its record is not read
				want = "[null,null]"
			}
			if got := toJSON([]*int{rows[0].Uses, rows[1].Uses}); got != want {
				t.Errorf("the uses are %s, not %s", got, want)
			}
		})
	}
}
