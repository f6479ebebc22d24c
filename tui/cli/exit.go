package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/setup"
	"github.com/plugrack/plugrack/tui/style"
)

const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitNeedsLogin  = 4
	exitInterrupted = 130
)

// A usageError is a fault in the command line.
type usageError struct{ error }

// A hookExit is the exit code of a plugin's hook, which has said all that there is to say.
type hookExit int //nolint:errname // It is no fault of plugrack's.

func (e hookExit) Error() string { return fmt.Sprint("exit status ", int(e)) }

func exitCode(ctx context.Context, err error) int {
	switch {
	case err == nil:
		return exitDone
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.As(err, new(usageError)):
		return exitUsage
	case errors.Is(err, fetch.ErrAuth), errors.Is(err, setup.ErrNeedsLogin):
		return exitNeedsLogin
	default:
		return exitFailed
	}
}

// exit tells the user of err, and returns the exit code.
func (a *app) exit(ctx context.Context, cmd *cobra.Command, err error) int {
	if code, ok := errors.AsType[hookExit](err); ok {
		return int(code)
	}
	code := exitCode(ctx, err)
	switch code {
	case exitDone:
		return code
	case exitInterrupted:
		err = errors.New("interrupted")
		if a.err.redraws {
			a.err.write("\r") // over the terminal's ^C
		}
	}
	for _, line := range style.CleanLines(fault.Explain(err)) {
		a.err.print(a.err.Bad.Render("plugrack:") + " " + line)
	}
	if code == exitUsage {
		a.err.print(fmt.Sprintf("See %s --help.", cmd.CommandPath()))
	} else if a.json && !a.out.used {
		a.out.json(map[string]string{"error": fault.Explain(err)})
	}
	return code
}
