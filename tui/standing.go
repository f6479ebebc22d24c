package tui

import (
	"strings"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/style"
)

// A standing is what a row says about its thing right now.
type standing struct {
	mark    string // one styled cell
	word    string // styled
	trouble string // the cause and cure, for below the row
	group   group

	consolation string // what works in spite of the trouble
}

// A group gathers rows by what they need. Groups are listed in this order.
type group int

const (
	needsYou group = iota
	working
	ready
	unchecked
	off
)

func (g group) String() string {
	return [...]string{"Needs you", "Working", "Ready", "Not checked", "Off"}[g]
}

func (m *model) inState(state activity.State, g group, trouble string) standing {
	look := m.theme.State(string(state))
	return standing{mark: look.Mark(), word: look.Label(), trouble: trouble, group: g}
}

func (m *model) spinningAt(text string) standing {
	return standing{mark: m.spinnerMark(), word: m.theme.Accent.Render(text), group: working}
}

// jobStanding is the standing of a row that is being changed, or whose change failed.
func (m *model) jobStanding(r row) (s standing, ok bool) {
	if m.jobs.busy(r) {
		return m.spinningAt(m.jobs.at(r).state()), true
	}
	failed, ok := m.jobs.failed[r]
	if !ok {
		return standing{}, false
	}
	cause := strings.TrimPrefix(wordsOf(failed.err), r.name+": ")
	if failed.needsAuth() {
		return m.wantsGitLogin(cause), true
	}
	return m.inState(activity.Failed, needsYou, cause), true
}

func (m *model) wantsGitLogin(cause string) standing {
	return m.inState(activity.NeedsAuth, needsYou, "press s to answer git: "+cause)
}

func (m *model) pluginStanding(r *plugins.Report) standing {
	at := row{pluginRow, r.Name}
	if s, ok := m.jobStanding(at); ok {
		return s
	}
	if r.State == activity.Loading || r.State == activity.Queued && m.jobs.at(at) != nil {
		return m.spinningAt("loading")
	}
	t, status := m.theme, present.Status(*r)
	look := t.State(string(r.State))
	s := standing{mark: look.Mark(), word: look.Style.Render(status), trouble: m.presenter(0).Trouble(*r)}
	switch {
	case r.State.NeedsUser():
		s.group, s.consolation = needsYou, readyServers(r)
	case r.State == activity.Off:
		s.group = off
	case r.State == activity.Queued:
		s.mark, s.word, s.group = t.Dim.Render(t.Pending), t.Dim.Render(status), unchecked
	default:
		s.group = ready
		s.word = look.Label() + strings.TrimPrefix(status, look.Word)
		if r.Update != "" {
			s.word = t.Accent.Render(r.Update + " available")
		}
	}
	if problem := agentProblem(r); problem != "" && s.trouble == "" {
		s.mark, s.trouble, s.group = t.Warn.Render("!"), problem, needsYou
	}
	return s
}

func readyServers(r *plugins.Report) string {
	var lines []string
	for _, server := range r.MCPServers {
		if server.State == activity.Ready {
			lines = append(lines, server.Name+": ready, "+style.Count(server.Tools, "tool"))
		}
	}
	return strings.Join(lines, "; ")
}
