package tui

import (
	"errors"
	"strings"

	"github.com/plugrack/plugrack/plugins"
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

// cureKeys words the Manager's cures for a user who has keys, and no command line.
var cureKeys = map[plugins.Cure]string{
	plugins.CureConnect: "press a to connect",
	plugins.CureSync:    "r tries again",
	plugins.CureRename:  "remove that, or press + to give this one another name",
}

func inKeys(advice plugins.Advice) string { return advice.Cause + "; " + cureKeys[advice.Cure] }

// wordsOf returns an error's message, with a key in place of the command that it advises.
func wordsOf(err error) string {
	var advice plugins.Advice
	if errors.As(err, &advice) && advice.Cure != 0 {
		return strings.ReplaceAll(err.Error(), advice.Error(), inKeys(advice))
	}
	return err.Error()
}

func (m *model) say(text string) { m.notice = notice{text, success} }

func (m *model) refuse(why string) { m.notice = notice{why, refusal} }

func (m *model) complain(err error) { m.notice = notice{wordsOf(err), failure} }

// tell reports a change together with what the manager has to say about it.
func (m *model) tell(text string, notices []plugins.Notice) {
	parts, tone := []string{strings.TrimSuffix(text, ".")}, success
	for _, n := range notices {
		if n.Advice.Cure != 0 {
			n.Text = inKeys(n.Advice)
		}
		if parts = append(parts, n.Text); n.Warning {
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
