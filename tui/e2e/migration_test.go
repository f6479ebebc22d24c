package e2e

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestMigrationOfFormat1SurvivesAKill(t *testing.T) {
	released := func() *harness.User {
		u := harness.NewUser(t)
		if err := os.CopyFS(u.Store, os.DirFS("../../testdata/format-1/store")); err != nil {
			t.Fatal(err)
		}
		return u
	}
	whole := func(u *harness.User) string {
		data, err := os.ReadFile(filepath.Join(u.Store, "plugin-data/notes/notes.txt"))
		if err != nil {
			t.Fatal(err)
		}
		return u.OK("lock") + u.OK("policy") + u.OK("set", "notes") + string(data) + u.OK("rollback", "notes")
	}
	unharmed := released()
	started := time.Now()
	unharmed.OK("list")
	span := time.Since(started)
	want := whole(unharmed)
	harness.Contains(t, want, `"pinned": true`, "ask-writes", "add_note", "AUTHOR", "buy milk", "1.0.0")

	random := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		u := released()
		p := u.Start("list")
		kill := time.AfterFunc(time.Duration(random.Int64N(int64(span))), func() { _ = p.Cmd.Process.Kill() })
		p.Wait()
		kill.Stop()
		if got := whole(u); got != want {
			t.Fatalf("after a kill the store holds:\n%s\nwant:\n%s", got, want)
		}
	}
}
