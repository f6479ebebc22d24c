package mcpclient

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/oauth"
	"github.com/plugrack/plugrack/plugins/words"
)

// statusError is an HTTP answer other than success.
type statusError struct {
	host       string
	code       int
	body       []byte
	reason     string // the server's own words, without secrets
	retryAfter string
	challenge  oauth.Challenge
	needsLogin bool
}

func (e *statusError) Error() string {
	if !e.needsLogin {
		return e.host + " answered " + e.describe()
	}
	text := fmt.Sprintf("%s %v", e.host, oauth.ErrNeedsLogin)
	if e.code == http.StatusForbidden && len(e.challenge.Scopes) > 0 {
		text += " with the scope " + strings.Join(e.challenge.Scopes, " ")
	}
	if e.reason != "" {
		text += " (" + e.reason + ")"
	}
	return text
}

func (e *statusError) describe() string {
	text := fmt.Sprintf("%d %s", e.code, http.StatusText(e.code))
	if e.reason != "" {
		text += ": " + e.reason
	}
	if e.retryAfter != "" {
		text += " (Retry-After: " + e.retryAfter + ")"
	}
	return text
}

func (e *statusError) Is(target error) bool { return e.needsLogin && target == oauth.ErrNeedsLogin }

// KeyError means that a server wants other values from the user than it got, which a login would not mend.
type KeyError struct {
	Names  []string // from [Spec.Keys]
	status *statusError
}

func (e *KeyError) Error() string {
	return fmt.Sprintf("%s wants a valid %s (%s)", e.status.host, words.List(e.Names, "or"), e.status.describe())
}

func (e *KeyError) Unwrap() error { return e.status }

// statusOf returns the HTTP status behind err, or 0.
func statusOf(err error) int {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.code
	}
	return 0
}

// IsDenied reports whether a server has turned the user away, whatever the request.
func IsDenied(err error) bool {
	denials := []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests}
	return errors.Is(err, oauth.ErrNeedsLogin) || slices.Contains(denials, statusOf(err))
}

// isLostSession reports whether a server has forgotten the session, as after a restart.
// The rule is 404. Servers built on the TypeScript SDK's examples answer 400, and say why.
func isLostSession(err error) bool {
	status, ok := errors.AsType[*statusError](err)
	if !ok {
		return false
	}
	reason := strings.ToLower(status.reason)
	blamesSession := strings.Contains(reason, "session") || strings.Contains(reason, "not initialized")
	answer, _ := jsonrpc.Parse(status.body)
	blamesParams := answer.ErrorCode() == jsonrpc.CodeInvalidParams // such as a tool's own session_id
	return status.code == http.StatusNotFound || status.code == http.StatusBadRequest && blamesSession && !blamesParams
}

// explain turns a response that is no success into the error that has the right fix.
func (e *endpoint) explain(response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // the body only adds to the status
	challenge := oauth.ChallengeIn(response.Header)
	status := &statusError{
		host:       e.url.Host,
		code:       response.StatusCode,
		body:       body,
		reason:     cmp.Or(web.Reason(body, e.secrets.Text), challenge.Description, challenge.Error),
		retryAfter: response.Header.Get("Retry-After"),
		challenge:  challenge,
	}
	lacksScope := status.code == http.StatusForbidden && challenge.Error == "insufficient_scope"
	if status.code != http.StatusUnauthorized && !lacksScope {
		return status
	}
	loggedIn, _ := e.spec.OAuth.LoggedIn(e.origin) // the request has just read the same file
	// A server that names its OAuth metadata may want a login beside a key in another header.
	usesKey := !loggedIn && len(e.spec.Keys) > 0 && (challenge.MetadataURL == "" || e.configuresAuthorization())
	switch {
	case usesKey:
		return &KeyError{Names: e.spec.Keys, status: status}
	case lacksScope && loggedIn:
		added, err := e.spec.OAuth.AddScopes(e.origin, challenge.Scopes)
		if err != nil {
			return fmt.Errorf("%w; the scope cannot be kept for the next login: %w", status, err)
		}
		status.needsLogin = added
	default:
		status.needsLogin = true
	}
	return status
}

func (e *endpoint) configuresAuthorization() bool {
	for name := range e.spec.Headers {
		if strings.EqualFold(name, "Authorization") {
			return true
		}
	}
	return false
}
