// Package author helps to write a plugin: it starts one, and checks one for every agent.
package author

import (
	"github.com/plugrack/plugrack/plugins/internal/offer"
)

// Service works on folders of the user's. It changes nothing in the store, and runs nothing.
type Service struct{ offers *offer.Finder }

// New returns a Service. It is made by the Manager.
func New(offers *offer.Finder) *Service { return &Service{offers: offers} }
