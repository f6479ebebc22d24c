package agent

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestNearestOwnSkillWinsInEachAgent(t *testing.T) {
	r := newRig(t)
	t.Setenv("COPILOT_HOME", filepath.Join(r.home, "elsewhere"))
	files := map[string]string{"repo/.git": "", ".claude/skills/broken/SKILL.md": "no front matter", ".claude/skills/empty/notes": ""}
	for _, dir := range []string{
		".claude/skills/a", ".agents/skills/a", "repo/.github/skills/a",
		"repo/.claude/skills/b", "repo/sub/.claude/skills/b",
		".copilot/skills/c", "elsewhere/skills/c",
	} {
		files[dir+"/SKILL.md"] = skillText(filepath.Base(dir))
	}
	r.write(r.home, files)
	homes := []Home{Claude.Home(), Codex.Home(), Copilot.Home()}
	winners := func(own OwnSkills, name string) (paths []string) {
		for _, agent := range marketplaceAgents {
			winner, _ := own.winner(agent, name)
			paths = append(paths, strings.TrimSpace(string(winner.Scope)+" "+strings.TrimPrefix(winner.Path, r.home)))
		}
		return paths
	}

	own := FindSkills(homes, filepath.Join(r.home, "repo/sub"))
	r.equal("a", []string{"user /.claude/skills/a", "user /.agents/skills/a", "project /repo/.github/skills/a"}, winners(own, "a"))
	r.equal("b", []string{"project /repo/sub/.claude/skills/b", "", "project /repo/sub/.claude/skills/b"}, winners(own, "b"))
	r.equal("c", []string{"", "", "user /elsewhere/skills/c"}, winners(own, "c"))
	r.equal("broken", []string{"", "", ""}, winners(own, "broken"))
	r.equal("skills found, the broken one too", 7, len(own.All))

	r.equal("at home", []string{"user /.claude/skills/a", "user /.agents/skills/a", "user /.agents/skills/a"}, winners(FindSkills(homes, r.home), "a"))
}

func TestViewFollowsTheUsersSkillsButNotTheProjects(t *testing.T) {
	r := newRig(t)
	project := t.TempDir()
	r.write(project, map[string]string{".claude/skills/find/SKILL.md": skillText("find")})
	t.Chdir(project)
	r.install("docs", withSkill("find"))
	r.connect(Claude)
	r.equal("files", []string{".claude-plugin/plugin.json", "skills/find/SKILL.md"}, r.viewFiles(Claude, "docs"))

	r.write(r.home, map[string]string{".claude/skills/find/SKILL.md": skillText("find")})
	r.syncAll()
	r.equal("view", "", r.view(Claude, "docs"))
}
