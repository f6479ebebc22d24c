package plugins

// Notice is something that the user should know about a change that succeeded.
type Notice struct {
	Text    string `json:"text"`
	Warning bool   `json:"warning,omitempty"`
	// Advice holds the parts of a Text that ends in a command to run.
	Advice Advice `json:"-"`
}

// Advice is a cause with its cure, kept apart for a front end that has keys in
// place of commands. It is also an error.
type Advice struct { //nolint:errname // Notices hold it too.
	Cause   string
	Cure    Cure
	Command string // the cure, in words for the command line
}

// A Cure is a step that the user can take. The zero value is none.
type Cure int

// The cures that the Manager advises.
const (
	CureConnect Cure = iota + 1 // connect an agent
	CureSync                    // bring the agents up to date
	CureRename                  // try again under another name
)

func (a Advice) Error() string { return a.Cause + "; " + a.Command }

func (a Advice) notice(warning bool) Notice {
	return Notice{Text: a.Error(), Warning: warning, Advice: a}
}
