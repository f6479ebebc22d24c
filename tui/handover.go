package tui

import (
	"fmt"
	"io"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
)

// handOver leaves the screen and runs a job with git and ssh free to ask for a
// password, a passphrase or a host key. Then the TUI goes on from its result.
func (m *model) handOver(j *job) tea.Cmd {
	ctx := plugins.WithPrompts(m.begin(j))
	run := &onTerminal{title: j.title(), command: m.command(func() followUp { return m.perform(ctx, j) })}
	return tea.Exec(run, func(err error) tea.Msg {
		if run.result == nil {
			return m.command(func() followUp { return m.finish(j, nil, err) })()
		}
		return run.result
	})
}

// onTerminal is a tea.ExecCommand that runs in this process. Git and ssh open the terminal themselves.
type onTerminal struct {
	title   string
	command tea.Cmd
	out     io.Writer
	result  tea.Msg
}

func (c *onTerminal) Run() error {
	_, err := fmt.Fprintf(c.out, "plugrack: %s; git or ssh may ask you now\n", c.title)
	c.result = c.command()
	return err
}

func (c *onTerminal) SetStdout(out io.Writer) { c.out = out }
func (*onTerminal) SetStdin(io.Reader)        {}
func (*onTerminal) SetStderr(io.Writer)       {}
