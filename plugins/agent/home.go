package agent

import (
	"os"
	"path/filepath"
	"strings"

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
	return Home{Agent: n, Dir: inUserHome(n.profile().home)}
}

func inUserHome(name string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, name)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// sameFolder also holds for two paths of which one has links in it.
func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// abbreviate spells a path so that it holds after the user's home has moved.
func abbreviate(path string) string {
	if relative, ok := paths.Inside(inUserHome(""), path); ok {
		return "~/" + relative
	}
	return path
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return inUserHome(rest)
	}
	return path
}
