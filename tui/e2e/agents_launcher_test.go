package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnyCommandRenewsTheLauncherAfterAnUpgrade(t *testing.T) {
	u := newUser(t)
	launcher := filepath.Join(u.store, "bin", "plugrack")
	u.ok("list")
	if _, err := os.Stat(launcher); err == nil {
		t.Fatal("a launcher was made that nothing names")
	}
	writeFiles(t, u.store, map[string]string{"bin/plugrack": "#!/bin/sh\necho an older one\n"})
	u.ok("list")
	cmd := u.command("version")
	cmd.Path = launcher
	if got, want := start(t, cmd).wait().stdout, u.ok("version"); got != want {
		t.Errorf("the launcher says %q, want %q", got, want)
	}
}
