package widget

import "slices"

// Line is a line of an outline. The cursor can rest on those that have a Key.
type Line struct {
	Text string
	Key  string
}

// Outline is a text with a cursor that steps between some of its lines. Where
// the next such line is out of sight it scrolls, so that no text is skipped.
type Outline struct {
	lines  []Line
	key    string
	top    int
	height int
}

// Set replaces the lines. The cursor stays with its key, or goes to the first.
func (o *Outline) Set(lines []Line) {
	o.lines = lines
	if o.cursor() < 0 {
		o.key = ""
		if first := o.next(-1, 1); first >= 0 {
			o.key = lines[first].Key
		}
	}
}

// Key returns the key of the line under the cursor, or "" if no line has one.
func (o *Outline) Key() string { return o.key }

// Select puts the cursor on the line with this key, and brings it into sight.
func (o *Outline) Select(key string) {
	o.key = key
	if at := o.cursor(); at >= 0 && !o.inSight(at) {
		o.top = max(at-o.height/2, 0)
	}
}

// Move takes some steps down, or up if negative.
func (o *Outline) Move(steps int) {
	direction := 1
	if steps < 0 {
		direction = -1
		steps = -steps
	}
	at := o.cursor()
	for range min(steps, 2*len(o.lines)) {
		next := o.next(at, direction)
		if !o.inSight(next) {
			o.scroll(direction)
		}
		if o.inSight(next) {
			at = next
			o.key = o.lines[next].Key
		}
	}
}

// Page returns the number of lines that were last in sight.
func (o *Outline) Page() int { return o.height }

// View returns the lines in sight, and whether more follow.
func (o *Outline) View(height int) (lines []Line, more bool) {
	o.height = height
	o.scroll(0)
	end := min(o.top+height, len(o.lines))
	return o.lines[o.top:end], end < len(o.lines)
}

func (o *Outline) scroll(lines int) { o.top = max(min(o.top+lines, len(o.lines)-o.height), 0) }

func (o *Outline) inSight(i int) bool { return i >= o.top && i < o.top+o.height }

func (o *Outline) cursor() int {
	return slices.IndexFunc(o.lines, func(l Line) bool { return l.Key != "" && l.Key == o.key })
}

// next returns the nearest line with a key beyond from, or -1.
func (o *Outline) next(from, direction int) int {
	for i := from + direction; i >= 0 && i < len(o.lines); i += direction {
		if o.lines[i].Key != "" {
			return i
		}
	}
	return -1
}
