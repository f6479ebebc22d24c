package openapi

import (
	"encoding/base64"
	"errors"
	"net/http"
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
	SchemeHeader = "header" // as it is, in the header called Auth.Name
	SchemeQuery  = "query"
	SchemeCookie = "cookie"
)

// Auth says which credentials calls carry. It holds none itself.
type Auth struct {
	Type AuthType `json:"type"`

	// These describe the token of AuthService and AuthUser.
	Scheme   string `json:"scheme,omitempty"`
	Name     string `json:"name,omitempty"`
	Optional bool   `json:"optional,omitempty"` // some operations work without it

	// These describe AuthOAuth.
	LoginURL  string `json:"loginUrl,omitempty"`
	TokenURL  string `json:"tokenUrl,omitempty"`
	TokenJSON bool   `json:"tokenJson,omitempty"` // TokenURL takes JSON, not a form
	Scope     string `json:"scope,omitempty"`
}

// TakesToken reports whether calls carry a token that the user sets.
func (a Auth) TakesToken() bool { return a.Type == AuthService || a.Type == AuthUser }

// credential is a token as it is sent.
func (a Auth) credential(token string) string {
	if scheme, rest, ok := strings.Cut(token, " "); ok && strings.EqualFold(scheme, a.Scheme) {
		token = rest // pasted with its scheme
	}
	// Base64 has no colon, so this is a user and a password.
	if a.Scheme == SchemeBasic && strings.Contains(token, ":") {
		return base64.StdEncoding.EncodeToString([]byte(token))
	}
	return token
}

func (a Auth) sign(req *http.Request, token string) error {
	if !a.TakesToken() || token == "" {
		return nil
	}
	if !httpguts.ValidHeaderFieldValue(token) {
		return errors.New("the token holds a line break or a control character; set it again")
	}
	switch credential := a.credential(token); a.Scheme {
	case SchemeBasic:
		req.Header.Set("Authorization", "Basic "+credential)
	case SchemeHeader:
		req.Header.Set(a.Name, token)
	case SchemeCookie:
		addCookies(req, escapeAll(a.Name)+"="+escapeCookie(token))
	case SchemeQuery:
		req.URL.RawQuery = strings.TrimPrefix(req.URL.RawQuery+"&"+escapeAll(a.Name)+"="+escapeAll(token), "&")
	default:
		req.Header.Set("Authorization", "Bearer "+credential)
	}
	return nil
}

// documentAuth is the first security scheme that a token satisfies, among those that the
// whole document asks for or else among all. A bare document has no manifest to say.
func documentAuth(refs *references) Auth {
	schemes := field(field(refs.root, "components"), "securitySchemes")
	var names []string
	requirements := elements(field(refs.root, "security"))
	optional := len(requirements) == 0
	for _, requirement := range requirements {
		optional = optional || len(requirement.Content) == 0
		for name := range pairs(requirement) {
			names = append(names, name)
		}
	}
	for name := range pairs(schemes) {
		names = append(names, name)
	}
	for _, name := range names {
		scheme, _ := refs.follow(refs.child(schemes, name), "securitySchemes") // one that is not there is passed over
		lower := func(key string) string { return strings.ToLower(text(field(scheme, key))) }
		auth := Auth{Type: AuthUser, Scheme: SchemeBearer, Optional: optional}
		switch kind := lower("type"); {
		case kind == "http" && lower("scheme") == SchemeBasic:
			auth.Scheme = SchemeBasic
		case kind == "http" && lower("scheme") == SchemeBearer, kind == "oauth2", kind == "openidconnect":
		case kind == "apikey" && (lower("in") == SchemeHeader || lower("in") == SchemeQuery || lower("in") == SchemeCookie):
			auth.Scheme, auth.Name = lower("in"), text(field(scheme, "name"))
		default:
			continue
		}
		return auth
	}
	return Auth{Type: AuthNone}
}
