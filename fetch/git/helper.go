package git

import (
	"bufio"
	"context"
	"io"
	"os/exec"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
	"github.com/plugrack/plugrack/fetch/web"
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
	var options, env []string
	if transfer.InBackground(ctx) {
		// A helper or an askpass program may open a window, or unlock a keychain.
		options = append(options, "-c", "credential.helper=")
		env = append(env, "GIT_ASKPASS=")
	}
	if at := r.endpoint.Load(); at != nil {
		if at.url.Scheme == "https" {
			options = append(options, "-c", "protocol.http.allow=never")
		}
		if token := githubToken(at.url); token != "" {
			options = append(options, "-c", "credential.https://"+GitHubHost+".helper="+tokenHelper)
			env = append(env, "PLUGRACK_GIT_TOKEN="+token)
		}
		if login := at.host.login.Load(); login != nil {
			// git logs in only after a 401, so this goes as a header, which git would take along to another host.
			// The key names the repository's URL, or the user's own headers for that URL would outrank it.
			options = append(options, "-c", "http.followRedirects=false",
				"--config-env=http."+web.Origin(at.url)+at.url.EscapedPath()+".extraHeader=PLUGRACK_GIT_HEADER")
			env = append(env, "PLUGRACK_GIT_HEADER=Authorization: "+login.authorization())
		}
	}
	cmd := gitCommand(ctx, r.url, append(options, args...)...)
	cmd.Env = append(cmd.Env, env...)
	return cmd
}
