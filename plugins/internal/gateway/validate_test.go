package gateway

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/policy"
)

var jsonPieces = []string{
	"{", "}", "[", "]", ",", ":", " ", "\r", "1", "null", "{}", `"id":1`, `"ID":2`, `"params":`, `"Params":`,
	`"method":"tools/call"`, `"method":"ping"`, `"METHOD":"tools/call"`, `"name":"a"`, `"name":"b"`, `"nAme":"c"`,
}

// encoding/json stands for a lax server here: it ignores case, and takes the last of two keys.
func FuzzAcceptedMessageHasOneReading(f *testing.F) {
	f.Add([]byte(toolCall(1, "read", `{}`)))
	for _, piece := range jsonPieces {
		f.Add([]byte(`{"id":1,"method":"tools/call","params":{"name":"a",` + piece + `}}`))
		f.Add([]byte(`{"id":1,"method":"ping","params":{"name":"a"},` + piece + `}`))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := jsonrpc.Parse(data)
		if err != nil || validate(m) != nil {
			return
		}
		var lax struct {
			Method string
			Params struct{ Name string }
		}
		_ = json.Unmarshal(m.Line, &lax) // a member of another type leaves the others set
		if !json.Valid(m.Line) || bytes.ContainsAny(m.Line, "\r\n") || lax.Method != m.Method ||
			m.Method == mcpclient.MethodCallTool && lax.Params.Name != m.Params.Text("name") {
			t.Fatalf("%q reads as %+v", m.Line, lax)
		}
	})
}

func TestFieldsShowArgumentsAsWritten(t *testing.T) {
	for arguments, want := range map[string][]policy.Field{
		`{"z":"a\nb","n":9007199254740993,"z":[1],"e":""}`:     {{"z", "a\nb"}, {"n", "9007199254740993"}, {"z", "[1]"}, {"e", `""`}},
		`{"path\u200b":"/tmp/a\u001b[1;2m\rb","l":["\u202e"]}`: {{`"path\u200b"`, `"/tmp/a\x1b[1;2m\rb"`}, {"l", `["\u202e"]`}},
		`["rm"]`: {{"arguments", `["rm"]`}},
		`null`:   nil,
	} {
		if got := (policy.Approval{Arguments: []byte(arguments)}).Fields(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", arguments, got, want)
		}
	}
}
