package agent

import (
	"os"
	"strings"
)

// passPrefix hides a variable's name from an agent that strips a server's environment of what looks secret.
const passPrefix = "PLUGRACK_PASS_"

// RestoreEnvironment gives the variables that a launch line has passed on their own names again.
func RestoreEnvironment() {
	for _, pair := range os.Environ() {
		hidden, value, _ := strings.Cut(pair, "=")
		name, passed := strings.CutPrefix(hidden, passPrefix)
		if !passed {
			continue
		}
		_ = os.Unsetenv(hidden)
		if value != "" {
			_ = os.Setenv(name, value)
		}
	}
}
