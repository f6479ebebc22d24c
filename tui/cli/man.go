package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
)

// man writes the page itself, because cobra's generator would make every command pay for a Markdown parser's init.
func (a *app) man() *cobra.Command {
	return &cobra.Command{
		Use: "man", Short: "Print the manual page", Hidden: true, Args: takes(0, 0),
		Run: func(cmd *cobra.Command, _ []string) {
			root := cmd.Root()
			a.out.print(".TH PLUGRACK 1",
				".SH NAME", `plugrack \- `+roff(root.Short),
				".SH SYNOPSIS", ".B plugrack", "[COMMAND] [FLAGS]",
				".SH DESCRIPTION", roff(root.Long), ".PP", "Every command takes:", verbatim(root.PersistentFlags().FlagUsages()),
				".SH COMMANDS")
			a.printManCommands(root)
			a.out.print(".SH ENVIRONMENT",
				".TP", "PLUGRACK_HOME", `The store, in place of \(ti/.plugrack.`,
				".TP", "PLUGRACK_CHECK_TIMEOUT", "How long a server may take to load, in place of 30s.",
				".TP", "NO_COLOR", "Turns colour off.",
				".SH EXIT STATUS", "0 done, 1 failed, 2 bad usage, 4 needs a login, 130 interrupted.")
		},
	}
}

func (a *app) printManCommands(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.IsAvailableCommand() {
			continue
		}
		a.out.print(".SS "+roff(parent.CommandPath()+" "+cmd.Use), roff(cmp.Or(cmd.Long, cmd.Short+".")))
		for _, block := range []string{cmd.LocalFlags().FlagUsagesWrapped(manWidth), cmd.Example} {
			if block != "" {
				a.out.print(verbatim(block))
			}
		}
		if cmd.Name() != "completion" { // its subcommands' help is cobra's own, and long
			a.printManCommands(cmd)
		}
	}
}

const manWidth = 72

func verbatim(text string) string {
	return ".PP\n.nf\n" + roff(strings.TrimRight(text, "\n")) + "\n.fi"
}

func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n\n", "\n.PP\n\\&", "\n", "\n\\&").Replace(text)
}
