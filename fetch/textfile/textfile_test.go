package textfile_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
	"github.com/plugrack/plugrack/fetch/textfile"
)

func TestReadGivesUTF8(t *testing.T) {
	for _, saved := range []string{"é!", "\xef\xbb\xbfé!", "\xff\xfe\xe9\x00!\x00", "\xfe\xff\x00\xe9\x00!"} {
		got, err := textfile.Read(fstest.MapFS{"f": {Data: []byte(saved)}}, "f", 6)
		if err != nil || string(got) != "é!" {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}

// understated gives a size of zero, as a file that is still growing may.
type understated struct{ fstest.MapFS }

func (u understated) Stat(string) (fs.FileInfo, error) { return u.MapFS.Stat("empty") }

func TestReadRefuses(t *testing.T) {
	fsys := fstest.MapFS{"big": {Data: []byte("12345")}, "pipe": {Mode: fs.ModeNamedPipe}, "dir/f": {}, "empty": {}}
	for name, want := range map[string]error{"big": textfile.ErrTooLarge, "pipe": textfile.ErrNotRegular, "dir": textfile.ErrNotRegular, "gone": fs.ErrNotExist} {
		if _, err := textfile.Read(fsys, name, 4); !errors.Is(err, want) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
	if _, err := textfile.Read(understated{fsys}, "big", 4); !errors.Is(err, textfile.ErrTooLarge) {
		t.Errorf("a file larger than it says: got %v", err)
	}
}

func TestJSONErrorsNameLineCauseAndCure(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": 1,\n\n}":          "f:2: JSON allows no trailing comma; remove it",
		"{\"a\": [1,\r\n]}":          "f:1: JSON allows no trailing comma; remove it",
		"{\n// note\n}":              "f:2: JSON allows no comments; remove this one",
		"{\"a\": 1\n\"b\": 2}":       "f:1: a comma is missing; add one",
		"{\n“a”: 1}":                 `f:2: JSON has no “ quotes; use straight double quotes (")`,
		"{\u00a0}":                   "f:1: not JSON: U+00A0 stands outside a string; remove it",
		`{"a": "C:\Users"}`:          `f:1: a backslash starts no JSON escape; write \\ for a backslash, or / in a path`,
		"{\"a\": \"b\n}":             `f:1: a string holds a raw line break or tab; close its quote, or write \n or \t`,
		"{\n\"a\": [":                "f:2: the JSON ends too early; close each bracket and quote",
		"```json\n{}\n```":           "f:1: JSON allows no Markdown fence; remove the lines of backticks",
		"{}\n{}":                     "f:2: more text follows the end of the JSON; remove it",
		" \n":                        "f:1: the file is empty; it must hold JSON",
		"{\x00}\x00":                 "f:1: the text holds a NUL byte, as UTF-16 does; save the file as UTF-8",
		"{\n\"a\": \"caf\xe9\"}":     "f:2: the text is not UTF-8; save the file as UTF-8",
		"{\n\"list\": \"one\"\n}":    `f:2: "list" holds a JSON string; make it a list`,
		"[]":                         "f:1: the top level holds a JSON array; make it an object",
		strings.Repeat("[", 100_000): "f:1: not JSON: invalid character '[' exceeded max depth; mend this line",
	} {
		var into struct {
			List []string `json:"list"`
		}
		if err := textfile.UnmarshalJSON("f", []byte(text), &into); err == nil || err.Error() != want {
			t.Errorf("%.40q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestValuesKeepTheirTextAndLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(rapid.String(), rapid.SliceOfN(rapid.String(), 1, 3)).Draw(t, "object")
		data, _ := json.MarshalIndent(want, "", rapid.SampledFrom([]string{"", "\t", " \r"}).Draw(t, "indent"))
		data = append([]byte("\n\n"), data...)
		top, err := textfile.ParseObject("f", data)
		if err != nil || len(top.Fields()) != len(want) {
			t.Fatalf("got %d fields, %v", len(top.Fields()), err)
		}
		lines := strings.Split(string(data), "\n")
		for key, list := range top.Members() {
			i := 0
			for item := range list.Items() {
				if item.Text() != want[key][i] || item.Line != list.Line+1+i || !strings.Contains(lines[item.Line-1], string(item.Raw)) {
					t.Fatalf("%q[%d] is %s on line %d", key, i, item.Raw, item.Line)
				}
				i++
			}
			if i != len(want[key]) {
				t.Fatalf("%q has %d items", key, i)
			}
		}
	})
}

// FuzzValue takes JSON apart and puts it together again, with encoding/json as the judge.
func FuzzValue(f *testing.F) {
	f.Add([]byte(`{"a\"}":[1,-2e3,true ,null,"\\",{"":[]},{}],"b" : {"c":"]\u00e9"},"b":0}`))
	f.Add([]byte(" {\t}\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var want any
		top, err := textfile.ParseObject("f", data)
		if err != nil || json.Unmarshal(data, &want) != nil {
			return
		}
		if got := rebuild(top); !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, want %#v", got, want)
		}
	})
}

func rebuild(v textfile.Value) any {
	switch v.Kind() {
	case textfile.Object:
		object := map[string]any{}
		for key, member := range v.Fields() {
			object[key] = rebuild(member)
		}
		return object
	case textfile.List:
		list := []any{}
		for item := range v.Items() {
			list = append(list, rebuild(item))
		}
		return list
	case textfile.Number:
		number, _ := strconv.ParseFloat(v.Text(), 64)
		return number
	case textfile.String:
		return v.Text()
	case textfile.Bool:
		return v.True()
	default:
		return nil
	}
}
