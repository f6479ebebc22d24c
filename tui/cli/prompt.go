package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

var (
	errDeclined = errors.New("declined; nothing has changed")
	errNoOne    = errors.New("this needs your consent, and there is no terminal to ask on; pass --yes to give it")
)

// A choice is one answer to a question. The user types its key, or the word that it stands for.
type choice struct{ key, word, meaning string }

var (
	yes = choice{"y", "yes", "yes"}
	no  = choice{"n", "no", "no"}
)

// choose asks until one of choices is typed. Enter alone, or the end of input, is no.
func (a *app) choose(ctx context.Context, question string, choices ...choice) (choice, error) {
	if !a.interactive {
		return no, errNoOne
	}
	var keys []string
	a.err.print("", a.err.Bold.Render(question))
	for _, c := range append(choices, no) {
		keys = append(keys, c.key)
		a.err.print("  " + a.err.Accent.Render(c.key) + "  " + c.meaning)
	}
	for {
		a.err.write("[" + strings.Join(keys[:len(choices)], "/") + "/N] ")
		line, err := a.readLine(ctx)
		if err != nil && !errors.Is(err, io.EOF) {
			return no, err
		}
		answer := strings.ToLower(strings.TrimSpace(line))
		if answer == "" || err != nil {
			return no, nil
		}
		for _, c := range append(choices, no) {
			if answer == c.key || answer == c.word {
				return c, nil
			}
		}
	}
}

// readLine reads what the user types. A terminal gives a line at a time, so nothing is read ahead.
func (a *app) readLine(ctx context.Context) (string, error) {
	line, err := bufio.NewReader(stdin{ctx}).ReadString('\n')
	if err != nil {
		a.err.print("") // the user's Enter did not end the line
	}
	return line, err
}

// readHidden is readLine with no echo.
func (a *app) readHidden(ctx context.Context, prompt string) (string, error) {
	fd := int(os.Stdin.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer term.Restore(fd, state) //nolint:errcheck // for an interrupted read; it fails only if the terminal has gone
	defer a.err.print("")
	a.err.write(prompt)
	secret, err := unlessCancelled(ctx, func() ([]byte, error) { return term.ReadPassword(fd) })
	return string(secret), err
}

// stdin reads the standard input until its context ends.
type stdin struct{ ctx context.Context }

func (in stdin) Read(p []byte) (int, error) {
	data, err := unlessCancelled(in.ctx, func() ([]byte, error) {
		buffer := make([]byte, len(p)) // an abandoned read must not write to p
		n, err := os.Stdin.Read(buffer)
		return buffer[:n], err
	})
	return copy(p, data), err
}

// unlessCancelled abandons a read when ctx ends: a read of stdin cannot be interrupted.
func unlessCancelled[T any](ctx context.Context, read func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := read()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
