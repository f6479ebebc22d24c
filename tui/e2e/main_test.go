// Package e2e tests plugrack as its users meet it: the real binary, in a
// throwaway home, through pipes and on a pty. It holds only tests.
package e2e

import (
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
