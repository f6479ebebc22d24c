package openapi

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/diagnostic"
)

// Manifest is an ai-plugin.json.
type Manifest struct {
	NameForHuman, NameForModel               string
	DescriptionForHuman, DescriptionForModel string
	// DocumentURL is api.url. It is relative only if the manifest's own address is not known.
	DocumentURL *url.URL
	Auth        Auth
	Diagnostics []diagnostic.Diagnostic
}

// isManifest tells an ai-plugin.json from an OpenAPI document, or any other file.
func isManifest(data []byte) bool {
	root, err := textfile.ParseObject("", data)
	if err != nil {
		return false
	}
	fields := root.Fields()
	return !fields["openapi"].Given() && (fields["name_for_model"].Given() || fields["name_for_human"].Given() || fields["api"].Fields()["url"].Given())
}

// readManifest reads an ai-plugin.json. Name is what errors call it, and address is where it is served, or nil.
func readManifest(name string, data []byte, address *url.URL) (*Manifest, error) {
	root, err := textfile.ParseObject(name, data)
	if err != nil {
		return nil, err
	}
	r := manifestReader{Manifest: &Manifest{}, file: name, address: address}
	fields := root.Fields()
	r.NameForHuman = trimmed(fields["name_for_human"])
	r.NameForModel = trimmed(fields["name_for_model"])
	r.DescriptionForHuman = trimmed(fields["description_for_human"])
	r.DescriptionForModel = trimmed(fields["description_for_model"])
	if r.NameForModel == "" {
		r.repair(root, "there is no name_for_model; another name is used")
	}
	if err := r.api(fields["api"]); err != nil {
		return nil, err
	}
	if err := r.auth(fields["auth"]); err != nil {
		return nil, err
	}
	return r.Manifest, nil
}

type manifestReader struct {
	*Manifest
	file    string
	address *url.URL
}

func trimmed(v textfile.Value) string { return strings.TrimSpace(v.Text()) }

func (r manifestReader) repair(at textfile.Value, message string) {
	r.Diagnostics = append(r.Diagnostics, diagnostic.Diagnostic{Severity: diagnostic.Warning, Code: codeRepaired, Path: r.file, Line: at.Line, Message: message})
}

func (r manifestReader) invalid(at textfile.Value, hint, format string, args ...any) error {
	return &textfile.Error{File: r.file, Line: at.Line, Cause: fmt.Sprintf(format, args...), Hint: hint}
}

func (r manifestReader) api(api textfile.Value) (err error) {
	fields := api.Fields()
	r.DocumentURL, err = r.url("api.url", api, fields["url"])
	if err != nil {
		return err
	}
	switch kind := trimmed(fields["type"]); {
	case kind == "":
		r.repair(api, `there is no api.type; it is taken to be "openapi"`)
	case !strings.EqualFold(kind, "openapi"):
		return r.invalid(fields["type"], `only "openapi" is supported`, "api.type is %q", kind)
	}
	return nil
}

// url reads a field of parent that must hold a URL, which may be relative.
func (r manifestReader) url(field string, parent, v textfile.Value) (*url.URL, error) {
	written := trimmed(v)
	if written == "" {
		return nil, r.invalid(parent, "add it", "there is no %s", field)
	}
	if _, path, ok := strings.Cut(written, hostPlaceholder); ok {
		r.repair(v, field+" has the placeholder "+hostPlaceholder+"; the manifest's own host is used")
		written = path
	}
	u, err := url.Parse(written)
	if err != nil {
		return nil, r.invalid(v, "correct it", "%s is not a URL", field)
	}
	if r.address != nil {
		u = r.address.ResolveReference(u)
	}
	if upgraded := upgrade(u, r.address); upgraded != u {
		r.repair(v, field+" is plain HTTP on a host that serves HTTPS; HTTPS is used")
		u = upgraded
	}
	return u, nil
}

func (r manifestReader) auth(auth textfile.Value) error {
	fields := auth.Fields()
	r.Auth.Type = AuthType(strings.ToLower(cmp.Or(trimmed(fields["type"]), trimmed(auth))))
	switch r.Auth.Type {
	case "":
		r.repair(auth, `there is no auth.type; it is taken to be "none"`)
		r.Auth.Type = AuthNone
	case AuthNone:
	case AuthService, AuthUser:
		return r.tokenAuth(fields)
	case AuthOAuth:
		return r.oauth(auth, fields)
	default:
		return r.invalid(auth, "use none, service_http, user_http or oauth", "auth.type %q is not supported", r.Auth.Type)
	}
	return nil
}

func (r manifestReader) tokenAuth(fields map[string]textfile.Value) error {
	written := fields["authorization_type"]
	switch scheme := written.Keyword(); {
	case scheme == SchemeBearer, scheme == SchemeBasic:
		r.Auth.Scheme = scheme
	case scheme == "custom" && trimmed(fields["custom_auth_header"]) != "":
		r.Auth.Scheme = SchemeHeader
		r.Auth.Name = trimmed(fields["custom_auth_header"])
	case scheme == "":
		r.repair(fields["type"], `there is no auth.authorization_type; it is taken to be "bearer"`)
		r.Auth.Scheme = SchemeBearer
	default:
		return r.invalid(written, "use bearer or basic", "auth.authorization_type %q is not supported", scheme)
	}
	return nil
}

// oauth reads the endpoints, whose names mislead: authorization_url is where tokens come from.
func (r manifestReader) oauth(auth textfile.Value, fields map[string]textfile.Value) (err error) {
	r.Auth.Scope = strings.Join(fields["scope"].Texts(), " ")
	r.Auth.TokenJSON = encodingOf(trimmed(fields["authorization_content_type"])) == encodeJSON
	r.Auth.LoginURL, err = r.endpoint("auth.client_url", auth, fields["client_url"])
	if err != nil {
		return err
	}
	r.Auth.TokenURL, err = r.endpoint("auth.authorization_url", auth, fields["authorization_url"])
	return err
}

func (r manifestReader) endpoint(field string, parent, v textfile.Value) (string, error) {
	u, err := r.url(field, parent, v)
	if err != nil {
		return "", err
	}
	if err := web.CheckEndpoint(u); err != nil {
		return "", r.invalid(v, "", "%s: %v", field, err)
	}
	return u.String(), nil
}
