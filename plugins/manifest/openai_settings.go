package manifest

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/internal/openapi"
)

// TypeURL is the Type of a setting that names an endpoint.
const TypeURL = "url"

// settings lists what the user can or must bring, by key: OpenAI was given these out of band.
func (o *OpenAI) settings() []Setting {
	settings := []Setting{{Key: openapi.KeyURL, Type: TypeURL, Title: "Base URL of the API", Default: o.BaseURL, Required: o.BaseURL == ""}}
	for _, token := range o.Credentials.Tokens() {
		settings = append(settings, Setting{Key: token.Key, Title: tokenTitle(token), Required: !token.Optional, Sensitive: true})
	}
	if o.Auth == openapi.AuthOAuth {
		settings = append(settings,
			Setting{Key: openapi.KeyClientID, Title: "OAuth client id", Required: true},
			Setting{Key: openapi.KeyClientSecret, Title: "OAuth client secret", Sensitive: true})
	}
	slices.SortFunc(settings, func(a, b Setting) int { return cmp.Compare(a.Key, b.Key) })
	return settings
}

func tokenTitle(token openapi.Token) string {
	switch token.Scheme {
	case openapi.SchemeBasic:
		return "user:password, or its Base64"
	case openapi.SchemeBearer:
		return "API token"
	}
	return "API key, sent in the " + token.Scheme + " as " + token.Name
}

// api reads an OpenAI plugin's settings, which the caller finds in Used. Nothing that its author wrote is expanded.
func (x *expander) api() Launch {
	hasToken := x.variable(Variable{Name: openapi.KeyToken, Setting: true, Sensitive: true}) != ""
	for _, setting := range x.server.Settings {
		takesItsPlace := hasToken && setting.Key == openapi.KeyClientID // a token needs no login
		v, _ := x.setting(setting.Key, Variable{Required: !takesItsPlace})
		x.variable(v)
	}
	return Launch{
		URL:   cmp.Or(x.used[openapi.KeyURL], x.server.URL),
		OAuth: OAuth{ClientID: x.used[openapi.KeyClientID], ClientSecret: x.used[openapi.KeyClientSecret]},
		Used:  x.used,
	}
}

// BuiltInURL is where the calls of p's built-in server go, given the values that the user has set.
// A URL of theirs with no path, not even a slash, gets the document's.
func (p *Plugin) BuiltInURL(values map[string]string) string {
	own := values[openapi.KeyURL]
	u, err := url.Parse(own)
	switch {
	case own == "":
		return p.OpenAI.BaseURL
	case err == nil && u.Path == "" && u.RawQuery == "":
		return own + p.OpenAI.BasePath
	}
	return own
}

// Recipient is the origin that p sends a secret to, given the values that the user has set.
// It is "" for any other value, and while no host is known.
func (p *Plugin) Recipient(key string, values map[string]string) string {
	var address string
	switch api := p.OpenAI; {
	case api == nil:
	case key == openapi.KeyClientSecret:
		address = api.Credentials.TokenURL
	case slices.ContainsFunc(api.Credentials.Tokens(), func(t openapi.Token) bool { return t.Key == key }):
		address = p.BuiltInURL(values)
	}
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return web.Origin(u)
	}
	return ""
}

// MayUse reports whether a value that was set for the origin setFor still goes there.
// One that was set before any host was known goes to the host that the user gives.
func (p *Plugin) MayUse(key, setFor string, values map[string]string) bool {
	return setFor == p.Recipient(key, values) || setFor == "" && p.Recipient(key, nil) == ""
}
