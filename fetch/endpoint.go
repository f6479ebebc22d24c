package fetch

import (
	"context"
	"net/url"

	"github.com/plugrack/plugrack/fetch/web"
)

// The endpoint rules of package web, under the names that callers still use.
var (
	CheckEndpoint  = web.CheckEndpoint
	IsLoopback     = web.IsLoopback
	OnThisMachine  = web.OnThisMachine
	WebOrigin      = web.Origin
	SameOrigin     = web.SameOrigin
	WithoutAddress = web.WithoutAddress
)

// StatusError is web.StatusError.
type StatusError = web.StatusError

// Get is web.Transport.Get.
func (c *Client) Get(ctx context.Context, rawURL string, limit int64) ([]byte, *url.URL, error) {
	return web.DefaultTransport.Get(ctx, rawURL, limit)
}
