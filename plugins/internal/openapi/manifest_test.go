package openapi

import (
	"net/url"
	"reflect"
	"strings"
	"testing"
)

func manifestWith(fields string) (*Manifest, error) {
	address := &url.URL{Scheme: "https", Host: "acme.test", Path: "/" + WellKnownPath}
	return readManifest(manifestFile, []byte(`{"name_for_model":"acme","auth":{"type":"none"},"api":{"type":"openapi","url":"/a.yaml"},`+fields+`}`), address)
}

func TestManifestAuth(t *testing.T) {
	const oauth = `"type":"oauth","client_url":"https://id.test/login","authorization_url":"/token","scope":"read","authorization_content_type":`
	login := Auth{Type: AuthOAuth, LoginURL: "https://id.test/login", TokenURL: "https://acme.test/token", Scope: "read"}
	jsonLogin := login
	jsonLogin.TokenJSON = true
	for fields, want := range map[string]Auth{
		`"type":"none"`: {Type: AuthNone},
		`"type":"service_http","authorization_type":"bearer","verification_tokens":{"openai":"x"}`: {Type: AuthService, Scheme: SchemeBearer},
		`"type":"service_http"`:                           {Type: AuthService, Scheme: SchemeBearer},
		`"type":"user_http","authorization_type":"Basic"`: {Type: AuthUser, Scheme: SchemeBasic},
		oauth + `"application/x-www-form-urlencoded"`:     login,
		oauth + `"application/json"`:                      jsonLogin,
	} {
		if m, err := manifestWith(`"auth":{` + fields + `}`); err != nil || !reflect.DeepEqual(m.Auth, want) {
			t.Errorf("%s: got %+v, %v", fields, m, err)
		}
	}
}

func TestManifestDocumentURL(t *testing.T) {
	for _, c := range []struct{ api, want, problem string }{
		{`"type":"openapi","url":"a.yaml"`, "https://acme.test/.well-known/a.yaml", ""},
		{`"type":"openapi","url":"https://cdn.test/a.json"`, "https://cdn.test/a.json", ""},
		{`"url":"/a.yaml"`, "https://acme.test/a.yaml", "no api.type"},
		{`"type":"openapi","url":"http://acme.test/a.yaml"`, "https://acme.test/a.yaml", "HTTPS is used"},
		{`"type":"openapi","url":"PLUGIN_HOSTNAME/a.yaml"`, "https://acme.test/a.yaml", "placeholder"},
	} {
		m, err := manifestWith(`"api":{` + c.api + `}`)
		if err != nil || m.DocumentURL.String() != c.want {
			t.Fatalf("%s: got %+v, %v", c.api, m, err)
		}
		wantDiagnostic(t, m.Diagnostics, c.problem)
	}
}

func TestManifestFaults(t *testing.T) {
	for fields, says := range map[string]string{
		`"api":{}`:                        "there is no api.url",
		`"api":{"type":"grpc","url":"a"}`: `api.type is "grpc"`,
		"\n" + `"auth":{"type":"magic"}`:  `ai-plugin.json:2: auth.type "magic" is not supported`,
		`"auth":{"type":"oauth"}`:         "there is no auth.client_url",
		`"auth":{"type":"none"},`:         "trailing comma",
		`"auth":{"type":"oauth","client_url":"/a","authorization_url":"http://id.test/token"}`: "HTTPS",
	} {
		if _, err := manifestWith(fields); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %q", fields, err, says)
		}
	}
}

func TestABareDocumentsAuth(t *testing.T) {
	const schemes = "\ncomponents: {securitySchemes: {odd: {type: mutualTLS}, key: {type: apiKey, in: header, name: X-Key}, pw: {type: http, scheme: Basic}}}"
	for document, want := range map[string]Auth{
		"paths: {}":                          {Type: AuthNone},
		schemes:                              {Type: AuthUser, Scheme: SchemeHeader, Name: "X-Key", Optional: true},
		"security: [{pw: []}]" + schemes:     {Type: AuthUser, Scheme: SchemeBasic},
		"security: [{}, {pw: []}]" + schemes: {Type: AuthUser, Scheme: SchemeBasic, Optional: true},
	} {
		got := convert(t, document).Auth
		got.Others = nil // the first scheme is the point
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", document, got, want)
		}
	}
}
