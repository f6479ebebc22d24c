package gateway

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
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
