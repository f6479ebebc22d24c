package activity

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/safefile"
)

// The log is a run of numbered segments. A full one is never written to again,
// so a reader that has reached its end can go on to the next and miss nothing.
const (
	segmentSize  = 2 << 20
	keptSegments = 10
	segmentExt   = ".jsonl"
	maxEventText = 4 << 10
)

// Cursor is a place in the log. The zero value is its start.
type Cursor struct{ segment, offset int64 }

// Record adds e to the log, at the present time and at Info unless e says otherwise.
// A log that cannot be written must not stop the work it describes, so faults are dropped.
func (b *Board) Record(e Event) {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	e.Level = cmp.Or(e.Level, Info)
	e.Text = redact.Text(e.Text)
	if len(e.Text) > maxEventText {
		e.Text = strings.ToValidUTF8(e.Text[:maxEventText], "") + "..."
	}
	line, err := json.Marshal(e)
	if err != nil {
		return
	}
	// The leading newline ends a line that a full disk cut short.
	line = slices.Concat([]byte("\n"), line, []byte("\n"))
	for range keptSegments {
		if b.appendTo(b.segment.Load(), line) == nil || b.findRoom() != nil {
			return
		}
	}
}

var errSegmentFull = errors.New("log segment is full")

func (b *Board) appendTo(segment int64, line []byte) error {
	f, err := os.OpenFile(b.segmentPath(segment), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	unlock, err := safefile.LockFile(f, safefile.Exclusive)
	if err != nil {
		return err
	}
	defer unlock()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if info.Size() >= segmentSize {
		return errSegmentFull
	}
	_, err = f.Write(line)
	return err
}

// findRoom moves to the newest segment, starting one if need be, and drops the oldest.
func (b *Board) findRoom() error {
	if err := os.MkdirAll(b.logDir, 0o700); err != nil {
		return err
	}
	segments, err := b.segments()
	if err != nil {
		return err
	}
	next := int64(1)
	if len(segments) > 0 {
		next = segments[len(segments)-1]
		if info, err := os.Stat(b.segmentPath(next)); err == nil && info.Size() >= segmentSize {
			next++
		}
	}
	for _, old := range segments {
		if old <= next-keptSegments {
			_ = os.Remove(b.segmentPath(old))
		}
	}
	f, err := os.OpenFile(b.segmentPath(next), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	b.segment.Store(next)
	return f.Close()
}

// Tail returns the newest events that q selects, oldest first, and the place to follow from.
// It reads backwards, and no further than q.Limit needs.
func (b *Board) Tail(q Query) ([]Event, Cursor, error) {
	segments, err := b.segments()
	if err != nil {
		return nil, Cursor{}, err
	}
	events := []Event{}
	wanted := func() bool { return q.Limit <= 0 || len(events) < q.Limit }
	filter := newLineFilter(q)
	var end Cursor
	for i := len(segments) - 1; i >= 0 && wanted(); i-- {
		lines, err := b.readLines(Cursor{segment: segments[i]})
		if err != nil {
			return nil, Cursor{}, err
		}
		if i == len(segments)-1 {
			end = Cursor{segments[i], int64(len(lines))}
		}
		for len(lines) > 0 && wanted() {
			start := bytes.LastIndexByte(lines[:len(lines)-1], '\n') + 1
			if e, ok := filter.decode(lines[start:]); ok {
				events = append(events, e)
			}
			lines = lines[:start]
		}
	}
	slices.Reverse(events)
	return events, end, nil
}

// Since returns the events that q selects after from, and the place to go on from.
func (b *Board) Since(from Cursor, q Query) ([]Event, Cursor, error) {
	segments, err := b.segments()
	if err != nil {
		return nil, from, err
	}
	var events []Event
	filter := newLineFilter(q)
	for _, segment := range segments {
		if segment < from.segment {
			continue
		}
		if segment > from.segment {
			from = Cursor{segment: segment}
		}
		lines, err := b.readLines(from)
		if err != nil {
			return events, from, err
		}
		from.offset += int64(len(lines))
		for line := range bytes.Lines(lines) {
			if e, ok := filter.decode(line); ok {
				events = append(events, e)
			}
		}
	}
	return events, from, nil
}

// readLines returns the whole lines from a place to the end of its segment.
func (b *Board) readLines(from Cursor) ([]byte, error) {
	f, err := os.Open(b.segmentPath(from.segment))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // dropped since it was listed
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, max(0, info.Size()-from.offset))
	n, err := f.ReadAt(data, from.offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return data[:bytes.LastIndexByte(data[:n], '\n')+1], nil
}

// lineFilter passes over other plugins' lines without decoding them.
type lineFilter struct {
	query  Query
	plugin []byte
}

func newLineFilter(q Query) lineFilter {
	f := lineFilter{query: q}
	if q.Plugin != "" {
		f.plugin, _ = json.Marshal(q.Plugin) // a string always encodes
	}
	return f
}

func (f lineFilter) decode(line []byte) (e Event, selected bool) {
	if len(line) <= 1 || !bytes.Contains(line, f.plugin) {
		return e, false
	}
	if json.Unmarshal(line, &e) != nil {
		e = Event{Level: Warn, Text: "a damaged line of the log was passed over"}
	}
	return e, f.query.Matches(e)
}

func (b *Board) segments() ([]int64, error) {
	names, err := namesIn(b.logDir, segmentExt)
	var segments []int64
	for _, name := range names {
		if n, err := strconv.ParseInt(name, 10, 64); err == nil {
			segments = append(segments, n)
		}
	}
	slices.Sort(segments)
	return segments, err
}

func (b *Board) segmentPath(n int64) string {
	return filepath.Join(b.logDir, fmt.Sprintf("%06d%s", n, segmentExt))
}

// namesIn lists the files of dir that end in ext, without it. A missing folder has none.
func namesIn(dir, ext string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ext); ok {
			names = append(names, name)
		}
	}
	return names, err
}
