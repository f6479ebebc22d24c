package doctor

import (
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/programs"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

func (s *Service) checkPrograms(p *store.Plugin) []fault.Finding {
	var findings []fault.Finding
	for _, program := range programs.Of(s.contents.Of(p), p.Switches) {
		if programs.OnPath(program.Name) {
			continue
		}
		finding := fault.Finding{Subject: p.Name, Problem: program.Name + " is not on the PATH", Hint: programs.Hint(program.Name)}
		if program.Server != "" {
			finding.Subject += "/" + program.Server
			finding.Hint += ", or turn the server off"
		}
		findings = append(findings, finding)
	}
	return findings
}
