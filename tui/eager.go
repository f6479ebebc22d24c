package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/keys"
)

// eagerAction switches between starting a server with each session, and at its first use.
func (l *loader) eagerAction(plugin string, server *report.Server) keys.Action {
	name := server.Name
	eager := !server.Eager
	done := plugin + "/" + name + " now starts at its first use."
	if eager {
		done = plugin + "/" + name + " now starts with each session."
	}
	return keys.Eager.Runs(func() tea.Cmd {
		return l.change("saving", nil, done, func(context.Context) ([]fault.Notice, error) {
			return nil, l.service.SetEager(plugin, name, eager)
		})
	}).Unless(server.Transport != manifest.TransportStdio, "Only a local server waits for its first use.")
}
