package openapi

import (
	"os"
	"slices"
	"testing"
)

func TestEachKindOfSwaggerCallArrivesRight(t *testing.T) {
	document, err := os.ReadFile("testdata/swagger.yaml")
	if err != nil {
		t.Fatal(err)
	}
	api, err := convertFile("swagger.yaml", document, "")
	if err != nil {
		t.Fatal(err)
	}
	if err := checkTools(api); err != nil || len(api.Diagnostics) > 0 || api.BaseURL != "https://library.acme.test/v1" {
		t.Errorf("%v; diagnostics %v; base URL %s", err, api.Diagnostics, api.BaseURL)
	}
	c := serve(t, echoParts)
	c.Auth = api.Auth
	c.Tokens = map[string]string{KeyToken: "k", "staff_login": "acme:pw"}
	const (
		key   = " | X-V: k"
		login = " | Authorization: Basic YWNtZTpwdw=="
	)
	for _, tc := range []struct{ operation, arguments, want string }{
		{"findBooks", `{"limit":5,"csv":["a","b"],"ssv":["a","b"],"tsv":["a","b"],"pipes":["a","b"],"multi":["a","b"]}`,
			"GET /v1/books?limit=5&csv=a,b&ssv=a%20b&tsv=a%09b&pipes=a%7Cb&multi=a&multi=b" + key},
		{"findBooks", `{"limit":51}`, "error: invalid arguments: validating /properties/limit: maximum: 51/1 is greater than 50.000000"},
		{"addBook", `{"title":"A","year":null,"sequel":{"title":"B"}}`, "POST /v1/books" + key + ` | Content-Type: application/json | {"sequel":{"title":"B"},"title":"A","year":null}`},
		{"keepBooks", `{"body":[1,2]}`, "PUT /v1/books" + key + " | Content-Type: application/json | [1,2]"},
		{"getShelves", `{"names":["a/b","c"],"X-V":[1,2]}`, "GET /v1/shelves/a%2Fb%7Cc" + login + " | X-V: 1,2"},
		{"removeBook", `{"id":7}`, "DELETE /v1/books/7" + login + key},
		{"lendBook", `{"id":7,"to":"a&b","days":[1,2]}`, "POST /v1/books/7" + key + " | Content-Type: application/x-www-form-urlencoded | to=a%26b&days=1,2"},
		{"lendBook", `{"id":7}`, `error: invalid arguments: required: missing properties: ["to"]`},
		{"setCover", `{"id":7,"cover":"data:image/gif;name=a.gif;base64,R0lG","tags":["a","b"]}`, `[cover|a.gif|image/gif|"GIF"][tags|||"a,b"]`},
		{"setText", `{"id":7,"body":"Once"}`, "PATCH /v1/books/7" + key + " | Content-Type: text/plain | Once"},
		{"setScan", `{"id":7,"body":"data:;base64,JVBERg"}`, "PUT /v1/books/7/scan" + key + " | Content-Type: application/pdf | %PDF"},
	} {
		i := slices.Index(names(api), tc.operation)
		if i < 0 {
			t.Fatalf("%s is not among %v", tc.operation, names(api))
		}
		if got := callOperation(t, c, api.Operations[i], tc.arguments); got != tc.want {
			t.Errorf("%s:\ngot  %s\nwant %s", tc.operation, got, tc.want)
		}
	}
}

func TestSwaggerBaseURL(t *testing.T) {
	for _, tc := range []struct{ fields, address, want, wantPath string }{
		{"host: acme.test", "", "https://acme.test", ""},
		{"host: 'localhost:80'\nbasePath: v1/", "", "http://localhost:80/v1", "/v1"},
		{"basePath: /v1", "https://acme.test/docs/api.json", "https://acme.test/v1", "/v1"},
		{"basePath: /v1", "", "", "/v1"},
		{"host: acme.test\nschemes: [http]\nbasePath: /v1", "", "", "/v1"},
		{"host: acme.test\nschemes: [http]", "https://acme.test/api.json", "https://acme.test", ""},
	} {
		api, err := convertFile("api.yaml", []byte("swagger: 2.0\npaths: {/: {get: {}}}\n"+tc.fields), tc.address)
		if err != nil || api.BaseURL != tc.want || api.BasePath != tc.wantPath {
			t.Errorf("%q at %q: got %+v, %v", tc.fields, tc.address, api.API, err)
		}
	}
}
