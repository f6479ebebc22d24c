package values

import (
	"net/url"

	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Recipient is the origin that api sends one of its secrets to, or "" if it names none.
func Recipient(api *manifest.OpenAI, key string) string {
	var address string
	switch {
	case api == nil:
	case key == manifest.SettingToken && api.Credentials.TakesToken():
		address = api.BaseURL
	case key == manifest.SettingClientSecret:
		address = api.Credentials.TokenURL
	}
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return web.Origin(u)
	}
	return ""
}
