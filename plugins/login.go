package plugins

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// ErrNeedsLogin means that a server turned the user away: see [Manager.Login].
var ErrNeedsLogin = mcpclient.ErrNeedsAuth

// LoginPrompt shows the user a page to open, and may take the address that their browser ended at.
type LoginPrompt = mcpclient.LoginPrompt

// Login runs OAuth for ref, which is "plugin/server", or a plugin in which one server is the clear choice.
// Every agent's gateway uses the login at once.
func (m *Manager) Login(ctx context.Context, ref string, prompt LoginPrompt) error {
	p, servers, err := m.remoteServers(ref)
	if err != nil {
		return err
	}
	if err := checkAPILogin(p.Name, m.contents(p).OpenAI); err != nil {
		return err
	}
	server, err := m.chooseForLogin(p, servers)
	if err != nil {
		return err
	}
	spec, err := m.launch(p, server)
	if missing, ok := errors.AsType[*manifest.MissingError](err); ok {
		err = fmt.Errorf("%w; run plugrack set %s %s", err, p.Name, missing.Names[0])
	}
	if err == nil {
		err = mcpclient.Login(ctx, spec, prompt)
	}
	if errors.Is(err, mcpclient.ErrNeedsClient) {
		err = fmt.Errorf("%w; register your own, and store it with plugrack set %s %s", err, p.Name, clientKeysOf(server).id)
	}
	if err != nil {
		return fmt.Errorf("log in to %s/%s: %w", p.Name, server.Name, err)
	}
	m.noteLogin(p, server, "logged in")
	return nil
}

// Logout forgets the login of "plugin/server", or all those of a plugin.
func (m *Manager) Logout(ref string) error {
	p, servers, err := m.remoteServers(ref)
	if err != nil {
		return err
	}
	for _, server := range servers {
		if err := (mcpclient.OAuth{TokenFile: m.loginPath(p, server)}).Logout(); err != nil {
			return err
		}
		m.noteLogin(p, server, "logged out")
	}
	return nil
}

func (m *Manager) noteLogin(p *store.Plugin, server manifest.Server, text string) {
	_ = m.board.ForgetState(p.Name, server.Name) // the next load replaces it in any case
	m.board.Record(activity.Event{Level: activity.OK, Plugin: p.Name, Server: server.Name, Text: text})
}

func (m *Manager) remoteServers(ref string) (*store.Plugin, []manifest.Server, error) {
	name, serverName, named := strings.Cut(ref, "/")
	p, err := m.installed(name)
	if err != nil {
		return nil, nil, err
	}
	servers := slices.Clone(m.contents(p).Servers)
	if named {
		server, err := findServer(m.contents(p), serverName)
		if err != nil {
			return nil, nil, err
		}
		servers = []manifest.Server{server}
	}
	servers = slices.DeleteFunc(servers, func(s manifest.Server) bool { return s.Transport == manifest.TransportStdio })
	if len(servers) == 0 {
		return nil, nil, fmt.Errorf("%s has no remote server, and so no login; to give a program a key, run plugrack set %s KEY", ref, p.Name)
	}
	return p, servers, nil
}

// chooseForLogin returns the only server, or the only one that wants a login.
func (m *Manager) chooseForLogin(p *store.Plugin, servers []manifest.Server) (manifest.Server, error) {
	if len(servers) == 1 {
		return servers[0], nil
	}
	states, err := m.board.Snapshot()
	if err != nil {
		return manifest.Server{}, err
	}
	var refs []string
	var wanting []manifest.Server
	for _, server := range servers {
		refs = append(refs, p.Name+"/"+server.Name)
		if seen, _ := states.Server(p.Name, server.Name); seen.State == activity.NeedsAuth {
			wanting = append(wanting, server)
		}
	}
	if len(wanting) != 1 {
		return manifest.Server{}, fmt.Errorf("%s has several servers; name one of %s", p.Name, strings.Join(refs, ", "))
	}
	return wanting[0], nil
}

// clientKeys are the values by which a user brings their own OAuth client for one server.
type clientKeys struct{ id, secret, port string }

const callbackPortSuffix = "_CALLBACK_PORT"

func clientKeysOf(server manifest.Server) clientKeys {
	prefix := strings.TrimSuffix(server.URLVariable(), "_MCP_URL")
	return clientKeys{prefix + "_CLIENT_ID", prefix + "_CLIENT_SECRET", prefix + callbackPortSuffix}
}

func (m *Manager) oauth(p *store.Plugin, server manifest.Server, declared manifest.OAuth, stored storedValues) mcpclient.OAuth {
	keys := clientKeysOf(server)
	port, _ := strconv.Atoi(stored[keys.port]) // SetValue has checked it
	return mcpclient.OAuth{
		TokenFile:    m.loginPath(p, server),
		ClientID:     cmp.Or(stored[keys.id], declared.ClientID),
		ClientSecret: cmp.Or(stored[keys.secret], declared.ClientSecret),
		CallbackPort: cmp.Or(port, declared.CallbackPort),
		Scopes:       declared.Scopes,
	}
}

// loginPath hashes the server's name, which may hold anything.
func (m *Manager) loginPath(p *store.Plugin, server manifest.Server) string {
	sum := sha256.Sum256([]byte(server.Name))
	return filepath.Join(m.store.PrivatePath(p), fmt.Sprintf("login-%x.json", sum[:8]))
}
