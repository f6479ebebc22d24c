package serve

import (
	"slices"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/share"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// SetEager makes a local server start with each session, for one that has work to do unasked,
// or lets it start at its first use again. It holds in running gateways too.
func (s *Service) SetEager(plugin, server string, eager bool) error {
	p, err := s.store.UpdatePlugin(plugin, func(p *store.Plugin) error {
		declared, err := s.contents.Server(p, server)
		if err != nil {
			return err
		}
		if eager && declared.Transport != manifest.TransportStdio {
			return fault.Unsupported.Errorf("%s/%s is no local server, and is always connected at once", p.Name, server)
		}
		p.EagerServers = store.WithMember(p.EagerServers, server, eager)
		return nil
	})
	if err != nil {
		return err
	}
	text := server + " starts at its first use"
	if eager {
		text = server + " starts with each session"
	}
	s.board.Record(activity.Event{Plugin: p.Name, Server: server, Text: text})
	return nil
}

// isEager reports whether a server must start at once. A channel pushes messages that nobody asks for.
func (s *Service) isEager(m share.Member) bool {
	isChannel := func(part manifest.Part) bool { return part.Kind == manifest.PartChannels }
	return slices.Contains(m.Plugin.EagerServers, m.Server.Name) || slices.ContainsFunc(s.contents.Of(m.Plugin).AllParts(), isChannel)
}
