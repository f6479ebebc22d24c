package openapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/textfile"
)

// Bounds on a call.
const (
	DefaultTimeout = 60 * time.Second
	MaxAnswerBytes = 1 << 20
	maxRedirects   = 10
)

// Client calls an API's operations. Its requests reach no origin but BaseURL's.
type Client struct {
	BaseURL *url.URL
	Auth    Auth
	Token   string
	// Cure is added to an answer of 401, to say how to give credentials.
	Cure      string
	Transport http.RoundTripper // nil is http.DefaultTransport; for OAuth, one that adds the token
	Timeout   time.Duration     // 0 is DefaultTimeout
}

// Call makes one call. Every failure is a result with IsError, since a model can often mend it.
func (c *Client) Call(ctx context.Context, op *Operation, arguments json.RawMessage) *mcp.CallToolResult {
	timeout := cmp.Or(c.Timeout, DefaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no whole answer within %v", timeout))
	defer cancel()
	result, err := c.call(ctx, op, arguments)
	if err != nil {
		return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: err.Error()}}}
	}
	return &mcp.CallToolResult{Content: []mcp.Content{result}}
}

func (c *Client) call(ctx context.Context, op *Operation, arguments json.RawMessage) (mcp.Content, error) {
	values, err := op.check(arguments)
	if err != nil {
		return nil, err
	}
	req, err := op.newRequest(ctx, c.BaseURL, values)
	if err != nil {
		return nil, err
	}
	if err := c.Auth.sign(req, c.Token); err != nil {
		return nil, err
	}
	resp, err := c.send(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	a := readAnswer(ctx, resp)
	switch {
	case resp.StatusCode/100 != 2:
		return nil, c.refusal(resp, a)
	case a.err != nil:
		return nil, fmt.Errorf("%s\n%s", statusLine(resp), a.text())
	case len(a.data) == 0:
		return &mcp.TextContent{Text: statusLine(resp)}, nil
	case a.isImage():
		return &mcp.ImageContent{Data: a.data, MIMEType: a.mediaType()}, nil
	}
	return &mcp.TextContent{Text: a.text()}, nil
}

// Probe reports whether the host answers. It sends OPTIONS *, which asks
// about the server itself and so can be no operation, with no credentials.
func Probe(ctx context.Context, baseURL string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodOptions, baseURL, nil)
	if err != nil {
		return err
	}
	req.URL = &url.URL{Scheme: req.URL.Scheme, Host: req.URL.Host, Path: "*"}
	resp, err := http.DefaultTransport.RoundTrip(req)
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

func (c *Client) send(req *http.Request) (*http.Response, error) {
	if err := fetch.CheckEndpoint(req.URL); err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", cmp.Or(req.Header.Get("User-Agent"), "plugrack"))
	client := http.Client{Transport: c.Transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// A POST that has moved was not carried out, and a GET in its place would pass for success.
		dropped := next.Response.StatusCode == http.StatusMovedPermanently && next.Method != via[len(via)-1].Method
		if dropped || !fetch.SameOrigin(next.URL, c.BaseURL) || len(via) > maxRedirects {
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
	return fmt.Errorf("cannot reach %s: %w", req.URL.Host, cmp.Or(context.Cause(req.Context()), fetch.WithoutAddress(err)))
}

// refusal describes an answer that is no success.
func (c *Client) refusal(resp *http.Response, a answer) error {
	message := statusLine(resp)
	if to, err := resp.Location(); err == nil && resp.StatusCode/100 == 3 {
		message += fmt.Sprintf(": the redirect to %s is not followed; calls keep their method and go to %s only, with at most %d redirects", to, c.BaseURL.Host, maxRedirects)
	}
	if resp.StatusCode == http.StatusUnauthorized && c.Cure != "" {
		message += ": " + c.Cure
	}
	if after := resp.Header.Get("Retry-After"); after != "" {
		message += " (Retry-After: " + after + ")"
	}
	return errors.New(c.redact(strings.TrimSpace(message+"\n"+a.text()), resp.Request))
}

// redact keeps the token out of errors, which are logged. APIs like to quote a key that they refuse.
func (c *Client) redact(text string, sent *http.Request) string {
	const shortest = 4 // anything less would blank out ordinary text
	_, credential, _ := strings.Cut(sent.Header.Get("Authorization"), " ")
	for _, secret := range []string{credential, c.Token, escapeAll(c.Token)} {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	return text
}

func statusLine(resp *http.Response) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", resp.StatusCode, http.StatusText(resp.StatusCode)))
}

// answer is as much of a response's body as is passed on.
type answer struct {
	data        []byte
	contentType string
	cut         bool
	err         error // why it ended early
}

func readAnswer(ctx context.Context, resp *http.Response) answer {
	data, err := io.ReadAll(io.LimitReader(resp.Body, MaxAnswerBytes+1))
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return answer{data[:min(len(data), MaxAnswerBytes)], resp.Header.Get("Content-Type"), len(data) > MaxAnswerBytes, err}
}

func (a answer) mediaType() string {
	mediaType, _, _ := mime.ParseMediaType(a.contentType)
	return cmp.Or(mediaType, "no stated type")
}

// isImage reports whether the answer is a whole picture of a kind that models take.
func (a answer) isImage() bool {
	switch a.mediaType() {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return !a.cut
	}
	return false
}

func (a answer) text() string {
	text := strings.ToValidUTF8(string(textfile.Decode(a.data)), string(utf8.RuneError))
	if strings.ContainsRune(text, 0) {
		text = fmt.Sprintf("[%d bytes of binary data (%s), which cannot be shown]", len(a.data), a.mediaType())
	}
	switch {
	case a.cut:
		text += fmt.Sprintf("\n[The answer was cut at %d MiB. Ask for less.]", MaxAnswerBytes>>20)
	case a.err != nil:
		text += fmt.Sprintf("\n[The answer was cut short: %v.]", a.err)
	}
	return text
}
