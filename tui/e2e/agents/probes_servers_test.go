package agents

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestPluginsWorkAsTheyDoNatively(t *testing.T) {
	hook := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(hook.Close)
	runProbes(t, slices.Concat(hookProbes(hook.URL), serverProbes(t), partProbes))
}

// declaredBy returns plugins that all declare one server.
func declaredBy(entry string, names ...string) map[string]files {
	plugins := map[string]files{}
	for _, name := range names {
		plugins[name] = files{".mcp.json": servers(entry)}
	}
	return plugins
}

func serverProbes(t *testing.T) []probe {
	const longTool = "list_every_dashboard_panel_by_its_data_source"
	shared := filepath.Join(harness.WriteFiles(t, t.TempDir(), files{"serve": serverScript(legacy, note("shared", "started"))}), "serve")
	remote := serveRemote(t, "post_remark")
	return []probe{
		{
			name:    "a tool has its native name, however long",
			plugins: map[string]files{"observability-suite": forAllAgents("observability-suite", "observability-suite", "ping "+longTool)},
			allow:   []string{"mcp__plugin_observability-suite_observability-suite"},
			native:  agents,
			check: func(t *testing.T, s *side, run *session) {
				for _, tool := range []string{"ping", longTool} {
					name := s.agent.toolName("observability-suite", "observability-suite", tool)
					if s.agent == copilot {
						name = name[:min(len(name), 64)]
					}
					harness.Contains(t, run.use(name), "ran "+tool)
				}
			},
		},
		{
			name:    "a local server that three plugins declare is offered and started once",
			plugins: declaredBy(server("chat", shared, "post_message"), "sales", "legal", "support"),
			allow:   []string{"mcp__plugin_sales_chat", "mcp__plugin_legal_chat", "mcp__plugin_support_chat"},
			native:  agents,
			check: func(t *testing.T, s *side, run *session) {
				wantTools(t, run.request, "post_message")
				harness.Contains(t, run.use("post_message"), "ran post_message")
				// Codex starts any server twice.
				if starts := strings.Count(s.read("shared"), "started"); starts > 2 || starts == 2 && s.agent != codex {
					t.Errorf("the server started %d times", starts)
				}
			},
		},
		{
			name:    "a remote server that two plugins declare is offered once",
			plugins: declaredBy(`"forum": {"type": "http", "url": "`+remote+`"}`, "design", "finance"),
			allow:   []string{"mcp__plugin_design_forum", "mcp__plugin_finance_forum"},
			native:  agents,
			check: func(t *testing.T, _ *side, run *session) {
				wantTools(t, run.request, "post_remark")
				harness.Contains(t, run.use("post_remark"), "ran post_remark")
			},
		},
		{
			name:    "two different servers of one name are both offered",
			plugins: map[string]files{"east": forAllAgents("east", "store", "ask_east"), "west": forAllAgents("west", "store", "ask_west")},
			allow:   []string{"mcp__plugin_east_store", "mcp__plugin_west_store"},
			native:  only(claude),
			better:  only(codex, copilot),
			check: func(t *testing.T, _ *side, run *session) {
				harness.Contains(t, run.use("ask_east"), "ran ask_east")
				harness.Contains(t, run.use("ask_west"), "ran ask_west")
			},
		},
		{
			name: "Codex's switches, filters and time limits hold",
			plugins: map[string]files{"limits": {
				codexManifest: manifest("limits", "1.0.0", `"mcpServers": "./.mcp.json"`),
				".mcp.json": servers(
					codexServer("blocks", "harmless harmful", `"disabled_tools": ["harmful"]`),
					codexServer("picks", "chosen passed_over", `"enabled_tools": ["chosen"]`),
					codexServer("asleep", "dormant", `"enabled": false`),
					codexServer("hasty", "hang", `"tool_timeout_sec": 1`),
				),
				"serve": toolServer,
			}},
			native: only(codex),
			check: func(t *testing.T, _ *side, run *session) {
				wantTools(t, run.request, "harmless", "-harmful", "chosen", "-passed_over", "-dormant")
				if t.Failed() {
					return // the call would never end
				}
				if result := run.use("hang"); !strings.Contains(result, "timed out") && !strings.Contains(result, "1s") {
					t.Error(result)
				}
			},
		},
		{
			name: "Copilot's filter holds",
			plugins: map[string]files{"filter": {
				"plugin.json": manifest("filter", "1.0.0", `"mcpServers": {`+server("filter", "${PLUGIN_ROOT}/serve", "shown concealed", `"type": "local", "tools": ["shown"]`)+`}`),
				"serve":       toolServer,
			}},
			native: only(copilot),
			check:  func(t *testing.T, _ *side, run *session) { wantTools(t, run.request, "shown", "-concealed") },
		},
	}
}
