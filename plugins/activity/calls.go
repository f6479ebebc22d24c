package activity

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"
)

// AllowedBy stands between the tool and the reason in the event of a call that reached its server.
const AllowedBy = " allowed by "

// Calls visits the logged calls of tools, oldest first. It returns the time before
// which the log has dropped its events, which is zero if it has dropped none.
func (b *Board) Calls(visit func(Event)) (start time.Time, err error) {
	segments, err := b.segments()
	if err != nil {
		return start, err
	}
	for _, segment := range segments {
		lines, err := b.readLines(Cursor{segment: segment})
		if err != nil {
			return start, err
		}
		for line := range bytes.Lines(lines) {
			seeksStart := start.IsZero() && segments[0] > 1
			var e Event
			if !seeksStart && !bytes.Contains(line, []byte(AllowedBy)) || json.Unmarshal(line, &e) != nil {
				continue
			}
			if seeksStart {
				start = e.Time
			}
			// A server's own output may hold any words, but has no duration.
			if e.Server != "" && e.Took > 0 && strings.Contains(e.Text, AllowedBy) {
				visit(e)
			}
		}
	}
	return start, nil
}
