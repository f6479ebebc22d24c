package widget

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestListKeepsItsCursorWithItsItemAndInSight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := NewList(strconv.Itoa)
		for range 20 {
			list.Move(rapid.IntRange(-30, 30).Draw(t, "move"))
			before, had := list.Current()
			items := rapid.SliceOfNDistinct(rapid.IntRange(0, 60), 1, 50, rapid.ID).Draw(t, "items")
			list.Set(items)
			current, _ := list.Current()
			if had && slices.Contains(items, before) && current != before {
				t.Fatalf("the cursor went from %d to %d", before, current)
			}
			height := rapid.IntRange(3, 20).Draw(t, "height")
			lines := list.View(height, func(i int) Row {
				return Row{Above: make([]string, items[i]%3), Line: strconv.Itoa(items[i]), Below: make([]string, items[i]%4)}
			})
			if len(lines) > height || !slices.Contains(lines, strconv.Itoa(current)) {
				t.Fatalf("%d is not among %q, for a height of %d", current, lines, height)
			}
		}
	})
}

func TestListDrawsOnlyRowsNearTheScreen(t *testing.T) {
	list := NewList(strconv.Itoa)
	list.Set(make([]int, 100_000))
	list.Move(50_000)
	drawn := 0
	list.View(20, func(int) Row {
		drawn++
		return Row{}
	})
	if drawn > 40 {
		t.Errorf("drew %d rows for a screen of 20", drawn)
	}
}

func TestOutlineSkipsNoLineAndNoKey(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var lines []Line
		for i, keyed := range rapid.SliceOfN(rapid.Bool(), 1, 60).Draw(t, "keyed") {
			lines = append(lines, Line{Text: strconv.Itoa(i)})
			if keyed {
				lines[i].Key = lines[i].Text
			}
		}
		var outline Outline
		outline.Set(lines)
		height := rapid.IntRange(1, 10).Draw(t, "height")
		shown := map[string]bool{}
		visited := map[string]bool{"": true}
		for range 2 * len(lines) {
			visible, _ := outline.View(height)
			for _, line := range visible {
				shown[line.Text] = true
			}
			visited[outline.Key()] = true
			outline.Move(1)
		}
		for _, line := range lines {
			if !shown[line.Text] || !visited[line.Key] {
				t.Fatalf("%+v was skipped", line)
			}
		}
	})
}

func TestLongTextScrollsAsIfLaidOutWhole(t *testing.T) {
	wrap := func(line string, _ int) []string { return strings.Split(line, ",") }
	rapid.Check(t, func(t *rapid.T) {
		var lines, whole []string
		for i, pieces := range rapid.SliceOfN(rapid.IntRange(1, 8), 1, 30).Draw(t, "pieces") {
			for piece := range pieces {
				whole = append(whole, fmt.Sprint(i, ".", piece))
			}
			lines = append(lines, strings.Join(whole[len(whole)-pieces:], ","))
		}
		text := NewLongText(strings.Join(lines, "\n"), wrap)
		height := rapid.IntRange(1, 12).Draw(t, "height")
		top := 0
		text.View(80, height)
		for _, rows := range rapid.SliceOf(rapid.SampledFrom([]int{-1 << 31, -9, -1, 1, 2, 9, 1 << 30})).Draw(t, "moves") {
			text.Move(rows)
			top = max(min(top+rows, len(whole)-height), 0)
			got := text.View(80, height)
			want := whole[top:min(top+height, len(whole))]
			if !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}
