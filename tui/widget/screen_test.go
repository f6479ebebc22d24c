package widget

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"pgregory.net/rapid"

	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
)

func TestScreenLeavesEachFrameOnTheTerminal(t *testing.T) {
	const width = 8
	line := rapid.SampledFrom([]string{"", "a", "bb", "ccc", "\x1b[7mdddd\x1b[0m", "日本語", "12345678"})
	rapid.Check(t, func(t *rapid.T) {
		height := rapid.IntRange(1, 9).Draw(t, "height")
		screen := NewScreen(width, height)
		terminal := vt.NewEmulator(width, height)
		fmt.Fprint(terminal, "debris")
		for _, lines := range rapid.SliceOfN(rapid.SliceOfN(line, 1, height), 1, 6).Draw(t, "frames") {
			frame := strings.Join(lines, "\n")
			fmt.Fprint(terminal, screen.Paint(frame))
			got := strings.TrimRight(terminal.String(), "\n")
			want := strings.TrimRight(ansi.Strip(frame), "\n")
			if got != want {
				t.Fatalf("the terminal shows %q, want %q", got, want)
			}
			if again := screen.Paint(frame); again != "" {
				t.Fatalf("an unchanged frame sent %q", again)
			}
		}
	})
}

func TestScreenSendsOnlyTheRowsThatScrollIn(t *testing.T) {
	rows := strings.Fields("row0 row1 row2 row3 row4 row5 row6 row7")
	frame := func(top int) string {
		return strings.Join(slices.Concat([]string{"head"}, rows[top:top+5], []string{"foot"}), "\n")
	}
	screen := NewScreen(20, 7)
	screen.Paint(frame(0))
	for _, step := range []struct {
		top  int
		want string
	}{{1, "row5"}, {3, "row6row7"}, {2, "row2"}} {
		if sent := ansi.Strip(screen.Paint(frame(step.top))); sent != step.want {
			t.Errorf("scrolling to %d sent %q, want %q", step.top, sent, step.want)
		}
	}
}
