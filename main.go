// Plugrack installs plugins for coding agents, and shows which
// of their skills and MCP servers have loaded.
package main

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/tui"
	"github.com/plugrack/plugrack/tui/cli"
	"github.com/plugrack/plugrack/tui/noquery"
)

// version is set by the release build.
var version string

//go:embed all:testdata/example
var testdata embed.FS

func main() {
	noquery.Restore()
	program := cli.Program{Version: version, Open: openManager, TUI: tui.Run}
	os.Exit(program.Run(untilSignal(), os.Args[1:]))
}

func openManager(o plugins.Options) (*plugins.Manager, error) {
	if err := plugins.LeaveRoot(o.Home); err != nil {
		return nil, err
	}
	example, err := fs.Sub(testdata, "testdata/example")
	if err != nil {
		return nil, err
	}
	o.Example = example
	return plugins.Open(o)
}

// untilSignal returns a context that ends when the program is asked to stop or
// its terminal hangs up, so that work is undone and children are stopped first.
func untilSignal() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, _ := signal.NotifyContext(context.Background(), signals...)
	// A second ctrl+c ends the program at once. A hang-up often comes twice, so it stays caught.
	context.AfterFunc(ctx, func() { signal.Reset(os.Interrupt) })
	return ctx
}
