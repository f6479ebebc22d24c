package store

import (
	"fmt"
	"sync"

	"github.com/plugrack/plugrack/plugins/fault"
)

type noticeList struct {
	mu      sync.Mutex
	pending []fault.Notice
	told    map[string]bool
}

// warn keeps something that the user should know, but that stops nothing. Each is told once.
func (s *Store) warn(fix fault.Fix, format string, args ...any) {
	n := s.notices
	n.mu.Lock()
	defer n.mu.Unlock()
	text := fmt.Sprintf(format, args...)
	if n.told[text] {
		return
	}
	if n.told == nil {
		n.told = map[string]bool{}
	}
	n.told[text] = true
	n.pending = append(n.pending, fault.Notice{Text: text, Warning: true, Fix: fix})
}

// TakeNotices returns what the store has recovered from or failed to clear up since the last call.
// One that has a Fix is still to be done.
func (s *Store) TakeNotices() []fault.Notice {
	n := s.notices
	n.mu.Lock()
	defer n.mu.Unlock()
	taken := n.pending
	n.pending = nil
	return taken
}

func (s *Store) warnUnfinished(err error) {
	for _, problem := range fault.Problems(err) {
		s.warn(fault.Doctor.Of(), "a clean-up in the store failed, and will be tried again: %s", problem.Cause)
	}
}
