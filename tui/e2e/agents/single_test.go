package agents

import (
	"path/filepath"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestAPlainServerAndSingleSkillsReachEveryAgent(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.connectAll()
	program := filepath.Join(harness.WriteFiles(t, t.TempDir(), files{"serve": serverScript(legacy, "")}), "serve")
	h.OK("mcp", "add", "local", "--yes", "--env", "KEY=hunter2", "--", program, "dig")
	h.OK("install", serveRemote(t, "post_remark")+"/mcp", "--as", "remote", "--yes")
	toolbox := harness.WriteFiles(t, filepath.Join(t.TempDir(), "toolbox"), files{
		"a/b/wanted-skill/SKILL.md": harness.Skill("wanted-skill"), "skills/spurned-skill/SKILL.md": harness.Skill("spurned-skill"),
	})
	h.OK("install", toolbox, "--skill", "wanted-skill", "--yes")
	collection := harness.WriteFiles(t, filepath.Join(t.TempDir(), "collection"), files{
		"web/deep-skill/SKILL.md": harness.Skill("deep-skill"), "skills/.curated/hidden-skill/SKILL.md": harness.Skill("hidden-skill"),
	})
	h.OK("install", collection, "--yes")
	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) {
			run := h.in(t).startAllowing(a, "mcp__plugin_local_local")
			for skill, want := range map[string]bool{"wanted-skill": true, "deep-skill": true, "hidden-skill": true, "spurned-skill": false} {
				if run.has(skill) != want {
					t.Errorf("%s is offered: %t", skill, !want)
				}
			}
			wantTools(t, run.request, "dig", "post_remark")
			harness.Contains(t, run.use("dig"), "ran dig with hunter2")
			run.finish()
		})
	}
}
