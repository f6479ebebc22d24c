package hooks

import (
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins/fault"
)

func TestHooksWhoseTableIsGoneDoNotPassInSilence(t *testing.T) {
	gone := Hook{Table: filepath.Join(t.TempDir(), "gone.json"), Command: "PreToolUse"}
	_, err := new(Service).Run(t.Context(), gone, strings.NewReader("{}"), io.Discard, io.Discard)
	if !errors.Is(err, fault.Damaged) {
		t.Errorf("err = %v", err)
	}
}
