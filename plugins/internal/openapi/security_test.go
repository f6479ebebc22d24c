package openapi

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins/fault"
)

const securedDocument = `
components:
  securitySchemes:
    Bearer: {type: http, scheme: bearer}
    OAuth: {type: oauth2}
    Admin-Key: {type: apiKey, in: header, name: X-V}
    url: {type: apiKey, in: query, name: k}
    Certificate: {type: mutualTLS}
paths:
  /open: {get: {}}
  /admin: {get: {security: [{Admin-Key: []}]}}
  /either: {get: {security: [{url: [], Admin-Key: []}, {OAuth: []}]}}
`

func TestEachSchemeHasATokenAndEachOperationGetsItsOwn(t *testing.T) {
	api := convert(t, securedDocument)
	want := []Token{
		{Key: KeyToken, Scheme: SchemeBearer, Optional: true},
		{Key: "Admin_Key", Scheme: SchemeHeader, Name: "X-V", Optional: true},
		{Key: "url_2", Scheme: SchemeQuery, Name: "k", Optional: true},
	}
	if got := api.Auth.Tokens(); !slices.Equal(got, want) {
		t.Fatalf("got %+v", got)
	}
	c := serve(t, echo)
	c.Auth = api.Auth
	const bearer = " | Authorization: Bearer token"
	for set, want := range map[string][3]string{
		"":                      {"/open", "/admin", "/either"},
		"token":                 {"/open" + bearer, "/admin" + bearer, "/either" + bearer},
		"token Admin_Key":       {"/open" + bearer, "/admin | X-V: Admin_Key", "/either" + bearer},
		"token Admin_Key url_2": {"/open" + bearer, "/admin | X-V: Admin_Key", "/either?k=url_2 | X-V: Admin_Key"},
	} {
		c.Tokens = map[string]string{}
		for key := range strings.FieldsSeq(set) {
			c.Tokens[key] = key
		}
		for i, op := range api.Operations {
			if got := callOperation(t, c, op, ""); got != "GET /v1"+want[i] {
				t.Errorf("with %q: got %s, want %s", set, got, want[i])
			}
		}
	}
}

func TestATokenIsRequiredOnlyIfEveryAlternativeNeedsIt(t *testing.T) {
	for security, want := range map[string][]string{
		"[{Admin-Key: []}]":                            {KeyToken},
		"[{Admin-Key: []}, {}]":                        nil,
		"[{Admin-Key: []}, {Bearer: []}]":              nil,
		"[{Bearer: [], Admin-Key: []}, {OAuth: []}]":   {KeyToken},
		"[{Bearer: [], Admin-Key: [], Undefined: []}]": {KeyToken, "Admin_Key"},
	} {
		var required []string
		for _, token := range convert(t, securedDocument+"security: "+security).Auth.Tokens() {
			if !token.Optional {
				required = append(required, token.Key)
			}
		}
		if !slices.Equal(required, want) {
			t.Errorf("%s: got %v, want %v", security, required, want)
		}
	}
}

func TestARefusalNamesTheTokenThatIsMissing(t *testing.T) {
	api := convert(t, securedDocument)
	c := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	c.Auth = api.Auth
	_, err := c.call(t.Context(), api.Operations[1], nil)
	if fix := fault.FixOf(err); fix.Action != fault.Set || fix.Args[1] != "Admin_Key" {
		t.Errorf("got %v with %+v", err, fix)
	}
}
