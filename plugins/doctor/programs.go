package doctor

import (
	"os/exec"
	"strings"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/launch"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// What to install for the launchers that most servers use.
var installHints = map[string]string{
	"npx": "install Node.js", "node": "install Node.js", "uvx": "install uv", "uv": "install uv",
	"bun": "install Bun", "bunx": "install Bun", "docker": "install Docker", "dnx": "install the .NET SDK",
}

func (s *Service) checkPrograms(p *store.Plugin) []fault.Finding {
	var findings []fault.Finding
	for _, server := range s.contents.Of(p).Servers {
		program := server.Command
		if !p.ServerOn(server.Name) || server.Transport != manifest.TransportStdio ||
			program == launch.OwnCommand || strings.ContainsAny(program, "/$") {
			continue
		}
		if _, err := exec.LookPath(program); err != nil {
			hint, known := installHints[program]
			if !known {
				hint = "install " + program
			}
			findings = append(findings, fault.Finding{
				Subject: p.Name + "/" + server.Name, Problem: program + " is not on the PATH", Hint: hint + ", or turn the server off",
			})
		}
	}
	return findings
}
