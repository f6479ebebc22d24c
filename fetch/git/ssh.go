package git

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// sshUploadPack runs git-upload-pack at addr through the user's ssh. It reports false
// for PuTTY's clients, whose options are left to git.
func sshUploadPack(settings config, addr Address) (program, bool) {
	line := []string{cmp.Or(os.Getenv("GIT_SSH"), "ssh")}
	name := line[0]
	script := cmp.Or(os.Getenv("GIT_SSH_COMMAND"), settings.get("core", "sshcommand"))
	if strings.TrimSpace(script) != "" {
		name = strings.Trim(strings.Fields(script)[0], `"'`)
		line = []string{"/bin/sh", "-c", script + ` "$@"`, name}
	}
	variant := cmp.Or(os.Getenv("GIT_SSH_VARIANT"), settings.get("ssh", "variant"), "auto")
	if variant == "auto" {
		variant = strings.TrimSuffix(strings.ToLower(filepath.Base(name)), ".exe")
	}
	ssh := program{kind: sshProgram, command: func(ctx context.Context) *exec.Cmd {
		args := slices.Clone(line[1:])
		// A wrapper of the user's own may know no options. Without SendEnv, the server speaks protocol v0.
		if variant == "ssh" {
			args = append(args, "-o", "SendEnv=GIT_PROTOCOL")
		}
		if variant == "ssh" && !mayPrompt(ctx) {
			args = append(args, "-o", "BatchMode=yes")
		}
		if addr.port != "" {
			args = append(args, "-p", addr.port)
		}
		return command(ctx, line[0], append(args, addr.destination(), "git-upload-pack "+shellQuote(addr.path))...)
	}}
	return ssh, !slices.Contains([]string{"plink", "putty", "tortoiseplink"}, variant)
}

func (a Address) destination() string {
	if a.User == "" {
		return a.alias
	}
	return a.User + "@" + a.alias
}

// shellQuote quotes as git does, which is the one form that git-shell and the forges accept.
func shellQuote(text string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "!", `'\!'`).Replace(text) + "'"
}
