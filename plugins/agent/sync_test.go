package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

func TestEachAgentIsToldOnlyWhatItNeeds(t *testing.T) {
	r := newRig(t)
	r.install("docs", withSkill("find"))
	r.connect(All()...)
	r.wantCalls(Claude, "plugin marketplace add STORE/agents/claude", "plugin install docs@plugrack")
	r.wantCalls(Codex, "plugin marketplace add STORE/agents/codex", "plugin add docs@plugrack")
	r.wantCalls(Copilot, "plugin marketplace add STORE/agents/copilot", "plugin install docs@plugrack")

	r.install("docs", withSkill("search"))
	for name, outcome := range r.syncAll() {
		r.equal("changed", []string{"docs"}, outcome.Changed)
		r.equal("files", []string{manifestFile, "skills/search/SKILL.md"}, r.viewFiles(name, "docs"))
	}
	r.wantCalls(Claude)
	r.wantCalls(Codex, "plugin add docs@plugrack")
	r.wantCalls(Copilot)

	r.plugins = nil
	r.syncAll()
	r.wantCalls(Claude, "plugin uninstall docs@plugrack")
	r.wantCalls(Codex, "plugin remove docs@plugrack")
	for _, name := range All() {
		left, _ := os.ReadDir(filepath.Join(r.Dir(), string(name), viewsDir))
		r.equal("views left", 0, len(left))
	}
}

func TestSyncWithNothingToDoRunsAndWritesNothing(t *testing.T) {
	r := newRig(t)
	r.equal("outcomes with no agent", 0, len(r.syncAll()))
	if _, err := os.Stat(r.store); err == nil {
		t.Error("a sync with no agent made the store")
	}
	r.install("db", withServer("db"))
	r.connect(All()...)
	files := func() (stamps []string) {
		r.must(filepath.Walk(r.store, func(path string, info os.FileInfo, err error) error {
			if err == nil {
				stamps = append(stamps, fmt.Sprint(path, info.ModTime()))
			}
			return err
		}))
		return stamps
	}
	before := files()
	for _, name := range All() {
		r.calls(name)
	}
	for name, outcome := range r.syncAll() {
		r.wantCalls(name)
		r.equal("changed", 0, len(outcome.Changed))
	}
	r.equal("files", before, files())
}

func TestOneAgentsFaultIsItsOwnAndIsMendedByTheNextSync(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"missing": {"", "codex is not on the PATH"},
		"fails":   {"echo 'WARNING: noise' >&2; echo 'Error: disk is full' >&2; exit 1", "codex plugin add docs@plugrack: Error: disk is full"},
		"silent":  {"exit 3", "exit status 3"},
		"asks":    {"read answer </dev/tty || { echo no terminal; exit 1; }", "no terminal"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.connect(All()...)
			if r.setCLI(Codex, c.script); c.script == "" {
				r.must(os.Remove(filepath.Join(r.bin, "codex")))
				if Codex.Command() != "" {
					t.Skip("codex is installed in /usr/bin")
				}
			}
			r.install("docs", withSkill("find"))
			outcomes := r.trySync()
			r.must(errors.Join(outcomes[Claude].Err, outcomes[Copilot].Err))
			r.contains(errorText(outcomes[Codex].Err), c.want)
			r.contains(r.Status(Codex).Delivery("docs").Error, c.want)

			r.setCLI(Codex, "")
			r.equal("changed", []string{"docs"}, r.syncAll()[Codex].Changed)
			r.equal("error", "", r.Status(Codex).Delivery("docs").Error+r.Status(Codex).Error)
		})
	}
}

func TestHangingAgentIsStoppedWithItsChildren(t *testing.T) {
	r := newRig(t)
	r.connect(Codex)
	r.calls(Codex)
	// The child keeps the pipe open for as long as it lives.
	pipe := filepath.Join(r.bin, "codex.pipe")
	r.must(exec.Command("mkfifo", pipe).Run())
	r.setCLI(Codex, `sleep 600 >"$0.pipe" & wait`)
	ended := make(chan struct{})
	go func() {
		_, _ = os.ReadFile(pipe)
		close(ended)
	}()
	r.options.Timeout = time.Second
	r.install("a", withSkill("find"))
	r.install("b", withSkill("list"))
	if err := r.trySync()[Codex].Err; !errors.Is(err, ErrTimeout) {
		t.Fatalf("got %v, want a time-out", err)
	}
	r.wantCalls(Codex, "plugin add a@plugrack")
	r.contains(r.Status(Codex).Delivery("b").Error, "gave no answer in 1s")
	select {
	case <-ended:
	case <-time.After(time.Minute):
		t.Error("the CLI's child still runs")
	}
}

func TestOneBadPluginDoesNotKeepTheOthersBack(t *testing.T) {
	r := newRig(t)
	r.connect(Claude)
	r.setCLI(Claude, `case "$*" in *refused*) echo not that one; exit 1; esac`)
	r.install("lost", withSkill("a")).Files = filepath.Join(r.store, "gone")
	r.install("refused", withSkill("b"))
	r.install("sound", withSkill("c"))
	outcome := r.trySync()[Claude]
	r.equal("changed", []string{"sound"}, outcome.Changed)
	r.contains(errorText(outcome.Err), "lost: build its view", "refused: claude plugin install refused@plugrack: not that one")
	r.contains(r.Status(Claude).Fault(), "lost: ", "refused: ")
	r.equal("plugins that arrived", 1, r.Status(Claude).Plugins())
}

func TestAgentsAreSyncedSideBySide(t *testing.T) {
	r := newRig(t)
	r.connect(All()...)
	for _, name := range All() {
		r.setCLI(name, `touch "$0.here"; until [ "$(ls "${0%/*}"/*.here | wc -l)" -eq 3 ]; do sleep 0.01; done`)
	}
	r.install("docs", withSkill("find"))
	r.equal("outcomes", 3, len(r.syncAll()))
}

func TestSyncsTakeTurns(t *testing.T) {
	r := newRig(t)
	r.connect(Codex)
	r.calls(Codex)
	r.install("docs", withSkill("find"))

	other := flock.New(filepath.Join(r.Dir(), "sync.lock"))
	r.must(other.Lock())
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := r.Sync(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v while another process held the lock", err)
	}
	r.must(other.Close())

	var running sync.WaitGroup
	for range 4 {
		running.Go(func() {
			if _, err := Open(r.options).Sync(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	r.wantCalls(Codex, "plugin add docs@plugrack")
}

func TestFailedDisconnectIsFinishedLater(t *testing.T) {
	r := newRig(t)
	r.install("docs", withSkill("find"))
	r.connect(Codex)
	r.setCLI(Codex, "exit 1")
	if outcome, err := r.Disconnect(t.Context(), Codex); err != nil || outcome.Err == nil {
		t.Fatalf("got %v and %v, want a failed outcome", outcome, err)
	}
	if s := r.Status(Codex); s.Connected || s.Error == "" {
		t.Errorf("got %+v, want it disconnected, with an error", s)
	}
	r.setCLI(Codex, "")
	r.calls(Codex)
	r.syncAll()
	r.wantCalls(Codex, "plugin remove docs@plugrack", "plugin marketplace remove plugrack")
	left, _ := filepath.Glob(filepath.Join(r.Dir(), "codex*"))
	r.equal("files left", 0, len(left))
}

func TestHomeOverrideIsKeptFromConnect(t *testing.T) {
	r := newRig(t)
	work := filepath.Join(r.home, "work-codex")
	t.Setenv("CODEX_HOME", work)
	r.connect(Codex, Claude)
	t.Setenv("CODEX_HOME", "")
	t.Setenv("CLAUDE_CONFIG_DIR", work)
	r.setCLI(Codex, `echo "$CODEX_HOME" >"$0.calls"`)
	r.setCLI(Claude, `echo "${CLAUDE_CONFIG_DIR-unset}" >"$0.calls"`)
	r.install("docs", withSkill("find"))
	r.syncAll()
	r.wantCalls(Codex, work)
	r.wantCalls(Claude, "unset")
	_, err := r.Connect(t.Context(), Codex)
	r.contains(errorText(err), "connected at "+work, "disconnect")
}

func codexConfig(marketplace string, tables ...string) map[string]string {
	return map[string]string{".codex/config.toml": fmt.Sprintf("[marketplaces.plugrack]\nsource = %q\n%s\n", marketplace, strings.Join(tables, "\n"))}
}

func TestChangesMadeInTheAgentAreNoticed(t *testing.T) {
	r := newRig(t)
	here := filepath.Join(r.Dir(), "codex")
	r.install("docs", withSkill("find"))
	r.write(r.home, codexConfig(here, `[plugins."docs@plugrack"]`, `[plugins."docs@acme"]`))
	r.connect(Codex)
	r.calls(Codex)
	r.equal("own copy", "docs@acme", r.Status(Codex).OwnCopy("docs"))

	r.write(r.home, codexConfig(here, `[plugins."docs@plugrack"]`, "enabled = false"))
	r.install("docs", withSkill("search"))
	r.syncAll()
	r.wantCalls(Codex)
	r.equal("turned off", true, r.Status(Codex).TurnedOff("docs"))

	r.must(os.RemoveAll(filepath.Join(r.home, ".codex")))
	r.syncAll()
	r.wantCalls(Codex, "plugin marketplace add STORE/agents/codex", "plugin add docs@plugrack")
}

func TestAnotherStoresMarketplaceIsLeftAloneUnlessItHasMoved(t *testing.T) {
	r := newRig(t)
	other := t.TempDir()
	r.write(r.home, codexConfig(other, `[plugins."old@plugrack"]`))
	outcome, err := r.Connect(t.Context(), Codex)
	r.must(err)
	r.contains(errorText(outcome.Err), "already has a marketplace named plugrack, at "+other)
	r.disconnect(Codex)
	r.wantCalls(Codex)

	r.must(os.Remove(other))
	r.connect(Codex)
	r.wantCalls(Codex, "plugin remove old@plugrack", "plugin marketplace remove plugrack", "plugin marketplace add STORE/agents/codex")
}

func TestDamagedFilesAreNamedAndNeverOverwritten(t *testing.T) {
	for _, c := range []struct {
		agent            Name
		file, text, want string
	}{
		{Codex, "home/.codex/config.toml", "a = 1\n[plugins\n", "config.toml:2"},
		{Copilot, "home/.copilot/settings.json", "{\n\"a\": }", "settings.json: hujson: line 2"},
		{Claude, "store/agents/claude.json", "", "claude.json is damaged"},
		{Claude, "store/agents/claude.json", "{}", "claude.json is damaged"},
		{Claude, "store/agents/claude.json", `{"format": 2}`, "newer plugrack"},
	} {
		r := newRig(t)
		r.connect(c.agent)
		r.calls(c.agent)
		top, file, _ := strings.Cut(c.file, "/")
		dir := map[string]string{"home": r.home, "store": r.store}[top]
		r.write(dir, map[string]string{file: c.text})
		r.install("docs", withSkill("find"))
		r.contains(errorText(r.trySync()[c.agent].Err), c.want)
		r.contains(r.Status(c.agent).Error, c.want)
		r.wantCalls(c.agent)
		r.equal(file, c.text, r.read(dir, file))
	}
}

func TestLauncherOutlastsTheBinaryAndFollowsAnUpgrade(t *testing.T) {
	r := newRig(t)
	r.install("db", withServer("db"))
	r.connect(Claude)
	launch := func() string {
		out, err := exec.Command(r.servers(Claude, "db")["db"].Command).Output()
		r.must(err)
		return string(out)
	}
	r.must(os.Remove(r.options.Executable))
	r.syncAll()
	r.equal("output", "first\n", launch())

	r.write("", map[string]string{r.options.Executable: "#!/bin/sh\necho the second"})
	r.equal("changed", 0, len(r.syncAll()[Claude].Changed))
	r.equal("output", "the second\n", launch())
}

func BenchmarkSyncWithNothingToDo(b *testing.B) {
	r := newRig(b)
	for i := range 200 {
		files := withServer("db")
		files["skills/find/SKILL.md"] = skillText("find")
		r.install(fmt.Sprint("plugin-", i), files)
	}
	r.connect(All()...)
	for b.Loop() {
		r.syncAll()
	}
}
