// Package hook runs a plugin's hook as Claude Code would, in an agent that would not.
package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/plugrack/plugrack/fetch/process"
)

// Run is one run of a hook.
type Run struct {
	Command string   // for a shell
	Env     []string // NAME=value, over this process's own
	// If is a permission rule, such as Bash(git push*). For a tool call that it does not match, nothing runs.
	If        string
	InProject bool
	// Context is the event's name, if the agent takes text for the model only from a top-level additionalContext.
	Context string
	// Detached gives it a session of its own, so that the end of ctx stops all that it has started.
	// Without that it stays in this process's group, for the agent to stop.
	Detached bool

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Do runs the hook, and returns its exit code.
func (r Run) Do(ctx context.Context) (int, error) {
	cmd := r.command(ctx)
	cmd.WaitDelay = 100 * time.Millisecond // a child that it left running may hold the pipe
	cmd.Stdin = r.Stdin
	cmd.Stdout = r.Stdout
	cmd.Stderr = r.Stderr
	if r.InProject {
		cmd.Dir = os.Getenv("CLAUDE_PROJECT_DIR")
	}
	cmd.Env = append(cmd.Environ(), r.Env...)
	if r.If != "" {
		input, err := io.ReadAll(r.Stdin)
		if err != nil || !applies(r.If, input) {
			return 0, err
		}
		cmd.Stdin = bytes.NewReader(input)
	}
	var output bytes.Buffer
	if r.Context != "" {
		cmd.Stdout = &output
	}
	err := r.wait(cmd)
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay) {
		return 0, err
	}
	text := output.Bytes()
	if cmd.ProcessState.Success() {
		text = liftContext(r.Context, text)
	}
	_, err = r.Stdout.Write(text)
	if code := cmd.ProcessState.ExitCode(); code >= 0 {
		return code, err
	}
	return 1, err // a signal ended it
}

func (r Run) command(ctx context.Context) *exec.Cmd {
	if !r.Detached {
		cmd := exec.CommandContext(ctx, shell(), "-c", r.Command)
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
		return cmd
	}
	cmd := process.Command(ctx, shell(), "-c", r.Command)
	cmd.Cancel = func() error {
		process.GroupOf(cmd).Stop()
		return nil
	}
	return cmd
}

// wait is cmd.Run. A detached hook also ends if the agent kills this process.
func (r Run) wait(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	if r.Detached {
		dismiss, _ := process.GroupOf(cmd).Guard() // the hook runs well without one
		defer dismiss()
	}
	return cmd.Wait()
}

// shell prefers bash, in which Copilot runs hooks, and which takes all that sh does.
func shell() string {
	path, _ := exec.LookPath("bash")
	return cmp.Or(path, "/bin/sh")
}

// liftContext moves the text that a hook has for the model to the top level of its output.
func liftContext(event string, output []byte) []byte {
	const key = "additionalContext"
	text := bytes.TrimSpace(output)
	var fields map[string]json.RawMessage
	var specific struct{ AdditionalContext json.RawMessage }
	switch {
	case len(text) == 0:
		return output
	case json.Unmarshal(text, &fields) == nil:
		if json.Unmarshal(fields["hookSpecificOutput"], &specific) != nil || specific.AdditionalContext == nil || fields[key] != nil {
			return output
		}
		fields[key] = specific.AdditionalContext
	case event == "SessionStart" || event == "UserPromptSubmit": // where Claude gives plain output to the model
		quoted, _ := json.Marshal(string(text))
		fields = map[string]json.RawMessage{key: quoted}
	default:
		return output
	}
	lifted, _ := json.Marshal(fields) // it holds valid JSON only
	return append(lifted, '\n')
}
