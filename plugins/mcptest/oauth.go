package mcptest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
)

// The client that an Authority knows without registration.
const (
	ClientID     = "acme-client"
	ClientSecret = "acme-client-secret"
)

// Authority is an OAuth authorization server whose user agrees to everything.
// It insists on PKCE, and each of its codes and refresh tokens works once.
//
//	authority := mcptest.NewAuthority(t)
//	remote := mcptest.Serve(t, mcptest.Sessions, authority.Protect)
type Authority struct {
	URL string // its endpoints are /authorize, /token (a form or JSON), /register and /revoke

	// Set these before the first request.
	Issuer string // the name in its metadata and its redirects; by default URL
	Closed bool   // it registers no client, and says so with a 403

	mu        sync.Mutex
	secrets   map[string]string     // by client id
	codes     map[string]url.Values // the request that each was issued for
	access    map[string]string     // the scopes of each token
	refresh   map[string]string
	refreshes int
}

// NewAuthority starts an Authority for the length of the test.
func NewAuthority(t testing.TB) *Authority {
	a := &Authority{
		secrets: map[string]string{ClientID: ClientSecret},
		codes:   map[string]url.Values{}, access: map[string]string{}, refresh: map[string]string{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/oauth-authorization-server", a.describe)
	mux.HandleFunc("POST /register", a.register)
	mux.HandleFunc("GET /authorize", a.authorize)
	mux.HandleFunc("POST /token", a.token)
	mux.HandleFunc("POST /revoke", a.revoke)
	a.URL = listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		mux.ServeHTTP(w, r)
	}))
	a.Issuer = a.URL
	return a
}

// Protect is middleware that answers 401 to a request without one of a's access tokens.
func (a *Authority) Protect(next http.Handler) http.Handler {
	const metadata = "/.well-known/oauth-protected-resource/mcp"
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, valid := a.Scopes(r)
		switch {
		case r.URL.Path == metadata:
			fmt.Fprintf(w, `{"resource":%q,"authorization_servers":[%q]}`, "http://"+r.Host+"/mcp", a.URL)
		case valid:
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer resource_metadata=%q, scope="read write"`, "http://"+r.Host+metadata))
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
}

// Scopes returns those of the access token in r, and whether that token is valid.
func (a *Authority) Scopes(r *http.Request) (scopes []string, valid bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	scope, valid := a.access[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	return strings.Fields(scope), valid
}

// Tokens counts the access and refresh tokens that are valid.
func (a *Authority) Tokens() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.access) + len(a.refresh)
}

// Expire ends every access token. Refresh tokens still work.
func (a *Authority) Expire() {
	a.mu.Lock()
	defer a.mu.Unlock()
	clear(a.access)
}

// Revoke ends every token.
func (a *Authority) Revoke() {
	a.mu.Lock()
	defer a.mu.Unlock()
	clear(a.access)
	clear(a.refresh)
}

// Refreshes counts the refresh tokens that were spent.
func (a *Authority) Refreshes() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.refreshes
}

// Browse opens a login page as a browser on this machine would, and so calls back.
func Browse(loginURL string) error {
	response, err := http.Get(loginURL)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// BrowseElsewhere opens a login page as a browser on another machine would,
// and returns the address that it could not reach, for the user to paste.
func BrowseElsewhere(loginURL string) (string, error) {
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Get(loginURL)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	address, err := response.Location()
	if err != nil {
		return "", fmt.Errorf("the login page answered %s: %w", response.Status, err)
	}
	return address.String(), nil
}

func (a *Authority) describe(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintf(w, `{"issuer":%[2]q,"authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token",
		"registration_endpoint":"%[1]s/register","code_challenge_methods_supported":["S256"],
		"revocation_endpoint":"%[1]s/revoke"}`, a.URL, a.Issuer)
}

func (a *Authority) register(w http.ResponseWriter, _ *http.Request) {
	if a.Closed {
		http.Error(w, "only listed clients are admitted", http.StatusForbidden)
		return
	}
	id := rand.Text()
	a.secrets[id] = ""
	w.WriteHeader(http.StatusCreated)
	fmt.Fprintf(w, `{"client_id":%q}`, id)
}

func (a *Authority) authorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if _, known := a.secrets[query.Get("client_id")]; !known || query.Get("code_challenge_method") != "S256" {
		refuse(w, "invalid_request")
		return
	}
	code := rand.Text()
	a.codes[code] = query
	back := url.Values{"code": {code}, "state": {query.Get("state")}, "iss": {a.Issuer}}
	http.Redirect(w, r, query.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (a *Authority) token(w http.ResponseWriter, r *http.Request) {
	field := r.PostFormValue
	if r.Header.Get("Content-Type") == "application/json" {
		var fields map[string]string
		_ = json.NewDecoder(r.Body).Decode(&fields) // with no fields it is refused below
		field = func(name string) string { return fields[name] }
	}
	id, secret, basic := r.BasicAuth()
	if !basic {
		id = field("client_id")
		secret = field("client_secret")
	}
	if want, known := a.secrets[id]; !known || secret != want {
		refuse(w, "invalid_client")
		return
	}

	asked := a.codes[field("code")]
	proof := sha256.Sum256([]byte(field("code_verifier")))
	scope, refreshable := a.refresh[field("refresh_token")]
	switch {
	case field("grant_type") == "refresh_token" && refreshable:
		delete(a.refresh, field("refresh_token"))
		a.refreshes++
	case asked.Get("code_challenge") == base64.RawURLEncoding.EncodeToString(proof[:]) &&
		asked.Get("redirect_uri") == field("redirect_uri") && asked.Get("resource") == field("resource"):
		delete(a.codes, field("code"))
		scope = asked.Get("scope")
	default:
		refuse(w, "invalid_grant")
		return
	}
	access := "access-" + rand.Text()
	refresh := "refresh-" + rand.Text()
	a.access[access] = scope
	a.refresh[refresh] = scope
	fmt.Fprintf(w, `{"access_token":%q,"refresh_token":%q,"token_type":"Bearer","expires_in":3600}`, access, refresh)
}

func (a *Authority) revoke(_ http.ResponseWriter, r *http.Request) {
	delete(a.access, r.PostFormValue("token"))
	delete(a.refresh, r.PostFormValue("token"))
}

func refuse(w http.ResponseWriter, code string) {
	w.WriteHeader(http.StatusBadRequest)
	fmt.Fprintf(w, `{"error":%q}`, code)
}
