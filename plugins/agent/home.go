package agent

import (
	"os"
	"path/filepath"

	"github.com/plugrack/plugrack/plugins/internal/alter"
	"github.com/plugrack/plugrack/plugins/internal/paths"
)

// Home is the folder that holds an agent's settings.
type Home struct {
	Agent Name   `json:"agent"`
	Dir   string `json:"dir"` // empty if the user has no home folder
	// Override is set when the agent's variable, such as CODEX_HOME, names Dir.
	Override bool `json:"override,omitempty"`
}

// Home returns the folder that the agent would use if it were started now.
func (n Name) Home() Home {
	if dir := os.Getenv(n.profile().homeVariable); dir != "" {
		if abs, err := filepath.Abs(dir); err == nil {
			return Home{Agent: n, Dir: filepath.Join(abs, n.profile().belowVariable), Override: true}
		}
	}
	return Home{Agent: n, Dir: paths.InHome(n.profile().home)}
}

// Path returns that of a file in the home.
func (h Home) Path(elem ...string) string { return filepath.Join(h.Dir, filepath.Join(elem...)) }

// Switches returns the plugins in the agent's files, by id, for a session in workDir or, if that is empty, for the user.
func (h Home) Switches(workDir string) (map[string]Switch, error) {
	c, err := h.Agent.profile().route.read(h, workDir)
	return c.plugins, err
}

// SwitchOff returns the change that turns a plugin off, for the user or in the project at workDir.
func (h Home) SwitchOff(workDir string, native NativeCopy) (alter.Alteration, error) {
	return h.Agent.profile().route.switchOff(h, workDir, native)
}
