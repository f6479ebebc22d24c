package launch

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/oauth"
	"github.com/plugrack/plugrack/plugins/internal/openapi"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/toolschema"
)

// builtIn turns the spec of an OpenAI plugin's host into that of a server in this process that calls it.
// Given holds the values that the user has set.
func (l *Launcher) builtIn(p *store.Plugin, remote mcpclient.Spec, given map[string]string) mcpclient.Spec {
	contents := l.contents.Of(p)
	auth := contents.OpenAI.Credentials
	remote.URL = contents.BuiltInURL(given)
	client := &openapi.Client{Auth: auth, Tokens: given, Unauthorized: func(key string) fault.Fix { return fault.Set.Of(p.Name, key) }}
	if auth.Type == openapi.AuthOAuth && given[openapi.KeyToken] == "" {
		client.Unauthorized = func(string) fault.Fix { return fault.Login.Of(p.Name) }
		remote.OAuth.Scopes = strings.Fields(auth.Scope)
		remote.OAuth.Endpoints = &oauth.Endpoints{LoginURL: auth.LoginURL, TokenURL: auth.TokenURL, JSON: auth.TokenJSON}
	} else {
		remote.OAuth = oauth.Config{}
	}
	service := l.apiService(p)
	service.Client = client
	local := remote
	local.Local = func(context.Context) (*mcp.Server, error) {
		if err := connectAPI(client, remote); err != nil {
			return nil, err
		}
		return service.Server(), nil
	}
	return local
}

// StandIns returns what an agent gets in place of p's tools if those are too many, and else nil.
func (l *Launcher) StandIns(p *store.Plugin) *openapi.Service {
	if !l.contents.Of(p).DeclaresTools() {
		return nil
	}
	if service := l.apiService(p); service.IsLarge() {
		return service
	}
	return nil
}

func (l *Launcher) apiService(p *store.Plugin) *openapi.Service {
	contents := l.contents.Of(p)
	return &openapi.Service{
		Name:         p.Name,
		Version:      contents.Version,
		Instructions: contents.OpenAI.DescriptionForModel,
		Operations:   contents.OpenAI.Operations,
		Definitions:  sync.OnceValues(func() (openapi.Definitions, error) { return l.definitions(p) }),
	}
}

// definitions are those that were converted at install. The document is converted again only if they are lost.
func (l *Launcher) definitions(p *store.Plugin) (openapi.Definitions, error) {
	kept := openapi.Definitions{Folder: l.contents.Of(p).Derived}
	if kept.Check() == nil {
		return kept, nil
	}
	contents := l.contents.Reload(p)
	if contents.OpenAI == nil || contents.Refusal != "" {
		return kept, fault.Damaged.Errorf("%s no longer loads as an OpenAI plugin", p.Name).With(fault.Info, p.Name)
	}
	return openapi.Definitions{Folder: l.contents.Of(p).Derived}, nil
}

// DeclaredTools is manifest's DeclaredTools for an installed plugin.
func (l *Launcher) DeclaredTools(p *store.Plugin) ([]toolschema.Tool, error) {
	definitions, err := l.definitions(p)
	if err != nil {
		return nil, err
	}
	return definitions.Tools()
}

// connectAPI gives client its way to the host. It sends nothing.
func connectAPI(client *openapi.Client, remote mcpclient.Spec) error {
	httpClient, err := mcpclient.HTTPClient(remote)
	if err != nil {
		return err
	}
	client.BaseURL, err = url.Parse(remote.URL)
	if err != nil {
		return err
	}
	client.Transport = httpClient.Transport
	if remote.OAuth.Endpoints == nil {
		return nil
	}
	client.Transport = loginTransport{RoundTripper: httpClient.Transport, login: client.Unauthorized("")}
	if loggedIn, err := remote.OAuth.LoggedIn(web.Origin(client.BaseURL)); err != nil || loggedIn {
		return err
	}
	return oauth.ErrNeedsLogin
}

// loginTransport adds the fix when a login lapses while the server runs.
type loginTransport struct {
	http.RoundTripper
	login fault.Fix
}

func (t loginTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.RoundTripper.RoundTrip(req)
	if errors.Is(err, oauth.ErrNeedsLogin) {
		err = fault.With(err, t.login)
	}
	return resp, err
}

// Check is mcpclient.Check. A built-in server is always there, so for one it also asks whether the host answers.
func Check(ctx context.Context, spec mcpclient.Spec) (mcpclient.Result, error) {
	result, err := mcpclient.Check(ctx, spec)
	if err != nil || spec.Local == nil {
		return result, err
	}
	return result, openapi.Probe(ctx, spec.URL)
}

// CheckLogin refuses a login to a plugin that is known to have none.
func (l *Launcher) CheckLogin(p *store.Plugin) error {
	api := l.contents.Of(p).OpenAI
	switch {
	case api == nil:
		return nil
	case api.Credentials.TakesToken():
		return fault.Unsupported.Errorf("%s takes a token, not a login", p.Name).With(fault.Set, p.Name, openapi.KeyToken)
	case api.Auth != openapi.AuthOAuth:
		return fault.Unsupported.Errorf("%s needs no login", p.Name)
	}
	given, err := l.vault.Of(p)
	if given[openapi.KeyToken] != "" {
		return fault.Unsupported.Errorf("%s has a token in place of a login; remove that first", p.Name).With(fault.Set, p.Name, openapi.KeyToken)
	}
	return err
}
