package present

import "strings"

// InKeys rewords the cures in a message of the Manager, which name commands, for a user of the TUI.
func InKeys(message string) string {
	if !strings.Contains(message, "plugrack ") && !strings.Contains(message, "--") {
		return message
	}
	return strings.NewReplacer(
		"run plugrack agent connect", "press a to connect",
		"plugrack doctor tries again", "r tries again",
		"another name with --as", "another name with +",
		"another name with --name", "another name with +",
	).Replace(message)
}
