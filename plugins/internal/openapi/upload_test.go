package openapi

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

// echoParts answers with the parts of a multipart form, and echoes any other request.
func echoParts(w http.ResponseWriter, r *http.Request) {
	form, err := r.MultipartReader()
	if err != nil {
		echo(w, r)
		return
	}
	for part, err := form.NextPart(); err == nil; part, err = form.NextPart() {
		content, _ := io.ReadAll(part)
		fmt.Fprintf(w, "[%s|%s|%s|%q]", part.FormName(), part.FileName(), part.Header.Get("Content-Type"), content)
	}
}

func TestUploads(t *testing.T) {
	c := serve(t, echoParts)
	form := func(file string) string {
		return `/: {post: {requestBody: {content: {multipart/form-data: {schema: {properties: {file: ` + file + `, tags: {}}}}}}}}`
	}
	whole := func(mediaType string) string {
		return `/: {put: {requestBody: {content: {'` + mediaType + `': {schema: {type: string, format: binary}}}}}}`
	}
	const (
		binary  = `{type: string, format: binary}`
		fastAPI = `{type: string, contentMediaType: application/octet-stream}`
		notes   = `[file|file|application/octet-stream|"notes"]`
		picture = `"data:image/png;name=../a b.png;base64,iVAA/w=="`
	)
	for _, tc := range []struct{ name, paths, arguments, want string }{
		{"format: binary", form(binary), `{"file":"notes","tags":["a","b"]}`, notes + `[tags|||"a"][tags|||"b"]`},
		{"contentMediaType", form(fastAPI), `{"file":"notes"}`, notes},
		{"an optional file", form(`{anyOf: [` + fastAPI + `, {type: "null"}]}`), `{"file":"notes"}`, notes},
		{"several files", form(`{type: array, items: ` + fastAPI + `}`), `{"file":["notes","notes"]}`, notes + notes},
		{"text in Base64 is no file", form(`{type: string, contentMediaType: image/png, contentEncoding: base64}`), `{"file":"AA=="}`, `[file|||"AA=="]`},
		{"a data URL", form(binary), `{"file":` + picture + `}`, `[file|a b.png|image/png|"\x89P\x00\xff"]`},
		{"a path is only text", form(binary), `{"file":"upload_test.go"}`, `[file|file|application/octet-stream|"upload_test.go"]`},
		{"bad Base64", form(binary), `{"file":"data:;base64,!"}`, "error: invalid arguments: a file's data URL does not hold valid Base64"},
		{"a whole body", whole("application/octet-stream"), `{"body":"data:image/png;base64,/w=="}`, "PUT /v1/ | Content-Type: application/octet-stream | \uFFFD"},
		{"a body of any picture", whole("image/*"), `{"body":"data:image/gif;base64,R0lG"}`, "PUT /v1/ | Content-Type: image/gif | GIF"},
		{"a body of any type", whole("*/*"), `{"body":"notes"}`, "PUT /v1/ | Content-Type: application/octet-stream | notes"},
	} {
		if got := call(t, c, tc.paths, tc.arguments); got != tc.want {
			t.Errorf("%s:\ngot  %s\nwant %s", tc.name, got, tc.want)
		}
	}
	if schema := string(convert(t, "paths: {"+form(fastAPI)+"}").Operations[0].InputSchema); !strings.Contains(schema, fileHint) {
		t.Errorf("the model is not told how to give a file: %s", schema)
	}
}
