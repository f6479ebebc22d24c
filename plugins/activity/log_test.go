package activity

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

func texts(events []Event) []string {
	var all []string
	for _, e := range events {
		all = append(all, e.Text)
	}
	return all
}

func tail(t testing.TB, b *Board, q Query) []string {
	t.Helper()
	events, _, err := b.Tail(q)
	if err != nil {
		t.Fatal(err)
	}
	return texts(events)
}

func TestTailSelects(t *testing.T) {
	b := Open(t.TempDir())
	b.Record(Event{Plugin: "a", Level: Debug, Text: "one"})
	b.Record(Event{Plugin: "a", Server: "db", Level: OK, Text: "Two\nlines"})
	b.Record(Event{Plugin: "<b>", Level: Error, Text: `three "a"`})
	for q, want := range map[Query][]string{
		{}:                      {"one", "Two\nlines", `three "a"`},
		{Limit: 1}:              {`three "a"`},
		{Plugin: "a", Limit: 1}: {"Two\nlines"},
		{Plugin: "<b>"}:         {`three "a"`},
		{Server: "db"}:          {"Two\nlines"},
		{Level: Info}:           {"Two\nlines", `three "a"`},
		{Text: "tWO"}:           {"Two\nlines"},
		{Plugin: "c"}:           nil,
	} {
		if got := tail(t, b, q); !slices.Equal(got, want) {
			t.Errorf("%+v: got %q", q, got)
		}
	}
}

func TestFollowerMissesNothingAcrossSegments(t *testing.T) {
	const writers = 4
	const each = 400
	dir := t.TempDir()
	padding := strings.Repeat(" ", 3000)
	var writing sync.WaitGroup
	for w := range writers {
		writing.Go(func() {
			b := Open(dir)
			for i := range each {
				b.Record(Event{Plugin: strconv.Itoa(w), Text: strconv.Itoa(i) + padding})
			}
		})
	}
	done := make(chan struct{})
	go func() { writing.Wait(); close(done) }()

	next := map[string]int{}
	var cursor Cursor
	for finished := false; !finished; {
		select {
		case <-done:
			finished = true
		default:
		}
		events, after, err := Open(dir).Since(cursor, Query{})
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range events {
			if e.Text != strconv.Itoa(next[e.Plugin])+padding {
				t.Fatalf("writer %s: got %.9q, want %d", e.Plugin, e.Text, next[e.Plugin])
			}
			next[e.Plugin]++
		}
		cursor = after
	}
	if want := "map[0:400 1:400 2:400 3:400]"; fmt.Sprint(next) != want || cursor.segment < 3 {
		t.Errorf("read %v, up to segment %d", next, cursor.segment)
	}
}

func TestLogIsBounded(t *testing.T) {
	dir := t.TempDir()
	busy := Open(dir)
	idle := Open(dir)
	idle.Record(Event{Text: "first"})
	for range 2 * keptSegments {
		if err := os.Truncate(busy.segmentPath(max(1, busy.segment.Load())), segmentSize); err != nil {
			t.Fatal(err)
		}
		busy.Record(Event{Text: strings.Repeat("é", maxEventText)})
	}
	idle.Record(Event{Text: "last"})
	segments, _ := busy.segments()
	if got := tail(t, busy, Query{Limit: 2}); len(segments) != keptSegments || len(got[0]) > maxEventText+3 || got[1] != "last" {
		t.Errorf("kept %d segments, ending in %.20q", len(segments), got)
	}
}

func TestTornLineCostsOnlyItself(t *testing.T) {
	b := Open(t.TempDir())
	b.Record(Event{Text: "before"})
	if err := b.appendTo(1, []byte(`{"time":"20`)); err != nil {
		t.Fatal(err)
	}
	b.Record(Event{Text: "after"})
	if got := tail(t, b, Query{}); len(got) != 3 || !strings.Contains(got[1], "damaged") || got[2] != "after" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkRecord(b *testing.B) {
	board := Open(b.TempDir())
	for b.Loop() {
		board.Record(Event{Plugin: "github", Server: "api", Agent: "codex", Text: "get_pull_request allowed by rule"})
	}
}

func BenchmarkTailOf100000(b *testing.B) {
	board := Open(b.TempDir())
	for i := range 100_000 {
		board.Record(Event{Plugin: fmt.Sprint("plugin-", i%1000), Server: "api", Text: "get_pull_request allowed by rule"})
	}
	for name, q := range map[string]Query{"last-200": {Limit: 200}, "one-plugin": {Plugin: "plugin-7"}, "all": {}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				tail(b, board, q)
			}
		})
	}
}
