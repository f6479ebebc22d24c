package doctor

import (
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// withReplaced adds the user's plugins that a project's take the place of.
func withReplaced(plugins []*store.Plugin) []*store.Plugin {
	for _, p := range plugins {
		if p.Replaces != nil {
			plugins = append(plugins, p.Replaces)
		}
	}
	return plugins
}

// checkProjects forgets none by itself: a folder that is gone may be on a disk that is not mounted.
func (s *Service) checkProjects() []fault.Finding {
	var findings []fault.Finding
	for _, status := range s.projects.List() {
		switch {
		case status.Gone:
			findings = append(findings, fault.Finding{
				Subject: "project " + status.Root, Problem: "its folder is gone, and its plugins still take room", Fix: fault.ForgetProject.Of(status.Root),
			})
		case !status.Accepted:
			findings = append(findings, fault.Finding{Subject: "projects", Problem: status.Error, Hint: "delete that file, and sync its project again"})
		}
	}
	return findings
}
