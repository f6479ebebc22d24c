package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/plugrack/plugrack/plugins/mcptest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// bothWays returns how to start one server directly, and behind the gateway.
func bothWays(b *testing.B) (direct, behind func() *exec.Cmd) {
	u := harness.NewUser(b)
	installAcme(u, mcptest.Config(map[string]mcptest.Mode{"db": mcptest.Good}))
	u.OK("mcp", "eager", "acme/db", "on")
	program, args := mcptest.Command(mcptest.Good)
	return func() *exec.Cmd { return exec.CommandContext(b.Context(), program, args...) },
		func() *exec.Cmd { return u.Command("mcp", "run", "acme", "db") }
}

// reportAdded runs the two in turn, so that other load falls on both, and reports their medians.
func reportAdded(b *testing.B, direct, behind func() time.Duration) {
	var without, with []time.Duration
	for b.Loop() {
		without = append(without, direct())
		with = append(with, behind())
	}
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(without), "direct-ms")
	b.ReportMetric(median(with)-median(without), "added-ms")
}

// BenchmarkGatewayCall measures an allowed call, with its look at the rules and its line in the log.
func BenchmarkGatewayCall(b *testing.B) {
	for _, size := range []int{100, 10_000} {
		b.Run(strconv.Itoa(size)+"B", func(b *testing.B) {
			direct, behind := bothWays(b)
			arguments := `{"text":"` + strings.Repeat("x", size) + `"}`
			timeCall := func(c *wireClient) func() time.Duration {
				return func() time.Duration {
					start := time.Now()
					c.call("echo", arguments)
					reply := c.receive()
					took := time.Since(start)
					harness.Contains(b, reply, arguments)
					return took
				}
			}
			gateway := shakeHands(b, behind())
			reportAdded(b, timeCall(shakeHands(b, direct())), timeCall(gateway))
			b.ReportMetric(residentMB(b, gateway.Cmd.Process.Pid), "gateway-MB")
		})
	}
}

// BenchmarkGatewayStart measures from the start of the process to the end of the handshake.
func BenchmarkGatewayStart(b *testing.B) {
	direct, behind := bothWays(b)
	timeStart := func(command func() *exec.Cmd) func() time.Duration {
		return func() time.Duration {
			cmd := command()
			start := time.Now()
			c := shakeHands(b, cmd)
			took := time.Since(start)
			c.hangUp()
			c.Wait()
			return took
		}
	}
	reportAdded(b, timeStart(direct), timeStart(behind))
}

// BenchmarkGatewayFirstCall compares the call that starts server-everything with that server's own start and first call.
func BenchmarkGatewayFirstCall(b *testing.B) {
	script := filepath.Join(harness.OptIn(b, "PLUGRACK_TEST_NODE_MODULES"), "@modelcontextprotocol/server-everything/dist/index.js")
	node, err := exec.LookPath("node")
	if err != nil {
		b.Fatal(err)
	}
	u := harness.NewUser(b)
	installAcme(u, fmt.Sprintf(`{"db":{"command":%q,"args":[%q,"stdio"]}}`, node, script))
	firstCall := func(c *wireClient, start time.Time) time.Duration {
		reply := c.result("echo", `{"message":"first"}`)
		took := time.Since(start)
		harness.Contains(b, reply, "Echo: first")
		c.finish()
		return took
	}
	behind := func() time.Duration {
		c := connected(u, "acme", "db")
		c.list()
		return firstCall(c, time.Now())
	}
	behind() // leaves the record
	reportAdded(b, func() time.Duration {
		start := time.Now()
		return firstCall(shakeHands(b, u.Program(node, script, "stdio")), start)
	}, behind)
}

func residentMB(b *testing.B, pid int) float64 {
	out, err := exec.CommandContext(b.Context(), "ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	if err != nil {
		b.Fatal(err)
	}
	kib, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	if err != nil {
		b.Fatal(err)
	}
	return kib * 1024 / 1e6
}
