package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// A cycle installs, updates, rolls back and removes one plugin, whose every file holds its version.
type cycle struct {
	*harness.User
	repo      *fetchtest.Repo
	published int
	installed string // the version, or "" for none
	previous  string
	turn      int
}

const cycleFiles = 24

func newCycle(u *harness.User) *cycle {
	server := fetchtest.New(u.T, fetchtest.Options{})
	u.Setenv(server.Env()...)
	c := &cycle{User: u, repo: server.Repo(u.T, "acme/notes")}
	c.publish()
	u.OK("install", c.repo.Name, "--yes")
	c.installed = c.latest()
	harness.WriteFiles(u.T, u.Store, map[string]string{"plugin-data/notes/db": "precious"})
	return c
}

func (c *cycle) latest() string { return fmt.Sprintf("%d.0.0", c.published) }

func (c *cycle) publish() {
	c.published++
	files := fetchtest.Files{
		".claude-plugin/plugin.json": fmt.Sprintf(`{"name": "notes", "version": %q}`, c.latest()),
		"skills/jot/SKILL.md":        "---\nname: jot\ndescription: Jots.\n---\n",
	}
	for i := range cycleFiles {
		files[fmt.Sprint("parts/", i)] = c.latest()
	}
	c.repo.Commit(files)
}

// next returns a command that can run now, and the version that it leads to.
func (c *cycle) next() (args []string, result string) {
	c.turn++
	switch {
	case c.installed == "":
		return []string{"install", c.repo.Name, "--yes"}, c.latest()
	case c.previous != "" && c.turn%5 == 0:
		return []string{"remove", "notes", "--yes"}, ""
	case c.previous != "" && c.turn%5 < 4:
		return []string{"rollback", "notes", "--yes"}, c.previous
	}
	if c.installed == c.latest() {
		c.publish()
	}
	return []string{"update", "notes", "--yes"}, c.latest()
}

// onDisk returns the version at plugins/notes, which must be whole or absent.
func (c *cycle) onDisk() string {
	c.T.Helper()
	dir := filepath.Join(c.Store, "plugins", "notes")
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	var version string
	for i := range cycleFiles {
		data, err := os.ReadFile(filepath.Join(dir, fmt.Sprint("parts/", i)))
		if err != nil || len(data) == 0 || i > 0 && string(data) != version {
			c.T.Fatalf("file %d of version %q holds %q, %v", i, version, data, err)
		}
		version = string(data)
	}
	return version
}

// verify checks the store after a command that may have been cut short, and reports whether it took effect.
func (c *cycle) verify(ended harness.Result, wanted string) bool {
	c.T.Helper()
	before := c.onDisk()
	var listed string
	for _, plugin := range harness.RunJSON[[]struct{ Version string }](c.User, "list") {
		listed = plugin.Version
	}
	if before != c.installed && before != wanted || listed != c.installed && listed != wanted ||
		c.onDisk() != listed || ended.Code == 0 && listed != wanted {
		c.T.Fatalf("from %q to %q: the disk had %q, then %q, and list says %q, after %v", c.installed, wanted, before, c.onDisk(), listed, ended)
	}
	if data, err := os.ReadFile(filepath.Join(c.Store, "plugin-data/notes/db")); string(data) != "precious" {
		c.T.Fatalf("the data is %q, %v, after %v", data, err, ended)
	}
	if listed == c.installed {
		return false
	}
	c.previous = c.installed
	c.installed = listed
	return true
}

// finishes shows that the store works, and has kept no leftovers.
func (c *cycle) finishes() {
	c.T.Helper()
	args, wanted := c.next()
	c.OK(args...)
	c.verify(harness.Result{Args: args}, wanted)
	c.OK("doctor")
	if versions, _ := os.ReadDir(filepath.Join(c.Store, "versions")); len(versions) > 2 {
		c.T.Errorf("%d versions are left", len(versions))
	}
}

func TestKillLeavesTheOldOrTheNewStateWhole(t *testing.T) {
	kills := 16
	if os.Getenv("PLUGRACK_TEST_SLOW") != "" {
		kills = 200
	}
	c := newCycle(harness.NewUser(t))
	random := rand.New(rand.NewPCG(1, 1))
	takes := map[string]time.Duration{} // how long each command last ran unharmed
	killed := map[string]int{}
	effective := 0
	for total := 0; total < kills; {
		args, wanted := c.next()
		started := time.Now()
		p := c.Start(args...)
		timer := time.NewTimer(harness.Timeout)
		if span := takes[args[0]]; span > 0 {
			timer.Reset(time.Duration(random.Int64N(int64(span * 5 / 4))))
		}
		select {
		case <-timer.C:
			_ = p.Cmd.Process.Kill()             // it may just have ended
			takes[args[0]] += takes[args[0]] / 4 // only quick runs end unharmed, which would shrink the span
		case <-p.Done:
			takes[args[0]] = time.Since(started)
		}
		ended := p.Wait()
		if ended.Code > 0 {
			t.Fatal(ended)
		}
		if tookEffect := c.verify(ended, wanted); ended.Code < 0 {
			killed[args[0]]++
			total++
			if tookEffect {
				effective++
			}
		}
	}
	t.Logf("killed %v; %d had passed their commit point", killed, effective)
	c.finishes()
}

func TestFullDiskLeavesTheOldOrTheNewStateWhole(t *testing.T) {
	harness.OptIn(t, "PLUGRACK_TEST_SLOW")
	u := harness.NewUser(t)
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", u.Home).CombinedOutput(); err != nil {
		t.Skipf("a small disk needs root on Linux: %v: %s", err, out)
	}
	t.Cleanup(func() { _ = exec.Command("umount", "-l", u.Home).Run() })
	c := newCycle(u)
	filler := filepath.Join(u.Home, "filler")
	refused := map[string]int{}
	const page = 4096
	for round := range 90 {
		// Each command fails at a later write as more pages are left free.
		free := int64(round % 2 * round / 2 * page)
		if err := os.WriteFile(filler, make([]byte, 4<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk gave %v", err)
		}
		info, err := os.Stat(filler)
		err = errors.Join(err, os.Truncate(filler, info.Size()-free))
		if err != nil {
			t.Fatal(err)
		}
		args, wanted := c.next()
		ended := c.Run(args...)
		c.verify(ended, wanted)
		if ended.Code != 0 {
			refused[args[0]]++
			if !strings.Contains(ended.Stderr+ended.Stdout, "no space left") {
				t.Fatalf("the cause is not named: %v", ended)
			}
			if err := os.Remove(filler); err != nil {
				t.Fatal(err)
			}
			c.verify(harness.Result{Args: args, Stdout: c.OK(args...)}, wanted)
		}
	}
	t.Logf("refused %v", refused)
	if len(refused) < 4 {
		t.Errorf("not every command met the full disk")
	}
	_ = os.Remove(filler)
	c.finishes()
}

func TestTwelveInstallsAtOnceAppearInTheTUI(t *testing.T) {
	u := harness.NewUser(t)
	server := fetchtest.New(t, fetchtest.Options{})
	u.Setenv(server.Env()...)
	files := fetchtest.Files{}
	var names, entries []string
	for i := range 12 {
		name := fmt.Sprintf("tool-%02d", i)
		names = append(names, name)
		entries = append(entries, fmt.Sprintf(`{"name": %q, "source": "./%[1]s"}`, name))
		files[name+"/skills/jot/SKILL.md"] = "---\nname: jot\ndescription: Jots for " + name + ".\n---\n"
	}
	files[".claude-plugin/marketplace.json"] = `{"name": "acme", "plugins": [` + strings.Join(entries, ",") + `]}`
	server.Repo(t, "acme/market").Commit(files)
	u.OK("marketplace", "add", "acme/market")

	term := u.Terminal()
	term.See("Installed")
	term.Press("1")
	var installs []*harness.Process
	for _, name := range names {
		installs = append(installs, u.Start("install", name, "--yes"))
	}
	for _, install := range installs {
		if ended := install.Wait(); ended.Code != 0 {
			t.Error(ended)
		}
	}
	term.See(append(names, "Installed 12")...)
	u.OK("doctor")
}
