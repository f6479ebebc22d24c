package view

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
)

func TestInsertedTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOf(rapid.SampledFrom([]rune("a '\"$`\\;()*&\né{}"))).Draw(t, "value")
		form := rapid.SampledFrom([]string{`<@>`, `"<@>"`, `'<@>'`, `"<"'@'">"`, `"$(printf %s "<@>")"`, `"$(printf %s '<'@'>')"`}).Draw(t, "form")
		form = strings.NewReplacer("<", "[", ">", "]").Replace(form)
		placeholder := rapid.SampledFrom([]string{"${PLUGIN_ROOT}", "${user_config.key}"}).Draw(t, "placeholder")
		b := builder{Spec: &Spec{Dialect: &Dialect{}}, root: value}
		command := b.expandCommand("set -f; : \\' \"'\"; printf %s "+strings.ReplaceAll(form, "@", placeholder), true)
		cmd := exec.Command("sh", "-c", command)
		cmd.Env = []string{"CLAUDE_PLUGIN_OPTION_KEY=" + value}
		if out, _ := cmd.CombinedOutput(); string(out) != "["+value+"]" {
			t.Fatalf("%s printed %q", command, out)
		}
	})
}
