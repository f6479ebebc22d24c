package launch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/oauth"
	"github.com/plugrack/plugrack/plugins/internal/openapi"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// serveAPI turns the spec of an OpenAI plugin's host into that of a server in this process that calls it.
func (l *Launcher) serveAPI(p *store.Plugin, contents *manifest.Plugin, remote mcpclient.Spec, token string) mcpclient.Spec {
	auth := contents.OpenAI.Credentials
	client := &openapi.Client{Auth: auth, Token: token}
	if auth.TakesToken() {
		client.Cure = fmt.Sprintf("the user can give a token with `plugrack set %s %s`", p.Name, manifest.SettingToken)
	}
	if auth.Type == openapi.AuthOAuth {
		client.Cure = fmt.Sprintf("the user can log in with `plugrack login %s`", p.Name)
		remote.OAuth.Scopes = strings.Fields(auth.Scope)
		remote.OAuth.Endpoints = &oauth.Endpoints{LoginURL: auth.LoginURL, TokenURL: auth.TokenURL, JSON: auth.TokenJSON}
	} else {
		remote.OAuth = oauth.Config{}
	}
	local := remote
	local.Local = func(context.Context) (*mcp.Server, error) {
		if err := connectAPI(client, remote); err != nil {
			return nil, err
		}
		return openapi.Server(openapi.ServerOptions{
			Name: p.Name, Version: contents.Version, Instructions: contents.OpenAI.DescriptionForModel, Client: client,
			Operations: func() ([]*openapi.Operation, error) { return l.Operations(p) },
		}), nil
	}
	return local
}

// connectAPI gives client its way to the host. It sends nothing.
func connectAPI(client *openapi.Client, remote mcpclient.Spec) error {
	httpClient, err := mcpclient.HTTPClient(remote)
	if err != nil {
		return err
	}
	if client.BaseURL, err = url.Parse(remote.URL); err != nil {
		return err
	}
	client.Transport = loginTransport{httpClient.Transport, client.Cure}
	if remote.OAuth.Endpoints == nil {
		return nil
	}
	if loggedIn, err := remote.OAuth.LoggedIn(web.Origin(client.BaseURL)); err != nil || loggedIn {
		return err
	}
	return oauth.ErrNeedsLogin
}

// loginTransport adds the cure when a login lapses while the server runs.
type loginTransport struct {
	http.RoundTripper
	cure string
}

func (t loginTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.RoundTripper.RoundTrip(req)
	if errors.Is(err, oauth.ErrNeedsLogin) {
		err = fmt.Errorf("%w; %s", err, t.cure)
	}
	return resp, err
}

// CheckAPI is mcpclient.Check, and then asks whether the host answers, which a server in this process cannot show.
func CheckAPI(ctx context.Context, spec mcpclient.Spec) (mcpclient.Result, error) {
	result, err := mcpclient.Check(ctx, spec)
	if err != nil {
		return result, err
	}
	return result, openapi.Probe(ctx, spec.URL)
}

// CheckAPILogin refuses a login to an OpenAI plugin that has none.
func CheckAPILogin(name string, api *manifest.OpenAI) error {
	switch {
	case api == nil || api.Auth == openapi.AuthOAuth:
		return nil
	case api.Credentials.TakesToken():
		return fault.Unsupported.Errorf("%s takes a token, not a login", name).With(fault.Set, name, manifest.SettingToken)
	}
	return fmt.Errorf("%s needs no login", name)
}

// cachedOperations spare each gateway's start from converting the document again.
type cachedOperations struct {
	Key        string               `json:"key"`
	Operations []*openapi.Operation `json:"operations"`
}

// Operations returns the tools of an installed OpenAI plugin.
func (l *Launcher) Operations(p *store.Plugin) ([]*openapi.Operation, error) {
	key, file := contents.Key(p.Name, p.Current), l.store.CachePath(p.Current, "operations.json")
	contents := l.contents.Of(p)
	if contents.OpenAI == nil || contents.OpenAI.Definitions == nil {
		if cached, err := safefile.ReadJSON[cachedOperations](file); err == nil && cached.Key == key {
			return cached.Operations, nil
		}
		contents = l.contents.Reload(p)
	}
	if contents.OpenAI == nil || contents.Refusal != "" {
		return nil, fault.Damaged.Errorf("%s no longer loads as an OpenAI plugin", p.Name).With(fault.Info, p.Name)
	}
	if data, err := json.Marshal(cachedOperations{key, contents.OpenAI.Definitions}); err == nil {
		_ = safefile.WriteCache(file, data) // they are converted again if this fails
	}
	return contents.OpenAI.Definitions, nil
}
