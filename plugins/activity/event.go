package activity

import (
	"slices"
	"strings"
	"time"
)

// Level is the weight of an event.
type Level string

// The levels. OK marks a success, and filters as Info does.
const (
	Debug Level = "debug"
	Info  Level = "info"
	OK    Level = "ok"
	Warn  Level = "warn"
	Error Level = "error"
)

// atLeast reports whether l weighs as much as floor. Every level passes an empty floor.
func (l Level) atLeast(floor Level) bool { return l.weight() >= floor.weight() }

func (l Level) weight() int {
	switch l {
	case Info, OK:
		return 1
	case Warn:
		return 2
	case Error:
		return 3
	default:
		return 0
	}
}

// Event is one line of the log. Its text may be foreign: clean it before showing it.
type Event struct {
	Time   time.Time     `json:"time"`
	Level  Level         `json:"level"`
	Plugin string        `json:"plugin,omitempty"` // or a marketplace
	Server string        `json:"server,omitempty"`
	Also   []Ref         `json:"also,omitempty"` // the same server in other plugins
	Agent  string        `json:"agent,omitempty"`
	Text   string        `json:"text"`
	Took   time.Duration `json:"took,omitempty"`
}

// Query selects events. The zero value selects them all.
type Query struct {
	Plugin string
	Server string
	Level  Level  // this and above
	Text   string // a part of the text or of a name, in any case
	Limit  int    // the newest so many, for Tail
}

// Matches reports whether q selects e.
func (q Query) Matches(e Event) bool {
	named := q.names(Ref{Plugin: e.Plugin, Server: e.Server}) || slices.ContainsFunc(e.Also, q.names)
	if !named || !e.Level.atLeast(q.Level) {
		return false
	}
	if q.Text == "" {
		return true
	}
	words := strings.Join([]string{e.Plugin, e.Server, e.Agent, e.Text}, " ")
	return strings.Contains(strings.ToLower(words), strings.ToLower(q.Text))
}

func (q Query) names(ref Ref) bool {
	return (q.Plugin == "" || q.Plugin == ref.Plugin) && (q.Server == "" || q.Server == ref.Server)
}

// About returns q for one plugin, or for "plugin/server".
func (q Query) About(ref string) Query {
	q.Plugin, q.Server, _ = strings.Cut(ref, "/")
	return q
}
