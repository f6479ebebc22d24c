package conffile

import (
	"slices"
	"testing"
)

func TestAnItemAddedAndDroppedLeavesTheSameBytes(t *testing.T) {
	for _, text := range []string{
		`{"rules": []}`,
		`{"rules": ["a", 1]}`,
		"{\r\n  \"rules\": [\r\n    \"a\" // why\r\n  ]\r\n}\r\n",
		"{\n  \"rules\": [\n    // first\n    \"a\",\n  ],\n}\n",
	} {
		path := file(t, "settings.json", text)
		added := edit(t, path, AddItem(`say "b"`, "rules"))
		got, err := Read[struct{ Rules []any }](path)
		if err != nil || !slices.Contains(got.Rules, any(`say "b"`)) {
			t.Errorf("read %v, %v from:\n%s", got, err, added)
		}
		if after := edit(t, path, DropItem(`say "b"`, "rules")); after != text {
			t.Errorf("%q became %q", text, after)
		}
	}
}

func TestAPathLeadsThroughAListByAValue(t *testing.T) {
	path := file(t, "config.json", `{"all": [{"at": "/a", "on": true}, {"at": "/b", "on": true}]}`)
	got := edit(t, path, Set(false, "all", "/b", "on"), Set(false, "all", "/c", "on"))
	if want := `{"all": [{"at": "/a", "on": true}, {"at": "/b", "on": false}]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
