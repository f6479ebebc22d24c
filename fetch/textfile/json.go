package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// EncodeJSON is json.MarshalIndent for people and models to read: "&&" stays "&&".
// With no indent it writes one line. The text ends with a newline.
func EncodeJSON(v any, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(v)
	return out.Bytes(), err
}

// UnmarshalJSON is json.Unmarshal whose every error is an *Error in the file called name.
// As there, a value of the wrong type does not keep the others from being stored.
func UnmarshalJSON(name string, data []byte, v any) error {
	if !utf8.Valid(data) {
		// encoding/json would put U+FFFD in a path or a command, and say nothing.
		_, valid, _ := transform.Bytes(encoding.UTF8Validator, data)
		return &Error{File: name, Line: lineAt(data, valid), Cause: "the text is not UTF-8", Hint: saveAsUTF8}
	}
	err := json.Unmarshal(data, v)
	if err == nil {
		return nil
	}
	fault := &Error{File: name, Cause: err.Error(), Err: err}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		var offset int
		offset, fault.Cause, fault.Hint = explainSyntax(data, syntax)
		fault.Line = lineAt(data, offset)
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		subject := "the top level"
		if mismatch.Field != "" {
			subject = fmt.Sprintf("%q", mismatch.Field)
		}
		fault.Line = lineAt(data, int(mismatch.Offset)-1)
		fault.Cause = fmt.Sprintf("%s holds a JSON %s", subject, mismatch.Value)
		fault.Hint = "make it " + jsonType(mismatch.Type)
	}
	return fault
}

const (
	saveAsUTF8 = "save the file as UTF-8"
	jsonSpace  = " \t\r\n"
)

// explainSyntax names the slips that people make in JSON, and finds where the slip is.
func explainSyntax(data []byte, err *json.SyntaxError) (offset int, cause, hint string) {
	if len(bytes.Trim(data, jsonSpace)) == 0 {
		return 0, "the file is empty", "it must hold JSON"
	}
	offset = min(max(int(err.Offset)-1, 0), len(data)-1)
	before := bytes.TrimRight(data[:offset], jsonSpace)
	char, _ := utf8.DecodeRune(data[offset:])
	says := func(context string) bool { return strings.Contains(err.Error(), context) }
	switch {
	case says("unexpected end"):
		return offset, "the JSON ends too early", "close each bracket and quote"
	case char == 0:
		return offset, "the text holds a NUL byte, as UTF-16 does", saveAsUTF8
	case says("in string escape") || says("hexadecimal"):
		return offset, "a backslash starts no JSON escape", `write \\ for a backslash, or / in a path`
	case says("in string literal"):
		return offset, "a string holds a raw line break or tab", `close its quote, or write \n or \t`
	case (char == '}' || char == ']') && bytes.HasSuffix(before, []byte(",")):
		return len(before) - 1, "JSON allows no trailing comma", "remove it"
	case char == '/' || char == '#':
		return offset, "JSON allows no comments", "remove this one"
	case char == '`':
		return offset, "JSON allows no Markdown fence", "remove the lines of backticks"
	case char == '\'' || char == '“' || char == '”' || char == '‘':
		return offset, fmt.Sprintf("JSON has no %c quotes", char), `use straight double quotes (")`
	case says("after top-level value"):
		return offset, "more text follows the end of the JSON", "remove it"
	case char == '"' && (says("after object key:value pair") || says("after array element")):
		return len(before) - 1, "a comma is missing", "add one"
	case char >= utf8.RuneSelf:
		return offset, fmt.Sprintf("not JSON: %#U stands outside a string", char), "remove it"
	}
	return offset, "not JSON: " + err.Error(), "mend this line"
}

func jsonType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return jsonType(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.Int:
		return "a whole number, in digits alone"
	default:
		return "a number"
	}
}
