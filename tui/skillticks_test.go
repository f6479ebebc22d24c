package tui

import (
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

func TestTickingSkillsInAReview(t *testing.T) {
	w := newWorld(t, fetchtest.Options{})
	w.repo.Commit(fetchtest.Files{
		".claude-plugin/marketplace.json": `{"name": "acme", "plugins": [{"name": "kit", "source": "./kit"}]}`,
		"kit/.mcp.json":                   `{"db": {"command": "db"}}`,
		"kit/skills/draft/SKILL.md":       skillFile("draft", ""),
		"kit/skills/edit/SKILL.md":        skillFile("edit", ""),
		"kit/skills/publish/SKILL.md":     skillFile("publish", ""),
	})
	w.add()
	d := drive(t, w.Manager)
	d.press("2", "/", "pulbish", "enter", "i")
	d.see("s only some skills")
	d.press("s", " ", "j", " ")
	d.seeRow("[x]", "publish")
	d.see("2 of 3 ticked")
	d.press("enter")
	d.see("Install kit?", "No server")
	d.press("y")
	d.see("Installed kit")
	if r := w.report("kit"); len(r.Skills) != 2 || r.Skills[1].Name != "publish" || len(r.MCPServers) > 0 {
		t.Errorf("got %+v and %+v", r.Skills, r.MCPServers)
	}
}
