package install

import (
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Lock returns the lockfile of what is installed.
func (s *Service) Lock() ([]byte, error) {
	state, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	rules := map[string][]store.Rule{}
	for name, p := range state.Plugins {
		rules[name], err = s.policy.Restrictions(state, p)
		if err != nil {
			return nil, err
		}
	}
	return state.Lock(rules).Text()
}
