package openapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/fault"
)

// Bounds on a call.
const (
	callTimeout    = 60 * time.Second
	maxAnswerBytes = 1 << 20
	maxRedirects   = 10
)

// Client calls an API's operations. Its requests reach no origin but BaseURL's.
type Client struct {
	BaseURL *url.URL
	Auth    Auth
	Tokens  map[string]string // by key
	// Unauthorized is the fix for an answer of 401, given the key of the token that seems to be wanted.
	Unauthorized func(key string) fault.Fix
	Transport    http.RoundTripper // for OAuth, one that adds the token

	timeout time.Duration // 0 is callTimeout
}

func (c *Client) call(ctx context.Context, op *Operation, arguments json.RawMessage) (mcp.Content, error) {
	timeout := cmp.Or(c.timeout, callTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no whole answer within %v", timeout))
	defer cancel()
	values, err := op.check(arguments)
	if err != nil {
		return nil, err
	}
	req, err := op.newRequest(ctx, c.BaseURL, values)
	if err != nil {
		return nil, err
	}
	for _, token := range c.Auth.choose(op, c.Tokens) {
		if err := token.sign(req, c.Tokens[token.Key]); err != nil {
			return nil, err
		}
	}
	resp, err := c.send(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	a := readAnswer(ctx, resp)
	switch {
	case resp.StatusCode/100 != 2:
		return nil, c.refusal(op, resp, a)
	case a.err != nil:
		return nil, fmt.Errorf("%s\n%s", statusLine(resp), a.text())
	case len(a.data) == 0:
		return &mcp.TextContent{Text: statusLine(resp)}, nil
	case a.isImage():
		return &mcp.ImageContent{Data: a.data, MIMEType: a.mediaType()}, nil
	}
	return &mcp.TextContent{Text: a.text()}, nil
}

func (c *Client) send(req *http.Request) (*http.Response, error) {
	if err := web.CheckEndpoint(req.URL); err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", cmp.Or(req.Header.Get("User-Agent"), "plugrack"))
	client := http.Client{Transport: c.Transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// A POST that has moved was not carried out, and a GET in its place would pass for success.
		dropped := next.Response.StatusCode == http.StatusMovedPermanently && next.Method != via[len(via)-1].Method
		if dropped || !web.SameOrigin(next.URL, c.BaseURL) || len(via) > maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	resp, err := client.Do(req)
	if err != nil {
		return nil, unreachable(req, err)
	}
	return resp, nil
}

func unreachable(req *http.Request, err error) error {
	return fmt.Errorf("cannot reach %s: %w", req.URL.Host, cmp.Or(context.Cause(req.Context()), web.WithoutAddress(err)))
}

// refusal describes an answer that is no success.
func (c *Client) refusal(op *Operation, resp *http.Response, a answer) error {
	message := statusLine(resp)
	if to, err := resp.Location(); err == nil && resp.StatusCode/100 == 3 {
		message += fmt.Sprintf(": the redirect to %s is not followed; calls keep their method and go to %s only, with at most %d redirects", to, c.BaseURL.Host, maxRedirects)
	}
	if after := resp.Header.Get("Retry-After"); after != "" {
		message += " (Retry-After: " + after + ")"
	}
	err := errors.New(c.secrets(resp.Request).Text(strings.TrimSpace(message + "\n" + a.text())))
	if resp.StatusCode == http.StatusUnauthorized {
		return fault.With(err, c.Unauthorized(c.Auth.wanted(op, c.Tokens)))
	}
	return err
}

// secrets are the forms in which an API may quote a token that it refuses.
func (c *Client) secrets(sent *http.Request) *redact.Secrets {
	_, credential, _ := strings.Cut(sent.Header.Get("Authorization"), " ")
	values := []string{credential}
	for _, token := range c.Tokens {
		values = append(values, token, escapeAll(token))
	}
	return redact.New(values...)
}

func statusLine(resp *http.Response) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", resp.StatusCode, http.StatusText(resp.StatusCode)))
}
