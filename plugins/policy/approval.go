package policy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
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
	arguments := textfile.Value{Raw: bytes.TrimSpace(a.Arguments)}
	switch {
	case len(arguments.Raw) == 0 || string(arguments.Raw) == "null":
		return nil
	case !json.Valid(arguments.Raw):
		return []Field{{"arguments", revealed(string(arguments.Raw))}}
	case arguments.Kind() != textfile.Object:
		return []Field{field("arguments", arguments.Raw)}
	}
	var fields []Field
	for name, value := range arguments.Members() {
		fields = append(fields, field(name, value.Raw))
	}
	return fields
}

func field(name string, value json.RawMessage) Field {
	return Field{revealed(name), revealed(cmp.Or(rawjson.Unquote(value), string(value)))}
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

// Check fails unless a is one of the answers.
func (a Answer) Check() error {
	if !slices.Contains(answers, a) {
		return fmt.Errorf("%q is not an answer; use once, always-tool, always-server or no", a)
	}
	return nil
}

// A Question is an Approval with what it takes to remember the answer.
type Question struct {
	Approval
	// Owners are the plugins whose rules ask, and that an "always" must therefore reach.
	Owners     []Owner `json:"owners"`
	Definition string  `json:"definition"`
}

// Remember turns an "always" into a rule.
func (q Question) Remember(answer Answer) error {
	var errs []error
	for _, owner := range q.Owners {
		setting := Setting{Scope: Scope{Server: owner.Server}, Rule: Allow}
		if answer == AlwaysTool {
			setting.Tool = q.Tool
			setting.Definition = q.Definition
		}
		if answer == AlwaysTool || answer == AlwaysServer {
			errs = append(errs, owner.Rules.put(setting))
		}
	}
	return errors.Join(errs...)
}
