package harness

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Link links a folder that has its plugin's name, and sees to it that the watcher is gone when the test ends.
func (u *User) Link(dir string) {
	u.T.Helper()
	u.OK("install", dir, "--link", "--yes")
	program := Binary(u.T)
	u.T.Cleanup(func() {
		remove := exec.Command(program, "remove", filepath.Base(dir)) // the test's context has ended
		remove.Env = u.Env
		_ = remove.Run() // the test may have removed it
		u.AwaitNoWatcher()
	})
}

// AwaitNoWatcher waits for the watcher of linked plugins to end, which takes its lock file along.
func (u *User) AwaitNoWatcher() {
	u.T.Helper()
	WaitFor(u.T, "the watcher's end", func() bool {
		_, err := os.Stat(filepath.Join(u.Store, "links.lock"))
		return err != nil
	})
}
