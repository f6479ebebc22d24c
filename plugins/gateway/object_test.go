package gateway

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var jsonPieces = []string{
	"{", "}", "[", "]", ",", ":", " ", "\r", "1", "null", "{}", `"id":1`, `"ID":2`, `"params":`, `"Params":`,
	`"method":"tools/call"`, `"method":"ping"`, `"METHOD":"tools/call"`, `"name":"a"`, `"name":"b"`, `"nAme":"c"`,
}

func TestParseObjectAgreesWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := []byte("{" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(jsonPieces), 0, 5).Draw(t, "pieces"), "") + "}")
		o, err := parseObject(data)
		if (err == nil) != json.Valid(data) {
			t.Fatalf("%q: %v", data, err)
		}
		if err == nil && digest(o.json()) != digest(data) {
			t.Fatalf("%q came back as %q", data, o.json())
		}
	})
}

// encoding/json stands for a lax server here: it ignores case, and takes the last of two keys.
func FuzzAcceptedMessageHasOneReading(f *testing.F) {
	f.Add([]byte(toolCall(1, "read", `{}`)))
	for _, piece := range jsonPieces {
		f.Add([]byte(`{"id":1,"method":"tools/call","params":{"name":"a",` + piece + `}}`))
		f.Add([]byte(`{"id":1,"method":"ping","params":{"name":"a"},` + piece + `}`))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := parseMessage(data)
		if err != nil || m.check() != nil {
			return
		}
		var lax struct {
			Method string
			Params struct{ Name string }
		}
		_ = json.Unmarshal(m.line, &lax) // a member of another type leaves the others set
		if !json.Valid(m.line) || bytes.ContainsAny(m.line, "\r\n") || lax.Method != m.method ||
			m.method == methodCallTool && lax.Params.Name != m.params.text("name") {
			t.Fatalf("%q reads as %+v", m.line, lax)
		}
	})
}

func TestFieldsShowArgumentsAsWritten(t *testing.T) {
	for arguments, want := range map[string][]Field{
		`{"z":"a\nb","n":9007199254740993,"z":[1],"e":""}`: {{"z", "a\nb"}, {"n", "9007199254740993"}, {"z", "[1]"}, {"e", `""`}},
		`["rm"]`: {{"arguments", `["rm"]`}},
		`null`:   nil,
	} {
		if got := (Approval{Arguments: []byte(arguments)}).Fields(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", arguments, got, want)
		}
	}
}
