package openapi

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// AuthType is how a plugin knows who calls it.
type AuthType string

// The types of a manifest's auth.
const (
	AuthNone    AuthType = "none"
	AuthService AuthType = "service_http"
	AuthUser    AuthType = "user_http"
	AuthOAuth   AuthType = "oauth"
)

// The ways to send a token.
const (
	SchemeBearer = "bearer"
	SchemeBasic  = "basic"
	SchemeHeader = "header" // as it is, in the header called Token.Name
	SchemeQuery  = "query"
	SchemeCookie = "cookie"
)

// The keys of the values that a user can set for any API.
const (
	KeyToken        = "token"
	KeyURL          = "url"
	KeyClientID     = "client_id"
	KeyClientSecret = "client_secret"
)

// Token is a secret that the user sets, and the way that it is sent.
type Token struct {
	Key      string `json:"key"`
	Scheme   string `json:"scheme"`
	Name     string `json:"name,omitempty"`     // of its header, query parameter or cookie
	Optional bool   `json:"optional,omitempty"` // some operations work without it
}

// Auth says which credentials calls carry. It holds none itself.
type Auth struct {
	Type AuthType `json:"type"`

	// These describe the token of AuthService and AuthUser.
	Scheme   string `json:"scheme,omitempty"`
	Name     string `json:"name,omitempty"`
	Optional bool   `json:"optional,omitempty"` // some operations work without it
	// Others are the tokens of a document's further security schemes.
	Others []Token `json:"others,omitempty"`

	// These describe AuthOAuth.
	LoginURL  string `json:"loginUrl,omitempty"`
	TokenURL  string `json:"tokenUrl,omitempty"`
	TokenJSON bool   `json:"tokenJson,omitempty"` // TokenURL takes JSON, not a form
	Scope     string `json:"scope,omitempty"`
}

// TakesToken reports whether the API declares a token for the user to set.
func (a Auth) TakesToken() bool { return a.Type == AuthService || a.Type == AuthUser }

// Tokens lists all that the user can set, KeyToken first. An API that declares none still takes
// that one as a bearer token, since many documents leave their security out.
func (a Auth) Tokens() []Token {
	first := Token{Key: KeyToken, Scheme: cmp.Or(a.Scheme, SchemeBearer), Name: a.Name, Optional: a.Optional || !a.TakesToken()}
	return append([]Token{first}, a.Others...)
}

// choose returns the tokens to send with an operation: the first of its alternatives that the user has set in full.
// Failing that, it is what has been set of any of them, or else KeyToken.
func (a Auth) choose(op *Operation, values map[string]string) []Token {
	isSet := func(key string) bool { return values[key] != "" }
	keys := slices.Concat(op.Request.Security...)
	for _, needed := range op.Request.Security {
		if len(needed) > 0 && !slices.ContainsFunc(needed, func(key string) bool { return !isSet(key) }) {
			keys = needed
			break
		}
	}
	if !slices.ContainsFunc(keys, isSet) {
		keys = []string{KeyToken}
	}
	return slices.DeleteFunc(a.Tokens(), func(t Token) bool { return !isSet(t.Key) || !slices.Contains(keys, t.Key) })
}

// wanted is the key of the token that a refused call most likely lacks.
func (a Auth) wanted(op *Operation, values map[string]string) string {
	declared := func(key string) bool {
		return slices.ContainsFunc(a.Tokens(), func(t Token) bool { return t.Key == key })
	}
	for _, needed := range op.Request.Security {
		if i := slices.IndexFunc(needed, func(key string) bool { return values[key] == "" && declared(key) }); i >= 0 {
			return needed[i]
		}
	}
	if sent := a.choose(op, values); len(sent) > 0 {
		return sent[0].Key
	}
	return KeyToken
}

// credential is a value as it is sent in an Authorization header.
func (t Token) credential(value string) string {
	if scheme, rest, ok := strings.Cut(value, " "); ok && strings.EqualFold(scheme, t.Scheme) {
		value = rest // pasted with its scheme
	}
	// Base64 has no colon, so this is a user and a password.
	if t.Scheme == SchemeBasic && strings.Contains(value, ":") {
		return base64.StdEncoding.EncodeToString([]byte(value))
	}
	return value
}

func (t Token) sign(req *http.Request, value string) error {
	if !httpguts.ValidHeaderFieldValue(value) {
		return fmt.Errorf("the value of %s holds a line break or a control character; set it again", t.Key)
	}
	switch t.Scheme {
	case SchemeBasic:
		req.Header.Set("Authorization", "Basic "+t.credential(value))
	case SchemeHeader:
		req.Header.Set(t.Name, value)
	case SchemeCookie:
		addCookies(req, escapeAll(t.Name)+"="+escapeCookie(value))
	case SchemeQuery:
		req.URL.RawQuery = strings.TrimPrefix(req.URL.RawQuery+"&"+escapeAll(t.Name)+"="+escapeAll(value), "&")
	default:
		req.Header.Set("Authorization", "Bearer "+t.credential(value))
	}
	return nil
}
