package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// sshCommand returns the command line that runs git-upload-pack at addr, as git would build it.
func sshCommand(config gitConfig, addr address, prompts bool) []string {
	program := cmp.Or(os.Getenv("GIT_SSH"), "ssh")
	line := []string{program}
	if script := cmp.Or(os.Getenv("GIT_SSH_COMMAND"), config.get("core", "", "sshcommand")); strings.TrimSpace(script) != "" {
		program = strings.Trim(strings.Fields(script)[0], `"'`)
		line = []string{"/bin/sh", "-c", script + ` "$@"`, program}
	}
	// A wrapper of the user's own may know no options. Without SendEnv, the server speaks protocol v0.
	variant := cmp.Or(os.Getenv("GIT_SSH_VARIANT"), config.get("ssh", "", "variant"), "auto")
	if variant == "ssh" || (variant == "auto" && filepath.Base(program) == "ssh") {
		line = append(line, "-o", "SendEnv=GIT_PROTOCOL")
		if !prompts {
			line = append(line, "-o", "BatchMode=yes")
		}
	}
	if addr.port != "" {
		line = append(line, "-p", addr.port)
	}
	return append(line, addr.destination(), "git-upload-pack "+shellQuote(addr.path))
}

func (a address) destination() string {
	if a.user == "" {
		return a.alias
	}
	return a.user + "@" + a.alias
}

// shellQuote quotes as git does, which is the one form that git-shell and the forges accept.
func shellQuote(text string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "!", `'\!'`).Replace(text) + "'"
}

// explainExit turns what ssh or git-upload-pack said before it ended into a cause and a cure.
// They have no other way to tell: ssh exits with 255 for every fault of its own.
func explainExit(stderr string, err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%w; install it, or use an HTTPS URL", err)
	}
	says := func(phrases ...string) bool {
		for _, phrase := range phrases {
			if strings.Contains(strings.ToLower(stderr), phrase) {
				return true
			}
		}
		return false
	}
	said := excerpt(stderr)
	switch {
	case says("host identification has changed"):
		return errors.New("the server's SSH host key has changed; find out why, then remove the old one with ssh-keygen -R")
	case says("host key verification failed"):
		return because(ErrAuth, "the server's SSH host key is not known yet; try again on a terminal, to check and accept it")
	case says("permission denied (", "too many authentication failures"):
		return because(ErrAuth, "ssh could not log in (%s); add your key with ssh-add, or try again on a terminal", said)
	case says("does not appear to be a git repository", "repository not found", "could not be found", "does not exist"):
		return because(ErrNotRepository, "there is no git repository there (%s); check the path, and that you have access", said)
	case says("connection reset", "connection closed", "closed by remote host"):
		return broken(errors.New(said))
	case said != "":
		return fmt.Errorf("%s; check that git ls-remote works for this URL", said)
	default:
		return fmt.Errorf("%w; check that git ls-remote works for this URL", err)
	}
}
