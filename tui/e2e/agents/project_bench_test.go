package agents

import (
	"fmt"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// lockOfMany returns the files of a repository that names n plugins, each from a repository of its own.
func lockOfMany(b *testing.B, forge *fetchtest.Server, n int) files {
	var sources []string
	for i := range n {
		name := fmt.Sprintf("kit-%d-of-%d", i, n)
		repo := forge.Repo(b, "acme/"+name)
		repo.Commit(fetchtest.Files{
			"skills/plan/SKILL.md": harness.Skill("plan"),
			"commands/ship.md":     markdown("ship", "Ship $ARGUMENTS."),
			".mcp.json":            servers(server(name, "plugrack", "example-server", `"env": {"N": "`+name+`"}`)),
		})
		sources = append(sources, repo.Name)
	}
	lead := harness.NewUser(b)
	lead.Setenv(forge.Env()...)
	lead = lead.Repository("shop", nil)
	lead.OK(append([]string{"install", "--project", "--yes"}, sources...)...)
	return files{lockName: lead.Read(lockName)}
}

func connectedHome(b *testing.B, env []string) *home {
	h := newHome(b)
	h.Setenv(env...)
	for _, a := range agents {
		h.OK("agent", "connect", a.name)
	}
	return h
}

// BenchmarkProjectSync accepts ten plugins against one, from nothing, on the slow link and with three agents connected.
func BenchmarkProjectSync(b *testing.B) {
	forge := fetchtest.New(b, fetchtest.Options{RoundTrip: 40 * time.Millisecond, BitsPerSecond: 50e6})
	one := lockOfMany(b, forge, 1)
	ten := lockOfMany(b, forge, 10)
	var coldOne, coldTen, idle stopwatch
	idleRequests := 0
	for b.Loop() {
		repo := connectedHome(b, forge.Env()).Repository("shop", one)
		coldOne.time(func() { repo.OK("project", "sync", "--yes") })
		repo = connectedHome(b, forge.Env()).Repository("shop", ten)
		coldTen.time(func() { repo.OK("project", "sync", "--yes") })
		forge.Reset()
		idle.time(func() { repo.OK("project", "sync") })
		idleRequests += forge.Requests()
	}
	compare(b, "ten", coldTen, "one", coldOne)
	b.ReportMetric(idle.medianMS(), "idle-ms")
	b.ReportMetric(float64(idleRequests), "idle-requests")
}

// BenchmarkHundredProjects times a gateway's start, and a change of the user's own set, with 100 projects accepted and with none.
func BenchmarkHundredProjects(b *testing.B) {
	forge := fetchtest.New(b, fetchtest.Options{})
	committed := lockOfMany(b, forge, 3)
	homes := []*home{connectedHome(b, forge.Env()), connectedHome(b, forge.Env())}
	for i := range 100 {
		homes[1].Repository(fmt.Sprint("shop-", i), committed).OK("project", "sync", "--yes")
	}
	for _, h := range homes {
		h.OK("marketplace", "add", "example")
		h.OK("install", "notes", "--yes")
	}
	var starts, switches [2]stopwatch
	for b.Loop() {
		for i, h := range homes {
			starts[i].time(func() { h.greetGateway("notes", "notepad") })
			switches[i].time(func() { h.OK("disable", "notes") })
			h.OK("enable", "notes")
		}
	}
	compare(b, "start-100", starts[1], "start-0", starts[0])
	compare(b, "switch-100", switches[1], "switch-0", switches[0])
}

// greetGateway starts a gateway as an agent would, and returns at its answer to the handshake.
func (h *home) greetGateway(plugin, server string) {
	cmd := h.Command("mcp", "run", "--agent", "claude", plugin, server)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(h.T.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		h.T.Fatal(err)
	}
	h.T.Cleanup(func() { _ = session.Close() })
}
