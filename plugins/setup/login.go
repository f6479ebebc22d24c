package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/launch"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/oauth"
	"github.com/plugrack/plugrack/plugins/internal/share"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// ErrNeedsLogin means that a server turned the user away: see [Service.Login].
var ErrNeedsLogin = oauth.ErrNeedsLogin

// LoginPrompt shows the user a page to open, and may take the address that their browser ended at.
type LoginPrompt = oauth.Prompt

// Login runs OAuth for ref, which is "plugin/server", or a plugin in which one server is the clear choice.
// Every agent's gateway uses the login at once.
func (s *Service) Login(ctx context.Context, ref string, prompt LoginPrompt) error {
	p, server, err := s.serverForLogin(ref)
	if err != nil {
		return err
	}
	spec, err := s.launcher.Spec(p, server)
	if err == nil {
		err = mcpclient.Login(ctx, spec, prompt)
	}
	if err == nil {
		s.noteLogin(p, server, "logged in")
		return nil
	}
	err = withLoginFix(err, p.Name, server)
	if ctx.Err() == nil {
		s.board.Record(activity.Event{Level: activity.Warn, Plugin: p.Name, Server: server.Name, Text: "the login failed: " + fault.Explain(err)})
	}
	return fmt.Errorf("log in to %s/%s: %w", p.Name, server.Name, err)
}

func withLoginFix(err error, plugin string, server manifest.Server) error {
	ref := plugin + "/" + server.Name
	clientKey := launch.LoginKeysOf(server).ClientID
	missing, isMissing := errors.AsType[*manifest.MissingError](err)
	issuer, isOtherIssuer := errors.AsType[*oauth.IssuerError](err)
	switch {
	case isMissing:
		return fault.With(err, fault.Set.Of(plugin, missing.Names[0]))
	case isOtherIssuer:
		return fault.With(err, fault.AcceptIssuer.Of(ref, issuer.Named))
	case !errors.Is(err, oauth.ErrNeedsClient):
		return err
	case server.BuiltIn(): // no agent can reach it without the gateway
		return fault.With(err, fault.SetClient.Of(plugin, clientKey))
	default:
		return fault.With(err, fault.GoDirect.Of(ref, plugin, clientKey))
	}
}

// AcceptIssuer lets the logins to one server use OAuth metadata that names this issuer in place of the expected one.
// ref is as for Login.
func (s *Service) AcceptIssuer(ref, issuer string) error {
	p, server, err := s.serverForLogin(ref)
	if err != nil {
		return err
	}
	if err := s.vault.Set(p, launch.LoginKeysOf(server).Issuer, issuer); err != nil {
		return err
	}
	s.board.Record(activity.Event{Plugin: p.Name, Server: server.Name, Text: "accepted the issuer " + issuer})
	return nil
}

// Logout deletes and revokes the login of "plugin/server", or all those of a plugin.
// A login that its provider has not revoked is a warning.
func (s *Service) Logout(ctx context.Context, ref string) ([]fault.Notice, error) {
	p, servers, err := s.remoteServers(ref)
	if err != nil {
		return nil, err
	}
	var notices []fault.Notice
	for _, server := range servers {
		for _, m := range s.launcher.Members(p, server) {
			err := oauth.Config{TokenFile: s.launcher.LoginPath(m.Plugin, m.Server)}.Logout(ctx)
			if errors.Is(err, oauth.ErrNotRevoked) {
				notices = append(notices, fault.Warnings(fmt.Errorf("%s/%s: %w", p.Name, server.Name, err))...)
			} else if err != nil {
				return notices, err
			}
		}
		s.noteLogin(p, server, "logged out")
	}
	return notices, nil
}

func (s *Service) serverForLogin(ref string) (*store.Plugin, manifest.Server, error) {
	p, servers, err := s.remoteServers(ref)
	if err != nil {
		return nil, manifest.Server{}, err
	}
	if err := s.launcher.CheckLogin(p); err != nil {
		return nil, manifest.Server{}, err
	}
	server, err := s.chooseForLogin(p, servers)
	return p, server, err
}

func (s *Service) noteLogin(p *store.Plugin, server manifest.Server, text string) {
	for _, m := range s.forgetState(p, server) {
		s.board.Record(activity.Event{Level: activity.OK, Plugin: m.Plugin.Name, Server: m.Server.Name, Text: text})
	}
}

// forgetState drops a server's load state in each plugin that shares it, and returns those.
func (s *Service) forgetState(p *store.Plugin, server manifest.Server) []share.Member {
	members := s.launcher.Members(p, server)
	for _, m := range members {
		_ = s.board.ForgetState(m.Plugin.Name, m.Server.Name) // the next load replaces it in any case
	}
	return members
}

func (s *Service) remoteServers(ref string) (*store.Plugin, []manifest.Server, error) {
	name, serverName, named := strings.Cut(ref, "/")
	p, err := s.store.Plugin(name)
	if err != nil {
		return nil, nil, err
	}
	// Agents may have a definition each under one name, and then share its login.
	servers := slices.Clone(s.contents.Of(p).AllServers())
	slices.SortStableFunc(servers, func(a, b manifest.Server) int { return strings.Compare(a.Name, b.Name) })
	servers = slices.CompactFunc(servers, func(a, b manifest.Server) bool { return a.Name == b.Name })
	if named {
		server, err := s.contents.Server(p, serverName)
		if err != nil {
			return nil, nil, err
		}
		servers = []manifest.Server{server}
	}
	servers = slices.DeleteFunc(servers, func(s manifest.Server) bool { return s.Transport == manifest.TransportStdio })
	if len(servers) == 0 {
		return nil, nil, fault.Unsupported.Errorf("%s has no remote server, and so no login", ref).With(fault.Set, p.Name, "KEY")
	}
	return p, servers, nil
}

// chooseForLogin returns the only server, or the only one that wants a login.
func (s *Service) chooseForLogin(p *store.Plugin, servers []manifest.Server) (manifest.Server, error) {
	if len(servers) == 1 {
		return servers[0], nil
	}
	states, err := s.board.Snapshot()
	if err != nil {
		return manifest.Server{}, err
	}
	var refs []string
	var wanting []manifest.Server
	for _, server := range servers {
		refs = append(refs, p.Name+"/"+server.Name)
		if seen, _ := states.Server(contents.ServerRef(p, server.Name)); seen.State == activity.NeedsAuth {
			wanting = append(wanting, server)
		}
	}
	if len(wanting) != 1 {
		return manifest.Server{}, fault.Ambiguous.Errorf("%s has several servers; name one of %s", p.Name, strings.Join(refs, ", "))
	}
	return wanting[0], nil
}
