package fault

import "encoding/json"

// Finding is one fault that a check of the store or of the agents found.
type Finding struct {
	Subject string // a plugin, a marketplace, an agent or a path
	Problem string
	// Hint says what to do, or what was done, where no Fix does.
	Hint  string
	Fix   Fix
	Fixed bool
	// Advice is set on what is no fault, but may be worth changing.
	Advice bool
}

// Word writes the hint and the fix, the fix in the words that word gives it.
func (f Finding) Word(word func(Fix) string) string {
	if f.Hint == "" {
		return word(f.Fix)
	}
	return Problem{f.Hint, f.Fix}.Word(word)
}

// MarshalJSON words "cure" for a shell.
func (f Finding) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Subject string `json:"subject"`
		Problem string `json:"problem"`
		Cure    string `json:"cure"`
		Fix     Fix    `json:"fix,omitzero"`
		Fixed   bool   `json:"fixed"`
		Advice  bool   `json:"advice,omitempty"`
	}{f.Subject, f.Problem, f.Word(Fix.Command), f.Fix, f.Fixed, f.Advice})
}
