package plugins_test

import (
	"testing"

	"github.com/plugrack/plugrack/plugins/fault"
)

func TestASkillCanBeReadBeforeInstall(t *testing.T) {
	w := newWorld(t)
	w.market(nil)
	for target, want := range map[string]string{"notes@acme": "first", w.lone("solo", "on its own").URL: "on its own"} {
		text, err := w.Skills.OfferedText(t.Context(), target, "jot")
		w.must(err)
		w.says(text, want)
	}
	_, err := w.Skills.OfferedText(t.Context(), "notes", "jog")
	w.refuses(err, fault.Unknown, `"jot"`)
	if reports, err := w.Reports.List(); err != nil || len(reports) > 0 {
		t.Errorf("reading installed %v, %v", reports, err)
	}
}
