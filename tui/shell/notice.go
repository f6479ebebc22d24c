package shell

// A notice is a message above the footer, which stays until the next key.
type notice struct {
	text string
	tone tone
}

type tone int

const (
	success tone = iota
	warning
	failure
)

// Say reports a success.
func (s *Shell) Say(text string) { s.notice = notice{text, success} }

// Warn says why nothing was done, or warns of what was.
func (s *Shell) Warn(why string) { s.notice = notice{why, warning} }

// Fail reports an error.
func (s *Shell) Fail(err error) { s.notice = notice{s.app.Explain(err), failure} }

// Saying returns a follow-up that reports a success.
func (s *Shell) Saying(text string) FollowUp { return Effect(func() { s.Say(text) }) }

// Outcome returns a follow-up that reports err or, if that is nil, a success.
func (s *Shell) Outcome(text string, err error) FollowUp {
	if err != nil {
		return Effect(func() { s.Fail(err) })
	}
	return s.Saying(text)
}
