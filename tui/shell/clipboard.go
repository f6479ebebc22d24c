package shell

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/aymanbagabas/go-osc52/v2"
	tea "github.com/charmbracelet/bubbletea"
)

// CopyText puts text on the clipboard of the user's terminal, which over SSH is on another machine.
func (s *Shell) CopyText(what, text string) tea.Cmd {
	return s.Background(func(ctx context.Context) (FollowUp, error) {
		if os.Getenv("TMUX") != "" {
			// As it comes, tmux ignores the sequence from programs but obeys this command.
			load := exec.CommandContext(ctx, "tmux", "load-buffer", "-w", "-")
			load.Stdin = strings.NewReader(text)
			_ = load.Run() // the sequence may still get through
		}
		_, err := io.WriteString(s.Terminal, clipboardSequence(text))
		return s.Saying("Copied " + what + "."), err
	})
}

// clipboardSequence is OSC 52, and a wrapped copy that passes through a multiplexer.
func clipboardSequence(text string) string {
	plain := osc52.New(text)
	switch term := os.Getenv("TERM"); {
	case os.Getenv("STY") != "":
		return plain.Screen().String()
	case strings.HasPrefix(term, "tmux"), strings.HasPrefix(term, "screen"):
		return plain.String() + plain.Tmux().String()
	default:
		return plain.String()
	}
}
