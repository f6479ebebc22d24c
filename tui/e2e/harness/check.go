package harness

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// Timeout bounds every wait. It is long because a passing test never reaches it.
const Timeout = 60 * time.Second

// WaitFor fails the test unless cond comes to hold.
func WaitFor(t testing.TB, what string, cond func() bool) {
	t.Helper()
	if !Eventually(cond) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

// Eventually reports whether cond comes to hold in time.
func Eventually(cond func() bool) bool {
	tick := time.NewTicker(10 * time.Millisecond)
	defer tick.Stop()
	for deadline := time.Now().Add(Timeout); !cond(); <-tick.C {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// Contains fails the test unless text holds each of wants.
func Contains(t testing.TB, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Fatalf("no %q in:\n%s", want, text)
		}
	}
}

// OptIn returns the value of the variable that turns a test on, or skips the test.
func OptIn(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Skipf("set %s to run this test", variable)
	}
	return value
}

// ReportTimes reports the median and the 95th percentile in place of the mean.
func ReportTimes(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
}
