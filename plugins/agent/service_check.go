package agent

import (
	"context"
	"errors"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/words"
)

// Check is the doctor's look at the agents. A sync mends what can be mended.
func (s *Service) Check(ctx context.Context) []fault.Finding {
	earlier := map[Name]string{}
	for _, status := range s.statuses() {
		earlier[status.Agent] = status.Problem().Cause
	}
	outcomes, err := s.hub.sync(ctx, checkAll)
	if err != nil {
		return []fault.Finding{{Subject: "agents", Problem: err.Error(), Fix: fault.Doctor.Of()}}
	}
	_, _ = s.reportSync(outcomes...) // for the log; the findings tell the user

	var findings []fault.Finding
	for _, o := range outcomes {
		name := string(o.Agent)
		status := s.hub.status(o.Agent)
		add := func(problem, hint string, fix fault.Fix, fixed bool) {
			findings = append(findings, fault.Finding{Subject: name, Problem: problem, Hint: hint, Fix: fix, Fixed: fixed})
		}
		switch {
		case o.Err != nil:
			problem := fault.Summary(o.Err)
			add(problem.Cause, "fix that first", problem.Fix.Or(fault.Doctor.Of()), false)
		case earlier[o.Agent] != "":
			add(earlier[o.Agent], "synced again; restart it if it is running", fault.Fix{}, true)
		case len(o.Changed) > 0:
			add("it was behind on "+words.Some(o.Changed), "synced; restart it if it is running", fault.Fix{}, true)
		case status.Connected && o.Agent.Command() == "":
			add("it is connected, but not on the PATH", "install it, if you still use it", fault.Disconnect.Of(name), false)
		}
		faults := status.allDisplaced()
		if project := s.projectHere(); project != nil && status.Connected {
			faults = errors.Join(faults, status.In(project).allDisplaced(), status.In(project).Untrusted())
		}
		for _, problem := range fault.Problems(faults) {
			add(problem.Cause, "", problem.Fix, false)
		}
	}
	return findings
}
