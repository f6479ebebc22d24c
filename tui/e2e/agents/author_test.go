package agents

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// scaffold runs `plugrack new`, and returns the folder.
func (h *home) scaffold(name string) string {
	h.T.Helper()
	return harness.RunJSON[struct{ Path string }](h.User, "new", name).Path
}

func offersSkill(t *testing.T, a *agent, r request, name string) {
	t.Helper()
	if skills := a.skills.in(r); !slices.ContainsFunc(skills, func(skill string) bool { return strings.HasSuffix(skill, name) }) {
		t.Errorf("no %s among the skills %v", name, skills)
	}
}

func TestNewPluginPassesBothValidators(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	dir := h.scaffold("digest")
	if found := h.validate(dir).Findings; len(found) > 0 {
		t.Errorf("plugrack finds %+v", found)
	}
	for _, file := range []string{claudeManifest, claudeCatalog} {
		reports, _ := h.claudeValidates(filepath.Join(dir, file))
		for _, report := range reports {
			if len(report.Errors)+len(report.Warnings) > 0 {
				t.Errorf("Claude finds %+v", report)
			}
		}
	}
}

func TestNewPluginInstallsNatively(t *testing.T) {
	for _, a := range []*agent{claude, codex, copilot} {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			h.vendor(a, "plugin", "marketplace", "add", h.scaffold("digest"))
			h.vendor(a, "plugin", a.install, "digest@digest-marketplace")
			offersSkill(t, a, h.firstRequest(a), "digest")
		})
	}
}

func TestLinkedEditsShowInTheNextSession(t *testing.T) {
	for _, a := range []*agent{claude, codex, copilot} {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			dir := h.scaffold("digest")
			h.OK("agent", "connect", a.name)
			h.Link(dir)
			offersSkill(t, a, h.firstRequest(a), "digest")

			// No command runs from here on, so the test waits for the watcher in the store.
			skill := func(name, text string) string { return "---\nname: " + name + "\ndescription: " + text + "\n---\n" }
			mark := filepath.Join(h.Home, "mark")
			harness.WriteFiles(t, dir, files{
				"skills/digest/SKILL.md": skill("digest", "Edited in place"),
				"skills/added/SKILL.md":  skill("added", "Added later"),
				".mcp.json":              `{"mcpServers": {"probe": {"command": "` + harness.Binary(t) + `", "args": ["example-server"], "env": {"PLUGIN_DATA": "${CLAUDE_PLUGIN_DATA}"}}}}`,
				hooksJSON:                `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ` + mark + `"}]}]}}`,
			})
			harness.WriteFiles(t, dir, files{claudeManifest: manifest("digest", "0.2.0")})
			harness.WaitFor(t, "the update", func() bool { return h.delivers(a, "0.2.0") })

			r := h.firstRequest(a)
			offersSkill(t, a, r, "added")
			if a != codex && !r.has("Edited in place") { // Codex gives this model no descriptions
				t.Error("the skill's description is the old one")
			}
			if _, err := os.Stat(mark); err != nil {
				t.Errorf("the new hook did not run: %v", err)
			}
			if !slices.ContainsFunc(r.tools, func(offered tool) bool { return strings.Contains(offered.String(), "probe") }) {
				t.Errorf("the new server is not among %v", r.tools)
			}
			type server struct{ SeenBy string }
			report := harness.RunJSON[struct{ MCPServers []server }](h.User, "info", "digest")
			if !slices.Equal(report.MCPServers, []server{{a.name}}) {
				t.Errorf("the gateway did not start the new server: %+v", report)
			}
		})
	}
}

// delivers reads the store's own files, since a command could bring the agent up to date by itself.
func (h *home) delivers(a *agent, version string) bool {
	var state struct {
		Plugins map[string]struct {
			Current struct{ Version, Folder string }
		}
	}
	data, _ := os.ReadFile(filepath.Join(h.Store, "state.json"))
	_ = json.Unmarshal(data, &state) // it is read again
	current := state.Plugins["digest"].Current
	record, _ := os.ReadFile(filepath.Join(h.Store, "agents", a.name+".json"))
	return current.Version == version && strings.Contains(string(record), `"`+current.Folder+`"`)
}
