package paths

import "testing"

func TestAFolderHoldsItselfAndWhatIsBelowIt(t *testing.T) {
	for name, want := range map[string]bool{"a/b": true, "a/b/c": true, "a/b/..c": true, "a": false, "a/bc": false, "c/a/b": false} {
		if got := Under("a/b", name); got != want || !Under(".", name) {
			t.Errorf("Under(a/b, %s) = %t", name, got)
		}
		if _, got := Inside("/a/b", "/"+name); got != want {
			t.Errorf("Inside(/a/b, /%s) = %t", name, got)
		}
	}
	if _, ok := Inside("", "a"); ok {
		t.Error("a folder that is not known holds a path")
	}
}
