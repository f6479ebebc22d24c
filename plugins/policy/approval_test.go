package policy

import (
	"slices"
	"testing"
)

func TestFieldsShowArgumentsAsWritten(t *testing.T) {
	for arguments, want := range map[string][]Field{
		`{"z":"a\nb","n":9007199254740993,"z":[1],"e":""}`:     {{"z", "a\nb"}, {"n", "9007199254740993"}, {"z", "[1]"}, {"e", `""`}},
		`{"path\u200b":"/tmp/a\u001b[1;2m\rb","l":["\u202e"]}`: {{`"path\u200b"`, `"/tmp/a\x1b[1;2m\rb"`}, {"l", `["\u202e"]`}},
		`["rm"]`: {{"arguments", `["rm"]`}},
		`null`:   nil,
	} {
		if got := (Approval{Arguments: []byte(arguments)}).Fields(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", arguments, got, want)
		}
	}
}
