package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"

	"github.com/plugrack/plugrack/fetch/web"
)

// httpRequest is a request to wherever the repository is by then.
type httpRequest struct {
	method, path string
	header       http.Header
	body         []byte
	// tentative is set until the advertisement has been read. The repository may yet turn out
	// to be elsewhere, so a 401 is no reason to ask for a login, or to erase one.
	tentative bool
}

// call sends a request, and again with each credential that there is while the server asks for one.
func (t *httpsTransport) call(ctx context.Context, request httpRequest, read func(*http.Response, io.Reader) error) error {
	var tried attempts
	for moves := 0; ; {
		at := t.remote.endpoint.Load()
		used := cmp.Or(at.login.current.Load(), at.host.login.Load())
		err := t.sendTo(ctx, at, used, request, read)
		status, _ := errors.AsType[*web.StatusError](err)
		switch {
		case needsGit(err) && used == nil && hasGit():
			return fmt.Errorf("%w: %w", errUnsupported, err)
		case request.tentative:
			return err
		case statusOf(err) == http.StatusUnauthorized:
			t.follow(status.URL)
			now := t.remote.endpoint.Load()
			if now.login != at.login && moves < maxRedirects {
				moves++
				tried = attempts{}
				continue
			}
			if asker, _ := url.Parse(status.URL); !web.SameOrigin(asker, at.url) {
				return err // It has not seen the credential, and is not the repository.
			}
			if at.forgetHostLogin(used) {
				tried = used.tried
			}
			asked := challenge{url: now.url, headers: status.Header.Values("WWW-Authenticate")}
			if err := at.login.next(ctx, asked, used, &tried); err != nil {
				return err
			}
		case used != nil && request.method == http.MethodGet && hidesRepository(err):
			if !at.login.another(ctx, at.url, used, &tried) {
				return cmp.Or(ctx.Err(), err)
			}
		default:
			return err
		}
	}
}

// hidesRepository reports whether err is how a forge may answer a login that has expired, or is for other repositories.
func hidesRepository(err error) bool {
	return statusOf(err) == http.StatusForbidden || statusOf(err) == http.StatusNotFound || errors.Is(err, errPage)
}

// statusOf returns the HTTP status in err, or 0.
func statusOf(err error) int {
	if status, ok := errors.AsType[*web.StatusError](err); ok {
		return status.Code
	}
	return 0
}

// sendTo makes one attempt, with the credential used if there is one.
func (t *httpsTransport) sendTo(
	ctx context.Context, at *endpoint, used *credential, request httpRequest, read func(*http.Response, io.Reader) error,
) error {
	req, err := http.NewRequestWithContext(ctx, request.method, at.url.String()+request.path, bytes.NewReader(request.body))
	if err != nil {
		return err
	}
	maps.Copy(req.Header, at.headers)
	maps.Copy(req.Header, request.header)
	req.Header.Set("User-Agent", userAgent)
	if used != nil {
		req.Header.Set("Authorization", used.authorization())
	}
	accepted := false
	client := t.remote.client
	err = client.web.Download(req, client.timeouts.silence, func(resp *http.Response, body io.Reader) error {
		accepted = web.SameOrigin(resp.Request.URL, at.url)
		return read(resp, body)
	})
	if status, ok := errors.AsType[*web.StatusError](err); ok {
		status.Detail = t.remote.withoutSecrets(status.Detail)
	}
	if accepted && !errors.Is(err, errPage) {
		at.login.approve(ctx, used)
	}
	return err
}
