package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// callback takes the end of a login: from the browser, or pasted by the user.
type callback struct {
	address string
	state   string
	server  *http.Server
	arrived chan url.Values
}

func listenForCallback(ctx context.Context, port int) (*callback, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, fmt.Errorf("listen for the end of the login: %w", err)
	}
	c := &callback{address: "http://" + listener.Addr().String() + "/callback", state: rand.Text(), arrived: make(chan url.Values, 1)}
	if port != 0 {
		// A plugin that fixes the port has registered its client with this spelling.
		c.address = fmt.Sprintf("http://localhost:%d/callback", port)
	}
	c.server = &http.Server{Handler: c, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = c.server.Serve(listener) }()
	return c, nil
}

// close lets the browser have its page first.
func (c *callback) close() {
	ctx, cancel := context.WithTimeout(context.Background(), 250*time.Millisecond)
	defer cancel()
	_ = c.server.Shutdown(ctx)
	_ = c.server.Close()
}

func (c *callback) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Any page or local user can reach this port; only this login knows the state.
	if r.URL.Query().Get("state") != c.state {
		http.Error(w, "This is not the login that plugrack is waiting for.", http.StatusBadRequest)
		return
	}
	_, _ = io.WriteString(w, "You can close this tab and go back to plugrack.\n")
	select {
	case c.arrived <- r.URL.Query():
	default:
	}
}

// await returns the query that ends the login, by whichever way it comes first.
func (c *callback) await(ctx context.Context, page string, prompt Prompt) (url.Values, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type reply struct {
		pasted string
		err    error
	}
	replies := make(chan reply, 1)
	go func() {
		pasted, err := prompt(ctx, page)
		replies <- reply{pasted, err}
	}()
	for {
		select {
		case query := <-c.arrived:
			return query, nil
		case r := <-replies:
			if r.err != nil && !errors.Is(r.err, io.EOF) {
				return nil, r.err
			}
			// A terminal may have broken the address over lines.
			if pasted := strings.Join(strings.Fields(r.pasted), ""); pasted != "" {
				return c.queryInPaste(pasted)
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (c *callback) queryInPaste(pasted string) (url.Values, error) {
	_, rawQuery, _ := strings.Cut(strings.Trim(pasted, `"'<>`), "?")
	rawQuery, _, _ = strings.Cut(rawQuery, "#")
	query, _ := url.ParseQuery(rawQuery) // what it could not read is missed below
	switch {
	case !query.Has("code") && !query.Has("error"):
		return nil, fmt.Errorf("that address holds no code; log in again, and paste the whole address that starts with %s", c.address)
	case query.Get("state") != c.state:
		return nil, errors.New("that address is from another login; log in again, and use the new link")
	}
	return query, nil
}
