package openapi

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/fault"
)

func serve(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	base, _ := url.Parse(server.URL + "/v1")
	return &Client{BaseURL: base, Unauthorized: func(key string) fault.Fix { return fault.Set.Of("acme", key) }}
}

// echo answers with the request that arrived.
func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprint(w, r.Method, " ", r.RequestURI)
	for _, name := range []string{"Authorization", "X-V", "Cookie", "Content-Type"} {
		if value := r.Header.Get(name); value != "" {
			fmt.Fprintf(w, " | %s: %s", name, value)
		}
	}
	if len(body) > 0 {
		fmt.Fprintf(w, " | %s", body)
	}
}

// call calls the one operation of paths. A tool error starts with "error: ".
func call(t *testing.T, c *Client, paths, arguments string) string {
	t.Helper()
	return callOperation(t, c, convert(t, "paths: {"+paths+"}").Operations[0], arguments)
}

func callOperation(t *testing.T, c *Client, op *Operation, arguments string) string {
	t.Helper()
	content, err := c.call(t.Context(), op, json.RawMessage(arguments))
	if err != nil {
		return "error: " + fault.Explain(err)
	}
	return content.(*mcp.TextContent).Text
}

const plainGet = "/: {get: {}}"

func TestStyles(t *testing.T) {
	c := serve(t, echo)
	values := []string{`"a b"`, `[1,"x,y"]`, `{"k":true,"m":2}`}
	for parameter, want := range map[string][3]string{
		"in: path":                                 {"/a%20b", "/1,x%2Cy", "/k,true,m,2"},
		"in: path, explode: true":                  {"/a%20b", "/1,x%2Cy", "/k=true,m=2"},
		"in: path, style: label":                   {"/.a%20b", "/.1,x%2Cy", "/.k,true,m,2"},
		"in: path, style: label, explode: true":    {"/.a%20b", "/.1.x%2Cy", "/.k=true.m=2"},
		"in: path, style: matrix":                  {"/;X-V=a%20b", "/;X-V=1,x%2Cy", "/;X-V=k,true,m,2"},
		"in: path, style: matrix, explode: true":   {"/;X-V=a%20b", "/;X-V=1;X-V=x%2Cy", "/;k=true;m=2"},
		"in: query":                                {"/?X-V=a%20b", "/?X-V=1&X-V=x%2Cy", "/?k=true&m=2"},
		"in: query, explode: false":                {"/?X-V=a%20b", "/?X-V=1,x%2Cy", "/?X-V=k,true,m,2"},
		"in: query, allowReserved: true":           {"/?X-V=a%20b", "/?X-V=1&X-V=x,y", "/?k=true&m=2"},
		"in: query, style: spaceDelimited":         {"/?X-V=a%20b", "/?X-V=1%20x%2Cy", "/?X-V=k%20true%20m%202"},
		"in: query, style: pipeDelimited":          {"/?X-V=a%20b", "/?X-V=1%7Cx%2Cy", "/?X-V=k%7Ctrue%7Cm%7C2"},
		"in: query, style: deepObject":             {"/?X-V=a%20b", "/?X-V%5B0%5D=1&X-V%5B1%5D=x%2Cy", "/?X-V%5Bk%5D=true&X-V%5Bm%5D=2"},
		"in: query, content: {application/json: }": {"/?X-V=%22a%20b%22", "/?X-V=%5B1%2C%22x%2Cy%22%5D", "/?X-V=%7B%22k%22%3Atrue%2C%22m%22%3A2%7D"},
		"in: header":                               {"/ | X-V: a b", "/ | X-V: 1,x,y", "/ | X-V: k,true,m,2"},
		"in: header, explode: true":                {"/ | X-V: a b", "/ | X-V: 1,x,y", "/ | X-V: k=true,m=2"},
		"in: cookie":                               {"/ | Cookie: X-V=a%20b", "/ | Cookie: X-V=1; X-V=x%2Cy", "/ | Cookie: k=true; m=2"},
	} {
		path := "/"
		if strings.HasPrefix(parameter, "in: path") {
			path = "'/{X-V}'"
		}
		for i, value := range values {
			if got := call(t, c, path+": {get: {parameters: [{name: X-V, "+parameter+"}]}}", `{"X-V":`+value+`}`); got != "GET /v1"+want[i] {
				t.Errorf("%s with %s: got %s, want %s", parameter, value, got, want[i])
			}
		}
	}
}

func TestRequests(t *testing.T) {
	c := serve(t, echo)
	const asJSON = " | Content-Type: application/json | "
	const asForm = " | Content-Type: application/x-www-form-urlencoded | "
	const optional = `/: {post: {requestBody: {required: false, content: {application/json: {schema: {required: [a], properties: {a: {}, b: {}}}}}}}}`
	const count = `/: {get: {parameters: [{name: n, in: query, required: true, schema: {type: integer, maximum: 5}}]}}`
	for _, tc := range []struct{ name, paths, arguments, want string }{
		{"no arguments", plainGet, ``, "GET /v1/"},
		{"names map back", `'/{id}': {put: {parameters: [{name: id, in: path}, {name: 'f[a]', in: query}], ` + jsonBody(`{properties: {id: {}}}`) + `}}`,
			`{"id":"a/b","body_id":null,"f_a":1}`, "PUT /v1/a%2Fb?f%5Ba%5D=1" + asJSON + `{"id":null}`},
		{"numbers are not rounded", `/: {post: {parameters: [{name: q, in: query, schema: {type: integer}}], ` + jsonBody(`{properties: {n: {type: integer}, m: {multipleOf: 0.01}}}`) + `}}`,
			`{"q":9007199254740993,"n":9007199254740993,"m":0.07}`, "POST /v1/?q=9007199254740993" + asJSON + `{"m":0.07,"n":9007199254740993}`},
		{"a whole body", `/: {post: {` + jsonBody(`{type: array}`) + `}}`, `{"body":["<a>"]}`, "POST /v1/" + asJSON + `["<a>"]`},
		{"an open body", `/: {post: {` + jsonBody(`{properties: {a: {}}, additionalProperties: true}`) + `}}`, `{"a":1,"z":2}`, "POST /v1/" + asJSON + `{"a":1,"z":2}`},
		{"an empty body", `/: {post: {` + jsonBody(`{properties: {a: {}}}`) + `}}`, `{}`, "POST /v1/" + asJSON + `{}`},
		{"an optional body left out", optional, `{}`, "POST /v1/"},
		{"JSON is preferred", `/: {post: {requestBody: {content: {application/xml: {}, application/merge-patch+json: {}}}}}`, `{"body":1}`, "POST /v1/ | Content-Type: application/merge-patch+json | 1"},
		{"text", `/: {post: {requestBody: {content: {text/csv: {}}}}}`, `{"body":"a,b"}`, "POST /v1/ | Content-Type: text/csv | a,b"},
		{"a form", `/: {post: {requestBody: {content: {application/x-www-form-urlencoded: {schema: {properties: {a: {}, list: {}, deep: {}, o: {}}}, encoding: {deep: {style: deepObject}}}}}}}`,
			`{"a":"x&y","list":[1,2],"deep":{"k":[{"m":1}]},"o":{"k":1}}`, "POST /v1/" + asForm + "a=x%26y&list=1&list=2&deep%5Bk%5D%5B0%5D%5Bm%5D=1&o=%7B%22k%22%3A1%7D"},
		{"a path with a query and a fragment", `'/find?v=2#other': {get: {parameters: [{name: q, in: query}]}}`, `{"q":"a"}`, "GET /v1/find?v=2&q=a"},
		{"a path that looks like a host", `'@other.test/é': {get: {}}`, `{}`, "GET /v1/@other.test/%C3%A9"},
		{"an operation's own server", `/a: {get: {servers: [{url: /v2}]}}`, `{}`, "GET /v2/a"},

		{"a missing argument", count, `{}`, `error: invalid arguments: required: missing properties: ["n"]`},
		{"a wrong type", count, `{"n":"1"}`, `error: invalid arguments: validating /properties/n: type: 1 has type "string", want "integer"`},
		{"an unknown argument", count, `{"n":1,"m":1}`, `error: get has no argument "m"; it takes n`},
		{"half an optional body", optional, `{"b":1}`, "error: invalid arguments: with b, a must be given too"},
		{"a path that climbs", `'/a/{p}': {delete: {}}`, `{"p":".."}`, `error: p goes in the path, and cannot be ".."`},
		{"a header that splits", `/: {get: {parameters: [{name: X-V, in: header}]}}`, `{"X-V":"a\r\nB: c"}`, "error: X-V goes in a header, and cannot hold a line break or a control character"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := call(t, c, tc.paths, tc.arguments); got != tc.want {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}

func TestTokens(t *testing.T) {
	c := serve(t, echo)
	for _, tc := range []struct{ scheme, token, want string }{
		{SchemeBearer, "t0k", " | Authorization: Bearer t0k"},
		{SchemeBearer, "bearer t0k", " | Authorization: Bearer t0k"},
		{SchemeBasic, "acme:pw", " | Authorization: Basic YWNtZTpwdw=="},
		{SchemeBasic, "YWNtZTpwdw==", " | Authorization: Basic YWNtZTpwdw=="},
		{SchemeHeader, "t0k", " | X-V: t0k"},
		{SchemeQuery, "t&k", "?X-V=t%26k"},
		{SchemeCookie, "t0k", " | Cookie: X-V=t0k"},
	} {
		c.Auth = Auth{Type: AuthUser, Scheme: tc.scheme, Name: "X-V"}
		c.Tokens = map[string]string{KeyToken: tc.token}
		if got := call(t, c, plainGet, ""); got != "GET /v1/"+tc.want {
			t.Errorf("%s %q: got %s", tc.scheme, tc.token, got)
		}
	}
}

func TestAnswers(t *testing.T) {
	other := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another origin got %s", r.Header) })
	for name, tc := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"empty": {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }, "HTTP 204 No Content"},
		"a failure": {func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no such city", http.StatusNotFound) },
			"error: HTTP 404 Not Found\nno such city"},
		"a refused token": {func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, r.Header.Get("Authorization"), http.StatusUnauthorized)
		},
			"error: HTTP 401 Unauthorized\nBearer [redacted]; " + fault.Set.Of("acme", KeyToken).Command()},
		"binary": {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "%PDF-\x00\xff") }, "[7 bytes of binary data (application/pdf), which cannot be shown]"},
		"endless": {func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = fmt.Fprint(w, strings.Repeat("a", 4096))
			}
		}, strings.Repeat("a", maxAnswerBytes) + "\n[The answer was cut at 1 MiB. Ask for less.]"},
		"broken off": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "9")
			fmt.Fprint(w, "half")
		}, "error: HTTP 200 OK\nhalf\n[The answer was cut short: unexpected EOF.]"},
		"a redirect at home": {func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/v1/" {
				http.Redirect(w, r, "/moved", http.StatusTemporaryRedirect)
				return
			}
			echo(w, r)
		}, "GET /moved | Authorization: Bearer s3cret-token"},
		"a redirect elsewhere": {func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.BaseURL.String(), http.StatusFound)
		}, "error: HTTP 302 Found: the redirect to " + other.BaseURL.String() + " is not followed"},
	} {
		c := serve(t, tc.handler)
		c.Auth = Auth{Type: AuthService}
		c.Tokens = map[string]string{KeyToken: "s3cret-token"}
		if got := call(t, c, plainGet, ""); !strings.HasPrefix(got, tc.want) {
			t.Errorf("%s: got %.200q, want %.200q", name, got, tc.want)
		}
	}
}

func TestAPictureIsPassedOnAsOne(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n\x00"
	c := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, png) })
	content, err := c.call(t.Context(), convert(t, "paths: {"+plainGet+"}").Operations[0], nil)
	if image, ok := content.(*mcp.ImageContent); !ok || string(image.Data) != png || image.MIMEType != "image/png" {
		t.Errorf("got %#v, %v", content, err)
	}
}

func TestACallHasATimeLimit(t *testing.T) {
	c := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	c.timeout = 20 * time.Millisecond
	if got := call(t, c, plainGet, ""); !strings.HasSuffix(got, "no whole answer within 20ms") {
		t.Errorf("got %s", got)
	}
}

func TestProbeCallsNoOperation(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s %s was called", r.Method, r.URL) }))
	base, _ := url.Parse(server.URL + "/v1")
	if err := Probe(t.Context(), base.String()); err != nil {
		t.Error(err)
	}
	server.Close()
	if err := Probe(t.Context(), base.String()); err == nil || !strings.Contains(err.Error(), "cannot reach "+base.Host) {
		t.Errorf("with the host gone: %v", err)
	}
}

func TestAMovedPostIsNoSuccess(t *testing.T) {
	for status, want := range map[int]string{
		http.StatusMovedPermanently: "is not followed", http.StatusPermanentRedirect: "POST /new", http.StatusSeeOther: "GET /new",
	} {
		c := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/new" {
				http.Redirect(w, r, "/new", status)
				return
			}
			fmt.Fprint(w, r.Method, " ", r.URL.Path)
		})
		if got := call(t, c, "/old: {post: {}}", ""); !strings.Contains(got, want) {
			t.Errorf("%d: got %q, want %q", status, got, want)
		}
	}
}
