package style

import (
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
)

func TestCleanKeepsForeignTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31merror\x1b[0m: no": "error: no",
		"one\r\ntwo\tthree":          "one two three",
		"safe\u202egnp.exe":          "safegnp.exe",
		"echo \x1b]0;x; rm -r data":  "echo ]0;x; rm -r data",
		"\x1b[2Jwiped\x07\u009b":     "[2Jwiped",
		"bad \xff byte, 日本語":         "bad \ufffd byte, 日本語",
	} {
		if got := Clean(text); got != want {
			t.Errorf("Clean(%q) = %q, want %q", text, got, want)
		}
	}
	if diff := cmp.Diff([]string{"a", "    b", "", "c"}, CleanLines("a\r\n\tb\r\n\r\nc\r\n")); diff != "" {
		t.Error(diff)
	}
}

func TestNoLineOutgrowsItsWidth(t *testing.T) {
	theme := New(Options{Attributes: true, Color: true, Unicode: true})
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "word", " ", "-", "--", "日本語", "e\u0301", "🙂", "\x1b[31m", "\x1b", "\n", "\u202e"}))
	rapid.Check(t, func(t *rapid.T) {
		text := Clean(strings.Join(pieces.Draw(t, "text"), ""))
		width := rapid.IntRange(2, 30).Draw(t, "width")
		if strings.ContainsFunc(text, unicode.IsControl) {
			t.Fatalf("%q still has a control character", text)
		}
		if got := theme.Fit(theme.Bad.Render(text), width); Width(got) != width {
			t.Fatalf("Fit gave %q", got)
		}
		for _, line := range append(Wrap(text, width), theme.Spread(text, text, width)) {
			if Width(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
	})
}

func TestDetect(t *testing.T) {
	for _, test := range []struct {
		env      map[string]string
		terminal bool
		want     Options
	}{
		{map[string]string{"TERM": "screen", "CI": "1", "LANG": "en_US.utf8"}, true, Options{true, true, true}},
		{map[string]string{"NO_COLOR": "1", "LC_ALL": "C", "LANG": "C.UTF-8"}, true, Options{Attributes: true}},
		{map[string]string{"TERM": "dumb"}, true, Options{}},
		{map[string]string{"LANG": "C.UTF-8"}, false, Options{Unicode: true}},
	} {
		if got := Detect(func(name string) string { return test.env[name] }, test.terminal); got != test.want {
			t.Errorf("Detect(%v) = %+v, want %+v", test.env, got, test.want)
		}
	}
}

func TestUnits(t *testing.T) {
	now := time.Now()
	got := []string{
		Age(time.Time{}, now), Age(now.Add(-12*time.Second), now), Age(now.Add(-90*time.Minute), now), Age(now.Add(-72*time.Hour), now),
		Took(11 * time.Millisecond), Took(900 * time.Millisecond), Countdown(102 * time.Second), Countdown(-time.Second),
		Size(512), Size(1258291),
	}
	want := []string{"never", "just now", "1h ago", "3d ago", "11ms", "0.9s", "1:42", "0:00", "512 B", "1.2 MiB"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
