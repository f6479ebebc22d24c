package cli

import (
	"fmt"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/tui/style"
)

// show prints a result: as JSON if that was asked for, and else by calling text.
func (a *app) show(result any, text func()) {
	if a.json {
		a.out.json(result)
	} else {
		text()
	}
}

// showList shows what a listing has found, even if it failed in part, and returns its error.
func showList[T any](a *app, items []T, err error, text func([]T)) error {
	if err == nil || len(items) > 0 {
		a.show(append([]T{}, items...), func() { text(items) })
	}
	return err
}

// succeed prints a line of the result that says what was done.
func (a *app) succeed(format string, args ...any) {
	line := style.Clean(fmt.Sprintf(format, args...))
	if a.out.terminal {
		line = a.out.Good.Render(a.out.Check) + " " + line
	}
	a.out.print(line)
}

// conclude ends a command that changes one thing: it says what was done, or returns err.
func (a *app) conclude(notices []fault.Notice, err error, format string, args ...any) error {
	if err != nil {
		a.notify(notices)
		return err
	}
	a.show(struct {
		Result  string         `json:"result"`
		Notices []fault.Notice `json:"notices"`
	}{fmt.Sprintf(format, args...), append([]fault.Notice{}, notices...)}, func() {
		a.succeed(format, args...)
		a.notify(notices)
	})
	return nil
}

func (a *app) notify(notices []fault.Notice) {
	for _, notice := range notices {
		if notice.Warning {
			a.warn(notice.String())
		} else {
			a.hint("%s", notice.String())
		}
	}
}

func (a *app) warn(text string) {
	a.err.print(a.err.Warn.Render("warning:") + " " + style.Clean(text))
}

// hint says what to do next, or why there is nothing to show.
func (a *app) hint(format string, args ...any) {
	a.err.print(a.err.Dim.Render(style.Clean(fmt.Sprintf(format, args...))))
}
