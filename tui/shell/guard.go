package shell

import (
	"context"
	"os"
	"os/exec"
	"runtime/debug"
	"syscall"

	"github.com/charmbracelet/x/ansi"
)

// guardScript waits for a crash report. It restores the terminal's modes while the
// dying process still waits to write the rest, and so before the shell prompts.
const guardScript = `trap '' INT TTOU
IFS= read -r first
stty sane <&2
rest=$(cat)
printf '%s%s\n%s\n' "$0" "$first" "$rest"`

const leaveScreen = ansi.ResetModeBracketedPaste + ansi.ResetModeAltScreenSaveCursor + ansi.ShowCursor

// guard restores a terminal, and shows the report, should this process crash
// before dismiss is called. That takes another process: a panic can be recovered
// only on its own goroutine, and a fatal error not at all.
func guard(terminal *os.File) (dismiss func(), err error) {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	report := os.NewFile(uintptr(ends[0]), "crash")
	reader := os.NewFile(uintptr(ends[1]), "crash")
	defer report.Close()
	defer reader.Close()
	if err := syscall.SetsockoptInt(ends[0], syscall.SOL_SOCKET, syscall.SO_SNDBUF, 1); err != nil {
		return nil, err
	}
	if err := debug.SetCrashOutput(report, debug.CrashOptions{}); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(context.Background(), "/bin/sh", "-c", guardScript, leaveScreen)
	cmd.Stdin = reader
	cmd.Stdout = terminal
	cmd.Stderr = terminal
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
	}, nil
}
