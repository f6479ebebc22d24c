package fault_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plugrack/plugrack/plugins/fault"
)

func TestEachJoinedErrorKeepsItsFix(t *testing.T) {
	off := fault.Disabled.Errorf("notes is off").With(fault.Enable, "notes")
	gone := fault.With(fmt.Errorf("read: %w", fs.ErrNotExist), fault.Repair.Of())
	both := fmt.Errorf("%w, and %w", errors.New("a"), errors.New("b"))
	err := errors.Join(fmt.Errorf("call: %w", off), errors.Join(gone, both))

	want := []fault.Problem{
		{Cause: "call: notes is off", Fix: fault.Enable.Of("notes")},
		{Cause: "read: file does not exist", Fix: fault.Repair.Of()},
		{Cause: "a, and b"},
	}
	if diff := cmp.Diff(want, fault.Problems(err)); diff != "" {
		t.Error(diff)
	}
	if !errors.Is(err, fault.Disabled) || !errors.Is(err, fs.ErrNotExist) || errors.Is(err, fault.Unknown) {
		t.Errorf("the kinds of %v are wrong", err)
	}
}

func TestACommandQuotesForeignNames(t *testing.T) {
	for want, fix := range map[string]fault.Fix{
		`run plugrack login 'notes/it'\''s $(x)'`:    fault.Login.Of("notes/it's $(x)"),
		"run plugrack agent connect claude or codex": fault.Connect.Of("claude", "codex"),
	} {
		if got := fix.Command(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestANearNameTakesThePlaceOfTheFix(t *testing.T) {
	known := []string{"notes", "tracker"}
	if fix := fault.FixOf(fault.NotFound("plugin", "nots", known, fault.List.Of())); fix.Action != "" {
		t.Errorf("a slip has the fix %v", fix)
	}
	if fix := fault.FixOf(fault.NotFound("plugin", "weather", known, fault.List.Of())); fix.Action != fault.List {
		t.Errorf("an unknown name has the fix %v", fix)
	}
}
