package present

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/style"
)

// Title is a plugin's name and version.
func Title(r plugins.Report) string {
	return style.Clean(r.Name + " " + r.Revision().String())
}

// Verdict says in a few styled words whether a plugin has loaded or, before install, whether it can be installed.
func (v View) Verdict(r plugins.Report) string {
	switch {
	case r.Installed:
		look := v.State(string(r.State))
		return look.Mark() + " " + look.Style.Render(cmp.Or(stateWord(r), look.Word))
	case r.Installable:
		return v.Good.Render(v.Check + " can be installed")
	default:
		return v.Bad.Render(v.Cross + " cannot be installed")
	}
}

// stateWord names a plugin's state; "queued" would promise a check that nobody has asked for.
func stateWord(r plugins.Report) string {
	switch r.State {
	case activity.Queued:
		return "not checked"
	case activity.Skipped:
		return "incomplete"
	}
	return strings.ReplaceAll(string(r.State), "-", " ")
}

// Status is an installed plugin's state and what else deserves a glance: "ready, 9 tools, pinned".
func Status(r plugins.Report) string {
	tools := 0
	for _, server := range r.MCPServers {
		tools += server.Tools
	}
	return style.Clean(joined(", ", stateWord(r),
		when(r.State == activity.Ready && tools > 0, words.Count(tools, "tool")),
		when(r.Linked, "linked"+when(r.Pinned || r.UpdateProblem != "", " but not followed")),
		when(r.Pinned, "pinned"),
		when(r.Update != "", r.Update+" available"),
		when(r.UpdateProblem != "" && !r.Linked, "cannot update")))
}

// Counts returns how many of an installed plugin's skills and servers are ready, as "2/3", or "-" for none.
// Before install it returns how many there are.
func Counts(r plugins.Report) (skills, servers string) {
	if !r.Installed {
		return strconv.Itoa(len(r.Skills)), strconv.Itoa(len(r.MCPServers))
	}
	return readyOf(r.Skills, func(s report.Skill) activity.State { return s.State }),
		readyOf(r.MCPServers, func(s report.Server) activity.State { return s.State })
}

func readyOf[T any](parts []T, state func(T) activity.State) string {
	if len(parts) == 0 {
		return "-"
	}
	ready := 0
	for _, part := range parts {
		if state(part) == activity.Ready {
			ready++
		}
	}
	return fmt.Sprintf("%d/%d", ready, len(parts))
}

// Trouble is the cause and fix of a plugin's worst part, on one line, or "" if nothing needs the user.
func (v View) Trouble(r plugins.Report) string {
	for _, server := range r.MCPServers {
		if server.State == r.State && r.State.NeedsUser() {
			cause := cmp.Or(server.Error, v.State(string(server.State)).Word)
			return style.Clean(troubledServers(r) + server.Name + ": " + joined("; ", cause, v.serverFix(r, server)))
		}
	}
	if len(r.Lacks) > 0 && r.Installed {
		return v.Problem(r.Lacks[0].Cause, r.Lacks[0].Fix)
	}
	return when(r.State.NeedsUser(), style.Clean(r.Reason))
}

// troubledServers names all that need the user, if several do: "a and b failed; c needs setup. "
func troubledServers(r plugins.Report) string {
	var states []activity.State
	names := map[activity.State][]string{}
	count := 0
	for _, server := range r.MCPServers {
		if !server.State.NeedsUser() {
			continue
		}
		if names[server.State] == nil {
			states = append(states, server.State)
		}
		names[server.State] = append(names[server.State], server.Name)
		count++
	}
	var text string
	for _, state := range states {
		word := strings.ReplaceAll(string(state), "-", " ")
		if len(names[state]) > 1 {
			word = strings.Replace(word, "needs", "need", 1)
		}
		text = joined("; ", text, words.Some(names[state])+" "+word)
	}
	return when(count > 1, text+". ")
}
