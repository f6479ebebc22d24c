package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Approval is a tool call that waits for the user. Its agent, tool and
// arguments are foreign text.
type Approval struct {
	ID string `json:"id"`
	Scope
	Agent     string          `json:"agent"`
	Folder    string          `json:"folder"`
	Arguments json.RawMessage `json:"arguments"`
	// Basis says why the user is asked.
	Basis   Basis     `json:"basis"`
	Asked   time.Time `json:"asked"`
	Expires time.Time `json:"expires"`
}

// Field is one argument of a call, ready to be shown.
type Field struct{ Name, Value string }

// Fields lists the arguments as the agent wrote them: in order, with every
// digit, and twice if a name came twice. A string loses its quotes, unless it
// has a character that cannot be seen: that is written as an escape.
func (a Approval) Fields() []Field {
	arguments, err := parseObject(a.Arguments)
	if err != nil && len(a.Arguments) > 0 && string(a.Arguments) != "null" {
		arguments = object{{"arguments", a.Arguments}}
	}
	fields := make([]Field, len(arguments))
	for i, m := range arguments {
		fields[i] = Field{revealed(m.key), revealed(cmp.Or(unquote(m.value), string(m.value)))}
	}
	return fields
}

// revealed quotes a text of which a screen would drop something, so that the user judges all of it.
func revealed(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) && r != '\n' && r != '\t' }) {
		return strconv.Quote(text)
	}
	return text
}

// Answer is what the user says to an Approval.
type Answer string

// The answers.
const (
	Once         Answer = "once"
	AlwaysTool   Answer = "always-tool"
	AlwaysServer Answer = "always-server"
	No           Answer = "no"
)

var answers = []Answer{Once, AlwaysTool, AlwaysServer, No}

func (a Answer) check() error {
	if !slices.Contains(answers, a) {
		return fmt.Errorf("%q is not an answer; use once, always-tool, always-server or no", a)
	}
	return nil
}

// A question is an Approval with what it takes to remember the answer.
type question struct {
	Approval
	Policy     Policy `json:"policy"`
	Definition string `json:"definition"`
}

// remember turns an "always" into a rule.
func (q question) remember(answer Answer) error {
	switch answer {
	case AlwaysTool:
		return q.Policy.put(Entry{Scope{Server: q.Server, Tool: q.Tool}, Allow, q.Definition})
	case AlwaysServer:
		return q.Policy.Set(q.Server, "", Allow)
	default:
		return nil
	}
}
