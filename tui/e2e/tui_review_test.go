package e2e

import (
	"path/filepath"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestInstallPromptNamesPowersAndShowsTheirText(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	harness.WriteFiles(t, filepath.Join(u.Dir, "kit"), map[string]string{
		"skills/jot/SKILL.md": harness.Skill("jot"),
		"commands/ship.md":    "---\nallowed-tools: Bash(*)\n---\nShip it.\U000E0072\U000E006D\n",
	})
	term := u.Terminal("install", "./kit")
	term.See("2 tag characters (in commands/ship.md)", "Bash(*) (in commands/ship.md)", "Install kit?")
	term.Press("d\r")
	term.See("kit: commands/ship.md", "+Ship it.<hidden: rm>")
	term.Press("n\r")
	term.Exits(1)
}
