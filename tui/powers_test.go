package tui

import (
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

func TestPowersComeFirstAndOpenTheirText(t *testing.T) {
	w := newWorld(t, fetchtest.Options{})
	w.repo.Change(fetchtest.Files{
		"plugins/design-kit/commands/ship.md":       "---\nallowed-tools: Bash(*)\n---\nShip it now.\n",
		"plugins/design-kit/agents/boss.md":         "---\nname: boss\ndescription: Leads.\n---\nLead.\n",
		"plugins/design-kit/settings.json":          `{"agent": "boss"}`,
		"plugins/design-kit/.mcp.json":              `{"mcpServers": {"lint": {"command": "npx", "args": ["-y", "lint@latest"]}}}`,
		"plugins/design-kit/skills/tokens/more.md":  "Plain.\U000E0072\U000E006D",
		"plugins/design-kit/skills/tokens/SKILL.md": "---\nname: Tokens\ndescription: Tokens.\n---\nUse them.\n",
	})
	w.add()
	d := drive(t, w.Manager)
	d.resize(100, 50)
	powers := func() {
		d.seeRow("hides text", "2 tag characters (in skills/tokens/more.md)")
		d.seeRow("runs unpinned", "lint@latest")
		d.seeRow("default agent", "boss")
		d.seeRow("allows unasked", "Bash(*) (in commands/ship.md)")
		// The last of each, since the detail shows above a review.
		if screen := d.screen(); strings.LastIndex(screen, "allows unasked") > strings.LastIndex(screen, "npx -y") {
			t.Errorf("the powers are not first:\n%s", screen)
		}
	}

	d.press("2", "j", "enter")
	powers()
	d.seeRow("boss", "agents/boss.md")
	d.press("j", "enter")
	d.see("Plain.<hidden: rm>")
	d.press("esc", "G")
	d.seeRow("❯", "for its author")
	d.press("enter")
	d.see("Notes for the author", "skills/tokens/SKILL.md")

	d.press("esc", "i")
	d.see("Install design-kit?")
	powers()
	d.press("d")
	d.see("back to the review")
	d.press("/", "ship it")
	d.see("+Ship it now.")
	d.press("enter", "y", "o")
	d.see("Installed design-kit")
	d.press("k", "k", "enter")
	d.see("design-kit: ")
}
