package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

// gitRequest is a request to wherever the repository is by then.
type gitRequest struct {
	method, path string
	header       http.Header
	body         []byte
	// tentative is set until the advertisement has been read. The repository may yet turn out
	// to be elsewhere, so a 401 is no reason to ask for a login, or to erase one.
	tentative bool
}

// call sends a request, and again with each credential that there is while the server asks for one.
func (t *httpsTransport) call(ctx context.Context, request gitRequest, read func(*http.Response, io.Reader) error) error {
	var tried attempts
	for moves := 0; ; {
		at := t.at.Load()
		used := at.login.current.Load()
		err := t.sendTo(ctx, at, used, request, read)
		switch status, _ := errors.AsType[*StatusError](err); {
		case request.tentative:
			return err
		case statusOf(err) == http.StatusUnauthorized:
			t.follow(status.URL)
			now := t.at.Load()
			if now.login != at.login && moves < maxRedirects {
				moves, tried = moves+1, attempts{}
			} else if asker, _ := url.Parse(status.URL); !SameOrigin(asker, at.url) {
				return err // It has not seen the credential, and is not the repository.
			} else if err := at.login.next(ctx, now.url, used, &tried); err != nil {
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

// sendTo makes one attempt, with the credential used if there is one.
func (t *httpsTransport) sendTo(
	ctx context.Context, at *location, used *credential, request gitRequest, read func(*http.Response, io.Reader) error,
) error {
	via, err := t.client.pool(t.route)
	if err != nil {
		return err
	}
	accepted := false
	err = via.withProxyLogin(ctx, func() error {
		req, err := http.NewRequestWithContext(ctx, request.method, at.url.String()+request.path, bytes.NewReader(request.body))
		if err != nil {
			return err
		}
		maps.Copy(req.Header, at.headers)
		maps.Copy(req.Header, request.header)
		req.Header.Set("User-Agent", userAgent)
		if used != nil {
			req.SetBasicAuth(used.user, used.password)
		}
		err = send(t.client.patience.watch(ctx), via, req, func(resp *http.Response, body io.Reader) error {
			accepted = SameOrigin(resp.Request.URL, at.url)
			return read(resp, body)
		})
		if status, ok := errors.AsType[*StatusError](err); ok {
			status.hide(secretsOf(req, at.headers))
		}
		return err
	})
	if accepted && !errors.Is(err, errPage) {
		at.login.approve(ctx, used)
	}
	return err
}

// secretsOf lists what a request carried that an answer might repeat.
func secretsOf(req *http.Request, extra http.Header) []string {
	user, password, _ := req.BasicAuth()
	secrets := []string{cmp.Or(password, user)}
	for name, values := range req.Header {
		if name == "Authorization" || extra[name] != nil {
			for _, value := range values {
				secrets = append(secrets, value[strings.LastIndex(value, " ")+1:])
			}
		}
	}
	return secrets
}
