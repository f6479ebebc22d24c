package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestAnyCommandRenewsTheLauncherAfterAnUpgrade(t *testing.T) {
	u := harness.NewUser(t)
	launcher := filepath.Join(u.Store, "bin", "plugrack")
	u.OK("list")
	if _, err := os.Stat(launcher); err == nil {
		t.Fatal("a launcher was made that nothing names")
	}
	harness.WriteFiles(t, u.Store, map[string]string{"bin/plugrack": "#!/bin/sh\necho an older one\n"})
	u.OK("list")
	cmd := u.Command("version")
	cmd.Path = launcher
	if got, want := harness.Start(t, cmd).Wait().Stdout, u.OK("version"); got != want {
		t.Errorf("the launcher says %q, want %q", got, want)
	}
}
