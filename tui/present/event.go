package present

import "github.com/plugrack/plugrack/plugins/activity"

// Level is the glyph of an event, which is a space for an ordinary one.
func (v View) Level(level activity.Level) string {
	switch level {
	case activity.OK:
		return v.Good.Render(v.Check)
	case activity.Warn:
		return v.Warn.Render("!")
	case activity.Error:
		return v.Bad.Render(v.Cross)
	default:
		return " "
	}
}
