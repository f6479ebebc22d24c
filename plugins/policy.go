package plugins

import "github.com/plugrack/plugrack/plugins/store"

// allowTools leaves p's tool calls to each agent's own prompt.
func (m *Manager) allowTools(*store.Plugin) error { return nil }
