package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// BenchmarkCommands times whole processes of the real binary.
func BenchmarkCommands(b *testing.B) {
	const plugin = "review-review-0"
	atBothScales(b, func(b *testing.B, u *harness.User) {
		for _, args := range [][]string{
			{"search", "--json"}, {"search", "datrev"}, {"list", "--json"}, {"info", plugin}, {"skills"}, {"logs", plugin},
			{"call", plugin, "list_notes"}, {"enable", plugin}, {"update", "--check"}, {"lock"}, {"doctor"}, {"status"},
		} {
			b.Run(strings.Join(args, " "), func(b *testing.B) {
				var times []time.Duration
				for b.Loop() {
					began := time.Now()
					if r := u.Run(args...); r.Code != 0 {
						b.Fatal(r)
					}
					times = append(times, time.Since(began))
				}
				harness.ReportTimes(b, times)
			})
		}
	})
}
