package git

import (
	"bufio"
	"context"
	"io"
	"os/exec"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

// httpHelper is git's own HTTP client. It carries protocol v2, partial fetch included, under all the user's settings.
func (r *remote) httpHelper() program {
	return program{kind: helperProgram, command: func(ctx context.Context) *exec.Cmd {
		// Given no URL, the helper applies insteadOf itself, so a password in a rule stays off the command line.
		return r.networkCommand(ctx, "remote-"+r.endpoint.Load().url.Scheme, remoteName)
	}}
}

// statelessConnect asks a remote helper to relay requests. See gitremote-helpers(7).
func statelessConnect(stdin io.Writer, stdout *bufio.Reader) error {
	_, _ = io.WriteString(stdin, "stateless-connect git-upload-pack\n") // A failed write shows as a missing answer.
	answer, err := stdout.ReadSlice('\n')
	if err != nil {
		return cutShort(err)
	}
	if string(answer) != "\n" {
		return errUnsupported // It says "fallback" for a server without protocol v2.
	}
	return nil
}

// tokenHelper is a credential helper that gives GitHub's token. It is passed in the environment, never as an argument.
const tokenHelper = `!f() { echo username=x-access-token; echo "password=$PLUGRACK_GIT_TOKEN"; }; f`

// networkCommand prepares a git command that reaches the repository, under plugrack's own rules for logins and redirects.
func (r *remote) networkCommand(ctx context.Context, args ...string) *exec.Cmd {
	var options []string
	loginOptions, env := r.ownLogin()
	// In the background, a helper or an askpass program might open a window. Given a login
	// of ours, the user's helpers would store it, or erase their own when it is refused.
	if transfer.InBackground(ctx) || loginOptions != nil {
		options = append([]string{"-c", "credential.helper="}, loginOptions...)
		env = append(env, "GIT_ASKPASS=", "GIT_TERMINAL_PROMPT=0")
	}
	if at := r.endpoint.Load(); at != nil && at.url.Scheme == "https" {
		options = append(options, "-c", "protocol.http.allow=never")
	}
	cmd := gitCommand(ctx, r.url, append(options, args...)...)
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// ownLogin returns what gives git a login that it would not find by itself, if there is one.
func (r *remote) ownLogin() (options, env []string) {
	at := r.endpoint.Load()
	if at == nil {
		return nil, nil
	}
	if login := at.host.login.Load(); login != nil {
		// git logs in only after a 401, so this goes as a header. Its key names
		// the whole URL, or the user's own headers for that URL would outrank it.
		options = []string{"--config-env=http." + at.url.String() + ".extraHeader=PLUGRACK_GIT_HEADER"}
		if !isGitHub(at.url) {
			// git would take the header along to another host. GitHub redirects only to itself.
			options = append(options, "-c", "http.followRedirects=false")
		}
		return options, []string{"PLUGRACK_GIT_HEADER=Authorization: " + login.authorization()}
	}
	if token := githubToken(at.url); token != "" && !r.tokenRefused.Load() {
		r.tokenOffered.Store(true)
		return []string{"-c", "credential.https://" + GitHubHost + ".helper=" + tokenHelper}, []string{"PLUGRACK_GIT_TOKEN=" + token}
	}
	return nil, nil
}
