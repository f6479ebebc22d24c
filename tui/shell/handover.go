package shell

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"golang.org/x/term"

	"github.com/plugrack/plugrack/fetch"
)

// HandOver leaves the screen and runs a job with git and ssh free to ask for a
// password, a passphrase or a host key. Then the TUI goes on from its result.
func (s *Shell) HandOver(j *Job) tea.Cmd {
	ctx := fetch.WithPrompts(s.begin(j))
	var result tea.Msg
	return tea.Exec(onTerminal(func() {
		defer s.interrupts.divert(j.Cancel)()
		fmt.Fprintf(s.Terminal, "plugrack: %s; git or ssh may ask you now, and ctrl+c cancels\n", j.title())
		result = s.Command(func() FollowUp { return s.perform(ctx, j) })()
		if ctx.Err() != nil {
			fmt.Fprintln(s.Terminal) // the prompt's line was left open
		}
	}), func(err error) tea.Msg {
		if result == nil {
			return s.finish(j, nil, err)
		}
		return result
	})
}

// onTerminal is a tea.ExecCommand that runs in this process. Git and ssh open the terminal themselves.
type onTerminal func()

func (run onTerminal) Run() error {
	stdin := int(os.Stdin.Fd())
	modes, err := term.GetState(stdin)
	if err != nil {
		return err
	}
	run()
	return term.Restore(stdin, modes) // a password prompt that is cut short leaves the echo off
}

func (onTerminal) SetStdin(io.Reader)  {}
func (onTerminal) SetStdout(io.Writer) {}
func (onTerminal) SetStderr(io.Writer) {}

// interrupts decides what SIGINT ends. On the screen ctrl+c is a key like any
// other, but on a terminal that is handed over it is that signal.
type interrupts struct {
	diverted atomic.Pointer[context.CancelFunc]
}

// listen takes SIGINT from whoever had it, and calls quit for it unless it is diverted.
func (in *interrupts) listen(ctx context.Context, quit context.CancelFunc) {
	signals := make(chan os.Signal, 1)
	signal.Reset(os.Interrupt)
	signal.Notify(signals, os.Interrupt)
	go func() {
		defer signal.Stop(signals)
		for {
			select {
			case <-ctx.Done():
				return
			case <-signals:
				(*cmp.Or(in.diverted.Load(), &quit))()
			}
		}
	}()
}

func (in *interrupts) divert(to context.CancelFunc) (undo func()) {
	in.diverted.Store(&to)
	// Git can die of the signal, and the job end, before this process has read it.
	return func() { time.AfterFunc(time.Second, func() { in.diverted.CompareAndSwap(&to, nil) }) }
}
