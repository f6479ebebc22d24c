package tui

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
)

// A rowStatus is what a row says about its thing right now.
type rowStatus struct {
	mark    string // one styled cell
	word    string // styled
	problem string // the cause and fix, for below the row
	group   group

	note string // what works in spite of the problem
}

// A group gathers rows by what they need. Groups are listed in this order.
type group int

const (
	ofProject group = iota // whatever they need
	needsYou
	working
	incomplete
	ready
	unchecked
	off
)

func (g group) String() string {
	return [...]string{"This project", "Needs you", "Working", "Incomplete", "Ready", "Not checked", "Off"}[g]
}

func (u *ui) stateStatus(state activity.State, g group, problem string) rowStatus {
	look := u.Theme.State(string(state))
	return rowStatus{mark: look.Mark(), word: look.Label(), problem: problem, group: g}
}

func (u *ui) busyStatus(text string) rowStatus {
	return rowStatus{mark: u.SpinnerMark(), word: u.Theme.Accent.Render(text), group: working}
}

// jobStatus is the status of a row that is being changed, or whose change failed.
func (u *ui) jobStatus(r shell.Row) (s rowStatus, ok bool) {
	if u.Jobs.Busy(r) {
		return u.busyStatus(u.Jobs.At(r).State()), true
	}
	failed, ok := u.Jobs.Failure(r)
	if !ok {
		return rowStatus{}, false
	}
	cause := strings.TrimPrefix(u.explain(failed.Err), r.Name+": ")
	if failed.NeedsAuth() {
		return u.gitLoginStatus(cause), true
	}
	return u.stateStatus(activity.Failed, needsYou, cause), true
}

func (u *ui) gitLoginStatus(cause string) rowStatus {
	return u.stateStatus(activity.NeedsAuth, needsYou, "press "+keys.GitLogin.Name()+" to answer git: "+cause)
}

func (u *ui) pluginStatus(r *plugins.Report) rowStatus {
	at := shell.Row{Kind: pluginRow, Name: r.Name}
	if s, ok := u.jobStatus(at); ok {
		return s
	}
	if r.State == activity.Loading || r.State == activity.Queued && u.Jobs.At(at) != nil {
		return u.busyStatus("loading")
	}
	t := u.Theme
	status := present.Status(*r)
	look := t.State(string(r.State))
	s := rowStatus{mark: look.Mark(), word: look.Style.Render(status), problem: u.presenter(0).Trouble(*r)}
	switch {
	case r.State.NeedsUser():
		s.group = needsYou
		s.note = readyServers(r)
	case r.State == activity.Off:
		s.group = off
	case r.State == activity.Skipped:
		s.group = incomplete
	case r.State == activity.Queued:
		s.mark = t.Dim.Render(t.Pending)
		s.word = t.Dim.Render(status)
		s.group = unchecked
	default:
		s.group = ready
		s.word = look.Label() + strings.TrimPrefix(status, look.Word)
	}
	// The column is too narrow for both, and the row's mark tells the state.
	if r.Update != "" && (s.group == ready || s.group == unchecked) {
		s.word = t.Accent.Render(r.Update + " available")
		if r.Pinned {
			s.word = "pinned, " + s.word
		}
	}
	if u.linkProblem(r) != "" && s.group != needsYou {
		s.word = t.Warn.Render("edit not loaded")
	}
	if problem := cmp.Or(u.agentProblem(r), u.linkProblem(r)); problem != "" && s.problem == "" {
		s.mark = t.Warn.Render("!")
		s.problem = problem
		s.group = needsYou
	}
	return s
}

func readyServers(r *plugins.Report) string {
	var lines []string
	for _, server := range r.MCPServers {
		if server.State == activity.Ready {
			lines = append(lines, server.Name+": ready, "+words.Count(server.Tools, "tool"))
		}
	}
	return strings.Join(lines, "; ")
}

// agentProblem says what keeps a plugin from a connected agent, or "".
func (u *ui) agentProblem(r *plugins.Report) string {
	for _, a := range r.Agents {
		if a.State == activity.Failed {
			cause := a.Name + " did not get it: " + a.Error
			if a.Fix.Action == "" {
				return cause + "; " + keys.Retry.Name() + " tries again"
			}
			return u.presenter(0).Problem(cause, a.Fix)
		}
	}
	return ""
}

// linkProblem says why the agents lack the latest edit to a linked plugin, or "".
func (u *ui) linkProblem(r *plugins.Report) string {
	if !r.Linked || !r.Enabled || r.UpdateProblem == "" {
		return ""
	}
	return u.updateProblem(r)
}

func (u *ui) updateProblem(r *plugins.Report) string {
	return style.Clean(fault.Problem{Cause: r.UpdateProblem, Fix: r.UpdateFix}.Word(u.wordFix))
}

// agentsCell names the agents that have a plugin, or counts them among those that are here if the names do not fit.
func (u *ui) agentsCell(r *plugins.Report) string {
	var ready, failed []string
	here := 0
	for _, a := range r.Agents {
		if a.Here() {
			here++
		}
		switch a.State {
		case activity.Ready:
			ready = append(ready, a.Name)
		case activity.Failed:
			failed = append(failed, u.Theme.Bad.Render(u.Theme.Cross+a.Name))
		}
	}
	switch names := strings.Join(append(failed, ready...), " "); {
	case style.Width(names) <= agentsWidth || len(failed) > 0:
		return cmp.Or(names, u.Theme.Dim.Render("none"))
	case len(ready) == here:
		return "all"
	}
	return fmt.Sprintf("%d of %d", len(ready), here)
}
