// Package setup gives installed plugins what they need from their user: values and logins.
package setup

import (
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/launch"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
)

// Service works on the values and logins of one store.
type Service struct {
	store    *store.Store
	contents *contents.Cache
	vault    *values.Vault
	launcher *launch.Launcher
	board    *activity.Board
	changed  change.Hook
}

// New returns a Service. It is made by the Manager.
func New(s *store.Store, c *contents.Cache, vault *values.Vault, launcher *launch.Launcher, board *activity.Board, changed change.Hook) *Service {
	return &Service{store: s, contents: c, vault: vault, launcher: launcher, board: board, changed: changed}
}
