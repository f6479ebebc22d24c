package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestSortByUseAndTurnOffTheUnused(t *testing.T) {
	w := stocked(t, "design-kit", "terraform")
	_, err := w.Agents.Connect(t.Context(), "claude")
	w.must(err)
	for _, file := range []string{filepath.Join(w.Home(), "state.json"), filepath.Join(w.Agents.Dir(), "claude.json")} {
		text, err := os.ReadFile(file)
		w.must(err)
		older := strings.ReplaceAll(string(text), time.Now().Format(`"2006-`), time.Now().AddDate(-1, 0, 0).Format(`"2006-`))
		w.must(os.WriteFile(file, []byte(older), 0o600))
	}
	d := drive(t, w.Manager)
	d.press("o")
	d.seeRow("PLUGIN", "CLAUDE", "USES", "LAST USED")
	d.seeRow("terraform", "unknown")
	d.press("Z")
	d.see("No plugin is known to have gone unused")

	counts := fmt.Sprintf(`{"pluginUsage": {"design-kit@plugrack": {"usageCount": 17, "lastUsedAt": %d}}}`, time.Now().UnixMilli())
	w.must(os.WriteFile(filepath.Join(os.Getenv("HOME"), ".claude.json"), []byte(counts), 0o600))
	d.press("o", "Z")
	d.see("Turn off terraform?")
	d.press("n")
	d.seeRow("design-kit", "17")
	if screen := d.screen(); strings.Index(screen, " terraform ") > strings.Index(screen, " design-kit ") || !w.report("terraform").Enabled {
		t.Errorf("the least used plugin must come first, and stay on:\n%s", screen)
	}
	d.press("Z")
	d.see("Turn off terraform?")
	d.press("y")
	d.see("Turned off terraform")
	if w.report("terraform").Enabled || !w.report("design-kit").Enabled {
		t.Error("not just the unused plugin is off")
	}
}
