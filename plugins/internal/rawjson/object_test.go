package rawjson

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
)

// jsonValue draws valid JSON, with all the punctuation that a string can hide.
func jsonValue(t *rapid.T, kind rune, depth int) string {
	space := func() string { return rapid.SampledFrom([]string{"", " ", "\t\r\n"}).Draw(t, "space") }
	var parts []string
	switch kind {
	case '"':
		return space() + string(Encode(rapid.StringMatching(`[a"\\{}\[\]:,<é]{0,4}`).Draw(t, "string"))) + space()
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
		o, err := ParseObject(data)
		got := map[string]json.RawMessage{}
		for _, m := range o {
			got[m.Key] = m.Value
		}
		if err != nil || !reflect.DeepEqual(got, As[map[string]json.RawMessage](data)) || Digest(o.JSON()) != Digest(data) {
			t.Fatalf("%q reads as %q, %v", data, o, err)
		}
	})
}
