package agents

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

const serverCopies = 10

// copyVariable tells the copies of a server apart, which an agent would otherwise merge.
const copyVariable = "BENCH_COPY"

// BenchmarkTenServers runs sessions with ten copies of server-everything, installed natively and through plugrack.
// It reports the medians of the time to the first model request, and of the memory that the servers then hold.
func BenchmarkTenServers(b *testing.B) {
	script := filepath.Join(harness.OptIn(b, "PLUGRACK_TEST_NODE_MODULES"), "@modelcontextprotocol/server-everything/dist/index.js")
	node, err := exec.LookPath("node")
	if err != nil {
		b.Fatal(err)
	}
	plugins := map[string]files{}
	for i := range serverCopies {
		plugins[fmt.Sprint("p", i)] = files{".mcp.json": fmt.Sprintf(
			`{"mcpServers": {"s%d": {"command": %q, "args": [%q, "stdio"], "env": {%q: "%[1]d"}}}}`, i, node, script, copyVariable)}
	}
	m := newMarket(b, plugins)
	for _, a := range []*agent{codex, claude} {
		b.Run(a.name, func(b *testing.B) {
			native := newSide(b, m, a, true)
			through := newSide(b, m, a, false)
			for _, s := range []*side{native, through} {
				s.install(m.names...)
				s.measure() // the first session leaves the records, and the agent's own caches
			}
			var without, with []sessionCost
			for b.Loop() {
				without = append(without, native.measure())
				with = append(with, through.measure())
			}
			if want := without[0].tools; len(want) < 100 || !slices.Equal(with[0].tools, want) {
				b.Fatalf("natively the tools are %v, and through plugrack %v", want, with[0].tools)
			}
			b.ReportMetric(0, "ns/op")
			for name, costs := range map[string][]sessionCost{"native": without, "plugrack": with} {
				b.ReportMetric(median(costs, func(c sessionCost) float64 { return c.wait.Seconds() * 1000 }), name+"-ms")
				b.ReportMetric(median(costs, func(c sessionCost) float64 { return c.megabytes }), name+"-MB")
			}
		})
	}
}

type sessionCost struct {
	wait      time.Duration
	megabytes float64
	tools     []string
}

func (s *side) measure() sessionCost {
	start := time.Now()
	run := s.startAllowing(s.agent)
	defer run.finish()
	cost := sessionCost{wait: time.Since(start)}
	// Claude Code waits only briefly, and offers a late server's tools in a later request.
	harness.WaitFor(s.T, "the tools of all servers", func() bool {
		complete := len(run.toolsEnding("__echo")) == serverCopies
		if !complete {
			run.call(s.agent.shell("sleep 0.2"))
		}
		return complete
	})
	cost.megabytes = serverMegabytes(s.T, run.process.Cmd.Process.Pid)
	for _, tool := range run.tools {
		if strings.HasPrefix(tool.String(), "mcp__") {
			cost.tools = append(cost.tools, tool.String())
		}
	}
	slices.Sort(cost.tools)
	return cost
}

func median(costs []sessionCost, of func(sessionCost) float64) float64 {
	values := make([]float64, len(costs))
	for i, cost := range costs {
		values[i] = of(cost)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

var proportionalSize = regexp.MustCompile(`(?m)^Pss:\s+(\d+) kB`)

// serverMegabytes sums the proportional set sizes of the servers and gateways under an agent, so that shared pages count once.
func serverMegabytes(t testing.TB, pid int) float64 {
	var total float64
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	if len(lists) == 0 {
		t.Skip("memory is read from Linux's /proc")
	}
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a thread may have ended
		for child := range strings.FieldsSeq(string(children)) {
			id, _ := strconv.Atoi(child)
			command, _ := os.ReadFile("/proc/" + child + "/cmdline")
			memory, _ := os.ReadFile("/proc/" + child + "/smaps_rollup")
			size := proportionalSize.FindSubmatch(memory)
			if size == nil {
				continue
			}
			total += serverMegabytes(t, id)
			if strings.Contains(string(command), "server-everything") || strings.Contains(string(command), "mcp\x00run") {
				kib, _ := strconv.ParseFloat(string(size[1]), 64)
				total += kib * 1024 / 1e6
			}
		}
	}
	return total
}
