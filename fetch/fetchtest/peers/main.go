// Command peers times plugrack beside the native binaries of Codex and Claude Code, and npm's skills,
// against one git server on loopback behind a slow link, and prints a Markdown table.
//
//	npm install @openai/codex @anthropic-ai/claude-code skills
//	go build -o plugrack .
//	go run ./fetch/fetchtest/peers -plugrack ./plugrack -repos DIR -node-modules node_modules
//
// DIR holds bare clones of the GitHub repositories that tasks.go names, as OWNER/NAME.git.
// Each run has a new process and a throwaway home, and no plugin is started. The peers may
// try to reach their makers, so run this where only loopback exists, as under unshare --net.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

type options struct {
	plugrack, repos, nodeModules, only string
	runs                               int
	roundTrip                          time.Duration
	megabits                           int64
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 2 && os.Args[1] == measureCommand {
		if err := measureChild(os.Args[2:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	var o options
	flag.StringVar(&o.plugrack, "plugrack", "plugrack", "the `program` to time")
	flag.StringVar(&o.repos, "repos", "", "a `folder` of bare repositories, as OWNER/NAME.git")
	flag.StringVar(&o.nodeModules, "node-modules", "", "the `folder` that holds the peers; without it plugrack runs alone")
	flag.StringVar(&o.only, "only", "", "run the tasks that match this `regexp`")
	flag.IntVar(&o.runs, "runs", 5, "runs of each task by each tool")
	flag.DurationVar(&o.roundTrip, "round-trip", 40*time.Millisecond, "the link's round trip")
	flag.Int64Var(&o.megabits, "mbit", 50, "the link's speed in Mbit/s")
	flag.Parse()
	if err := run(o); err != nil {
		log.Fatal(err)
	}
}

func run(o options) error {
	if o.repos == "" || o.runs < 1 {
		return errors.New("name a folder with -repos, and at least one run; -help has the rest")
	}
	only, err := regexp.Compile(o.only)
	if err != nil {
		return err
	}
	tools, err := findTools(o.plugrack, o.nodeModules)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "plugrack-peers-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	root, err := stageRepositories(o.repos, work)
	if err != nil {
		return err
	}
	server, err := fetchtest.Start(fetchtest.Options{Root: root, RoundTrip: o.roundTrip, BitsPerSecond: o.megabits * 1e6})
	if err != nil {
		return err
	}
	defer server.Close()

	b := bench{server: server, work: work, runs: o.runs, path: os.Getenv("PATH")}
	for _, peer := range tools[1:] {
		b.path += ":" + filepath.Dir(peer.program)
	}
	fmt.Fprintf(os.Stdout, "TLS, %s round trip, %d Mbit/s. Medians of %d runs: time, bytes received, peak memory.\n\n", o.roundTrip, o.megabits, o.runs)
	printHeader(os.Stdout, tools)
	for _, t := range tasks() {
		if !only.MatchString(t.name) {
			continue
		}
		results := b.compare(t, tools)
		if err := results[0].err; err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		for _, r := range results {
			if r.err != nil && !errors.Is(r.err, errCannot) {
				defer log.Printf("%s: %v", t.name, r.err) // after the table
			}
		}
		printRow(os.Stdout, t, results)
	}
	return nil
}
