package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

type sample struct {
	Time   time.Duration
	Memory int64 // peak resident bytes of the largest process
	Bytes  int64
}

type result struct {
	sample
	err error
}

var errCannot = errors.New("cannot")

type bench struct {
	server *fetchtest.Server
	work   string
	runs   int
	path   string // for the tools; plugrack connects only an agent that it finds there
}

// compare returns each tool's medians. The tools take turns, so that a busy moment hits them alike.
func (b bench) compare(t task, tools []tool) []result {
	results := make([]result, len(tools))
	samples := make([][]sample, len(tools))
	homes := make([]string, len(tools))
	for range b.runs {
		for i, tool := range tools {
			if tool.cannot(t) {
				results[i].err = errCannot
			}
			if results[i].err == nil && (homes[i] == "" || !t.repeatable()) {
				homes[i], results[i].err = b.prepare(tool, t)
			}
			if results[i].err == nil {
				var s sample
				s, results[i].err = b.perform(tool, homes[i], t.timed)
				samples[i] = append(samples[i], s)
			}
		}
	}
	for i, taken := range samples {
		if results[i].err == nil {
			results[i].sample = sample{
				Time:   median(taken, func(s sample) time.Duration { return s.Time }),
				Memory: median(taken, func(s sample) int64 { return s.Memory }),
				Bytes:  median(taken, func(s sample) int64 { return s.Bytes }),
			}
		}
	}
	return results
}

func median[T ~int64](samples []sample, field func(sample) T) T {
	var values []T
	for _, s := range samples {
		values = append(values, field(s))
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (b bench) prepare(by tool, t task) (home string, err error) {
	home, err = os.MkdirTemp(b.work, "home-")
	if err != nil {
		return "", err
	}
	// For a tool that passes git only part of its environment.
	if err := os.Symlink(b.server.ConfigFile(), home+"/.gitconfig"); err != nil {
		return "", err
	}
	steps := t.before
	if t.repeatable() {
		// The peers clone again at their first refresh, which is not what is to be timed.
		steps = slices.Concat(steps, t.timed)
	}
	_, err = b.perform(by, home, steps)
	return home, err
}

func (b bench) perform(t tool, home string, steps []step) (total sample, err error) {
	self, err := os.Executable()
	if err != nil {
		return total, err
	}
	// What an earlier run left unwritten must not be charged to this one's fsync.
	_ = exec.Command("sync").Run()
	b.server.Reset()
	for _, s := range steps {
		for _, args := range t.commands(s) {
			var stderr bytes.Buffer
			cmd := exec.Command(self, append([]string{measureCommand, t.program}, args...)...)
			cmd.Dir = home
			cmd.Stderr = &stderr
			cmd.Env = append(b.server.Env(), "HOME="+home, "PATH="+b.path, "DISABLE_TELEMETRY=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
			cmd.Env = append(cmd.Env, s.env...)
			out, err := cmd.Output()
			var one sample
			if err == nil {
				err = json.Unmarshal(out, &one)
			}
			if err != nil {
				return total, fmt.Errorf("%s %s: %w\n%s", t.name, strings.Join(args, " "), err, &stderr)
			}
			total.Time += one.Time
			total.Memory = max(total.Memory, one.Memory)
		}
	}
	total.Bytes = b.server.Bytes()
	return total, nil
}

const measureCommand = "measure"

// measureChild runs one command and prints its sample. It is a small process of its own
// because Linux starts a child's peak memory at its parent's, and the server's is large.
func measureChild(line []string) error {
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Stdout = os.Stderr
	cmd.Stderr = os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return err
	}
	s := sample{Time: time.Since(start)}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		s.Memory = usage.Maxrss
		if runtime.GOOS != "darwin" {
			s.Memory *= 1024
		}
	}
	return json.NewEncoder(os.Stdout).Encode(s)
}
