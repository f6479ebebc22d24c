package fetch

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// Get downloads at most limit bytes, and returns them with the URL that redirects led to.
// Every hop must pass CheckEndpoint. An answer other than 200 is a *StatusError.
func (c *Client) Get(ctx context.Context, rawURL string, limit int64) (body []byte, finalURL *url.URL, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, rawURL, nil)
	if err != nil {
		return nil, nil, fmt.Errorf("%q is not a valid URL", redact(rawURL))
	}
	if err := CheckEndpoint(req.URL); err != nil {
		return nil, nil, err
	}
	req.Header.Set("User-Agent", "plugrack")
	via, err := c.pool(route{})
	if err != nil {
		return nil, nil, err
	}
	err = c.patience.retry(ctx, func() error {
		return send(c.patience.watch(ctx), via, req, func(resp *http.Response, content io.Reader) (err error) {
			if resp.ContentLength <= limit {
				body, err = io.ReadAll(io.LimitReader(content, limit+1))
			}
			if max(resp.ContentLength, int64(len(body))) > limit {
				return because(ErrLimit, "%s is larger than the limit of %s", rawURL, sizeText(limit))
			}
			finalURL = resp.Request.URL
			return err
		})
	})
	if err != nil {
		return nil, nil, err
	}
	return body, finalURL, nil
}
