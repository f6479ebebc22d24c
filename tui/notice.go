package tui

import (
	"strings"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/tui/present"
)

// A notice is a message above the footer, which stays until the next key.
type notice struct {
	text string
	tone tone
}

type tone int

const (
	success tone = iota
	refusal
	failure
)

// wordsOf returns an error's message, with the key that fixes it.
func wordsOf(err error) string { return fault.Word(err, present.FixInKeys) }

func (m *model) say(text string) { m.notice = notice{text, success} }

func (m *model) refuse(why string) { m.notice = notice{why, refusal} }

func (m *model) complain(err error) { m.notice = notice{wordsOf(err), failure} }

// tell reports a change together with what the manager has to say about it.
func (m *model) tell(text string, notices []fault.Notice) {
	parts, tone := []string{strings.TrimSuffix(text, ".")}, success
	for _, n := range notices {
		parts = append(parts, n.Word(present.FixInKeys))
		if n.Warning {
			tone = refusal
		}
	}
	m.notice = notice{strings.Join(parts, "; ") + ".", tone}
}

// says returns a follow-up that reports a success.
func (m *model) says(text string) followUp { return effect(func() { m.say(text) }) }

// outcome returns a follow-up that reports err or, if that is nil, a success.
func (m *model) outcome(text string, err error) followUp {
	if err != nil {
		return effect(func() { m.complain(err) })
	}
	return m.says(text)
}
