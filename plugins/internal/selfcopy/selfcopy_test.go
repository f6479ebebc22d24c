package selfcopy

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnOlderBinaryLeavesTheCopyOfANewerOne(t *testing.T) {
	c := New(t.TempDir(), filepath.Join(t.TempDir(), "plugrack"))
	for _, step := range []struct {
		release    []int
		text, want string
	}{
		{nil, "unknown", "unknown"},
		{[]int{2, 0, 0}, "the newest", "the newest"},
		{[]int{1, 9, 0}, "older", "the newest"},
	} {
		c.build = func() build { return build{Release: step.release} }
		if err := os.WriteFile(c.executable, []byte(step.text), 0o700); err != nil {
			t.Fatal(err)
		}
		link, err := c.Ensure()
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(link); string(got) != step.want {
			t.Errorf("after %s ran, the copy holds %q", step.text, got)
		}
	}
}
