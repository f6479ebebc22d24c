package fetch

import (
	"cmp"
	"net/url"

	"github.com/plugrack/plugrack/fetch/web"
)

// The endpoint rules of package web, under the names that callers still use.
var (
	CheckEndpoint = web.CheckEndpoint
	IsLoopback    = web.IsLoopback
	OnThisMachine = web.OnThisMachine
	WebOrigin     = web.Origin
	SameOrigin    = web.SameOrigin
)

func portOf(u *url.URL) string {
	if u.Scheme == "http" {
		return cmp.Or(u.Port(), "80")
	}
	return cmp.Or(u.Port(), "443")
}
