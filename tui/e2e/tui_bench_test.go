package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// crowded returns a user with a marketplace of this many entries, some installed, three agents connected and a long log.
func crowded(b *testing.B, entries, installed, events int) *harness.User {
	u := harness.NewUser(b)
	files := map[string]string{}
	var catalog []string
	install := []string{"install", "--yes"}
	topics := strings.Fields("review deploy database search design billing metrics tickets")
	for i := range entries {
		name := fmt.Sprintf("%s-%s-%d", topics[i%8], topics[i/8%8], i)
		catalog = append(catalog, fmt.Sprintf(`{"name": %q, "source": "./%[1]s", "category": %q, "tags": [%q], "description": %q}`,
			name, topics[i%8], topics[i/64%8], strings.Repeat("Helps the agent with "+topics[i/3%8]+" in large projects. ", 4)))
		files[name+"/skills/work/SKILL.md"] = harness.Skill("work")
		if i < installed {
			files[name+"/skills/plan/SKILL.md"] = harness.Skill("plan")
			files[name+"/skills/check/SKILL.md"] = harness.Skill("check")
			files[name+"/.mcp.json"] = `{"mcpServers": {"notes": {"command": "plugrack", "args": ["example-server"], "env": {"PLUGIN_DATA": "${PLUGIN_DATA}"}}}}`
			install = append(install, name)
		}
	}
	files[".claude-plugin/marketplace.json"] = `{"name": "acme", "plugins": [` + strings.Join(catalog, ",") + `]}`
	u.OK("marketplace", "add", harness.WriteFiles(b, b.TempDir(), files))
	u.OK(install...)
	u.OK("status")
	connectStandIns(b, u)
	board := activity.Open(filepath.Join(u.Store, "activity"))
	for i := range events {
		board.Record(activity.Event{Plugin: install[2+i%installed], Server: "notes", Text: fmt.Sprintf("stderr: request %d was served from the cache", i)})
	}
	return u
}

// connectStandIns connects three agents whose commands do nothing.
func connectStandIns(b *testing.B, u *harness.User) {
	bin := b.TempDir()
	u.Setenv("PATH=" + bin + ":/usr/bin:/bin")
	for _, agent := range []string{"claude", "codex", "copilot"} {
		if err := os.WriteFile(filepath.Join(bin, agent), []byte("#!/bin/sh\n"), 0o755); err != nil {
			b.Fatal(err)
		}
		u.OK("agent", "connect", agent, "--yes")
	}
}

// A wire is the TUI on a bare pty, with no emulator to slow the reading.
type wire struct {
	b    *testing.B
	cmd  *exec.Cmd
	line *os.File
}

func startWire(b *testing.B, u *harness.User, width, height uint16) wire {
	cmd := u.Command()
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: width, Rows: height})
	if err != nil {
		b.Fatal(err)
	}
	defer master.Close()
	// The pty package leaves its file blocking, and such a file takes no deadline.
	fd, err := syscall.Dup(int(master.Fd()))
	if err == nil {
		err = syscall.SetNonblock(fd, true)
	}
	if err != nil {
		b.Fatal(err)
	}
	return wire{b, cmd, os.NewFile(uintptr(fd), "pty")}
}

// press types keys and reads up to some text. It returns the time that took.
func (w wire) press(keys, until string) time.Duration {
	began := time.Now()
	fmt.Fprint(w.line, keys)
	readUntil(w.b, w.line, until)
	return time.Since(began)
}

// drain reads until the TUI has been silent for a while, and returns the number of bytes.
func (w wire) drain(silence time.Duration) (total int) {
	defer w.line.SetReadDeadline(time.Time{}) //nolint:errcheck // a failure shows at the next read
	for buf := make([]byte, 32<<10); w.line.SetReadDeadline(time.Now().Add(silence)) == nil; {
		n, err := w.line.Read(buf)
		total += n
		if err != nil {
			break
		}
	}
	return total
}

func (w wire) hangUp() {
	_ = w.line.Close()
	_ = w.cmd.Wait()
}

// cpu returns the time that the TUI has spent on a processor. It needs Linux.
func (w wire) cpu() (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", w.cmd.Process.Pid))
	if len(threads) == 0 {
		w.b.Skip("needs /proc")
	}
	for _, thread := range threads {
		stat, _ := os.ReadFile(thread)
		spent, _, _ := strings.Cut(string(stat), " ")
		nanoseconds, _ := strconv.Atoi(spent)
		total += time.Duration(nanoseconds)
	}
	return total
}

// atBothScales runs bench at the size of the three vendors' marketplaces, and at ten times that.
func atBothScales(b *testing.B, bench func(*testing.B, *harness.User)) {
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint(600*scale, "-entries"), func(b *testing.B) { bench(b, crowded(b, 600*scale, 20*scale, 10_000*scale)) })
	}
}

// BenchmarkTUI times the real binary on a pty.
func BenchmarkTUI(b *testing.B) {
	atBothScales(b, func(b *testing.B, u *harness.User) {
		b.Run("first-frame", func(b *testing.B) { benchFirstFrame(b, u) })
		b.Run("key-to-frame", func(b *testing.B) { benchFiltering(b, u) })
		b.Run("key-in-diff", func(b *testing.B) { benchLargeDiff(b, u) })
		b.Run("cursor-move", func(b *testing.B) { benchCursorMove(b, u) })
		b.Run("idle", func(b *testing.B) { benchIdle(b, u) })
		b.Run("memory", func(b *testing.B) { benchMemory(b, u) })
	})
}

// From starting the process to the footer of a frame that lists the plugins.
func benchFirstFrame(b *testing.B, u *harness.User) {
	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		w := startWire(b, u, 120, 32)
		w.press("", "? help")
		times = append(times, time.Since(began))
		w.hangUp()
	}
	harness.ReportTimes(b, times)
}

// From a letter typed into Browse's filter to the frame that shows it.
func benchFiltering(b *testing.B, u *harness.User) {
	w := startWire(b, u, 120, 32)
	defer w.hangUp()
	w.press("2/", "DESCRIPTION")
	var times []time.Duration
	for b.Loop() {
		const query = "datrev"
		for i := range query {
			// A key that followed its frame at once would always just miss the next one.
			w.drain(20*time.Millisecond + time.Duration(len(times)%17)*time.Millisecond)
			times = append(times, w.press(query[i:i+1], "/ "+query[:i+1]))
		}
		w.press("\x15", "name, tag")
	}
	harness.ReportTimes(b, times)
}

// From a key to its frame, in the diff of 100,000 lines in 1,000 files.
func benchLargeDiff(b *testing.B, u *harness.User) {
	files := map[string]string{"skills/work/SKILL.md": harness.Skill("work")}
	for i := range 1000 {
		files[fmt.Sprintf("docs/%03d.md", i)] = strings.Repeat("A line of the manual, about as long as most lines of prose are.\n", 99) + fmt.Sprintf("marker %03d\n", i)
	}
	folder := harness.WriteFiles(b, filepath.Join(b.TempDir(), "large"), files)
	w := startWire(b, u, 120, 32)
	defer w.hangUp()
	w.press("1+", "Install from a source")
	w.press(folder+"\r", "Install large?")
	w.press("d", "back to the review")
	steps := [][2]string{
		{"G", "marker 999"}, {"g", "file 1/"}, {"]", "file 2/"}, {"\x1b[6~", " of 10"},
		{"/", "text or a file"}, {"9", "/ 9"}, {"9", "/ 99"}, {"8", "file 1000/"}, {"z", "no match"}, {"\x7f", "file 1000/"},
		{"\r", "next match"}, {"N", " of 10"}, {"n", " of 10"}, {"/", "done"}, {"\x15", "text or a file"}, {"\r", "back to the review"},
	}
	var times []time.Duration
	for b.Loop() {
		for _, step := range steps {
			w.drain(20 * time.Millisecond)
			times = append(times, w.press(step[0], step[1]))
		}
	}
	harness.ReportTimes(b, times)
}

// The bytes of each step down Installed at 80x24, scrolling included.
func benchCursorMove(b *testing.B, u *harness.User) {
	w := startWire(b, u, 80, 24)
	defer w.hangUp()
	w.press("", "? help")
	var moves, total, most int
	for b.Loop() {
		fmt.Fprint(w.line, "g")
		w.drain(100 * time.Millisecond)
		for range 19 {
			fmt.Fprint(w.line, "j")
			sent := readUntil(b, w.line, "❯") + w.drain(20*time.Millisecond)
			moves = moves + 1
			total = total + sent
			most = max(most, sent)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(total)/float64(moves), "mean-bytes")
	b.ReportMetric(float64(most), "most-bytes")
}

func benchIdle(b *testing.B, u *harness.User) {
	w := startWire(b, u, 120, 32)
	defer w.hangUp()
	w.press("", "? help")
	w.drain(time.Second)
	sent := 0
	began := time.Now()
	before := w.cpu()
	for b.Loop() {
		sent += w.drain(3 * time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(sent), "bytes")
	b.ReportMetric(100*float64(w.cpu()-before)/float64(time.Since(began)), "%cpu")
}

// The peak, after filtering Browse and searching the whole log.
func benchMemory(b *testing.B, u *harness.User) {
	var peak float64
	for b.Loop() {
		w := startWire(b, u, 120, 32)
		w.press("2/", "DESCRIPTION")
		for _, letter := range "review design" {
			fmt.Fprint(w.line, string(letter))
			w.drain(30 * time.Millisecond)
		}
		w.press("\r4", "served from the cache")
		w.press("/request 7 was", "request 7 was served")
		peak = max(peak, peakMB(b, w.cmd.Process.Pid))
		w.hangUp()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(peak, "peak-MB")
}

func peakMB(b *testing.B, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		b.Skip("needs /proc")
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	if _, err := fmt.Sscan(rest, &kib); err != nil {
		b.Fatal(err)
	}
	return kib * 1024 / 1e6
}
