// Package agents tests plugrack with the vendors' own agents, on a mock model. A native install is
// the oracle: most tests run once on each side, and expect the same of both.
//
// The tests need PLUGRACK_TEST_NODE_MODULES, and loopback as the only network.
package agents

import (
	"os"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestMain(m *testing.M) {
	if era := os.Getenv(serverVariable); era != "" {
		serveTools(era, os.Args[1:])
		return
	}
	harness.Main(m)
}
