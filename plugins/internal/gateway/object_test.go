package gateway

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/policy"
)

var jsonPieces = []string{
	"{", "}", "[", "]", ",", ":", " ", "\r", "1", "null", "{}", `"id":1`, `"ID":2`, `"params":`, `"Params":`,
	`"method":"tools/call"`, `"method":"ping"`, `"METHOD":"tools/call"`, `"name":"a"`, `"name":"b"`, `"nAme":"c"`,
}

// jsonValue draws valid JSON, with all the punctuation that a string can hide.
func jsonValue(t *rapid.T, kind rune, depth int) string {
	space := func() string { return rapid.SampledFrom([]string{"", " ", "\t\r\n"}).Draw(t, "space") }
	var parts []string
	switch kind {
	case '"':
		return space() + string(encode(rapid.StringMatching(`[a"\\{}\[\]:,<é]{0,4}`).Draw(t, "string"))) + space()
	case '0':
		return space() + rapid.SampledFrom([]string{"-1.0e3", "null", "true"}).Draw(t, "literal") + space()
	}
	for range rapid.IntRange(0, depth).Draw(t, "length") {
		part := jsonValue(t, rapid.RuneFrom([]rune(`"0{[`)).Draw(t, "kind"), depth-1)
		if kind == '{' {
			part = jsonValue(t, '"', 0) + ":" + part
		}
		parts = append(parts, part)
	}
	return space() + string(kind) + strings.Join(parts, ",") + space() + map[rune]string{'{': "}", '[': "]"}[kind] + space()
}

func TestObjectAgreesWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := []byte(jsonValue(t, '{', 4))
		o, err := parseObject(data)
		got := map[string]json.RawMessage{}
		for _, m := range o {
			got[m.key] = m.value
		}
		if err != nil || !reflect.DeepEqual(got, as[map[string]json.RawMessage](data)) || rawjson.Digest(o.json()) != rawjson.Digest(data) {
			t.Fatalf("%q reads as %q, %v", data, o, err)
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
