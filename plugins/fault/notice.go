package fault

import "encoding/json"

// Notice is something that the user should know about a change that succeeded.
type Notice struct {
	Text    string
	Warning bool
	Fix     Fix
}

// Warnings returns a warning for each problem in err.
func Warnings(err error) []Notice {
	var notices []Notice
	for _, problem := range Problems(err) {
		notices = append(notices, Notice{Text: problem.Cause, Warning: true, Fix: problem.Fix})
	}
	return notices
}

// Word writes the text, then the fix in the words that word gives it.
func (n Notice) Word(word func(Fix) string) string { return Problem{n.Text, n.Fix}.Word(word) }

// String words the fix as a command.
func (n Notice) String() string { return n.Word(Fix.Command) }

// MarshalJSON puts the command into "text", for scripts that only pass it on.
func (n Notice) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Text    string `json:"text"`
		Warning bool   `json:"warning,omitempty"`
		Fix     Fix    `json:"fix,omitzero"`
	}{n.String(), n.Warning, n.Fix})
}
