package openapi

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/plugrack/plugrack/fetch/web"
)

// Probe reports whether the host answers. It sends OPTIONS *, which asks
// about the server itself and so can be no operation, with no credentials.
func Probe(ctx context.Context, baseURL string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodOptions, baseURL, nil)
	if err != nil {
		return err
	}
	req.URL = &url.URL{Scheme: req.URL.Scheme, Host: req.URL.Host, Path: "*"}
	resp, err := web.DefaultTransport.RoundTrip(req)
	if err != nil {
		return unreachable(req, err)
	}
	defer resp.Body.Close()
	// Any other status will do: many servers refuse the question, and so show that they are there.
	if resp.StatusCode >= http.StatusBadGateway && resp.StatusCode <= http.StatusGatewayTimeout {
		return fmt.Errorf("%s answered %s", req.URL.Host, statusLine(resp))
	}
	return nil
}
