package e2e

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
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
	got := harness.Start(t, cmd).Wait().Stdout
	want := u.OK("version")
	if got != want {
		t.Errorf("the launcher says %q, want %q", got, want)
	}
}

func TestAnOlderBinaryLeavesTheLauncherAlone(t *testing.T) {
	build, err := buildinfo.ReadFile(harness.Binary(t))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(build.Settings, func(s debug.BuildSetting) bool { return s.Key == "vcs.time" }) {
		t.Skip("a binary that was built outside a clone has no age")
	}
	u := harness.NewUser(t)
	u.OK("list")
	const newer = "#!/bin/sh\necho a newer one\n"
	harness.WriteFiles(t, u.Store, map[string]string{
		"bin/current/plugrack":      newer,
		"bin/current/plugrack.json": `{"committed": "2999-01-01T00:00:00Z"}`,
	})
	launcher := filepath.Join(u.Store, "bin", "plugrack")
	if err := os.Symlink(filepath.Join("current", "plugrack"), launcher); err != nil {
		t.Fatal(err)
	}
	u.OK("list")
	if got, _ := os.ReadFile(launcher); string(got) != newer {
		t.Errorf("the launcher was replaced by a file of %d bytes", len(got))
	}
}
