package style

import (
	"fmt"
	"time"
)

// Age says how long before now something happened: "just now", "12m ago",
// "3d ago", or "never" for the zero time. It has no seconds, so that an idle
// screen has nothing to redraw.
func Age(then, now time.Time) string {
	const day = 24 * time.Hour
	switch d := now.Sub(then); {
	case then.IsZero():
		return "never"
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%dm ago", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%dh ago", d/time.Hour)
	default:
		return fmt.Sprintf("%dd ago", d/day)
	}
}

// Took formats how long some work ran: "11ms", "0.9s", "2m5s", or "" for zero.
func Took(d time.Duration) string {
	switch {
	case d <= 0:
		return ""
	case d < 100*time.Millisecond:
		return fmt.Sprintf("%dms", max(d.Milliseconds(), 1))
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	default:
		return d.Round(time.Second).String()
	}
}

// Countdown formats the time that is left as "1:42".
func Countdown(left time.Duration) string {
	seconds := int(max(left, 0).Round(time.Second).Seconds())
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

// Size formats a number of bytes: "512 B", "1.2 MiB".
func Size(bytes int64) string {
	if bytes < 1<<10 {
		return fmt.Sprintf("%d B", bytes)
	}
	size := float64(bytes) / (1 << 10)
	units := "KMGT"
	for size >= 1<<10 && len(units) > 1 {
		size = size / (1 << 10)
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %ciB", size, units[0])
}
