package tui

import (
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// marketFlow adds, refreshes and removes marketplaces.
type marketFlow struct {
	*ui
	service      *catalog.Service
	agents       *agentFlow
	selectRow    func(key string) // in Marketplaces
	narrowBrowse func(marketplace string)
}

// accept takes up some offers of the first-run screen, side by side.
func (f *marketFlow) accept(offers []shell.Row) tea.Cmd {
	var cmds []tea.Cmd
	for _, offer := range offers {
		switch {
		case offer.Kind == agentRow:
			cmds = append(cmds, f.agents.connect(offer.Name))
		case offer.Name == ownSource:
			f.askForMarketplace()
		default:
			cmds = append(cmds, f.addMarketplace(offer.Name, catalog.Options{}, len(offers) == 1))
		}
	}
	return tea.Batch(cmds...)
}

func (f *marketFlow) askForMarketplace() {
	text := f.Prose("A git repository or a folder with a Claude Code, Codex or Copilot catalog. Adding it installs nothing.")
	f.AskFor("Add a marketplace", "add", text, f.refill(sourceRow, []widget.Field{
		{Label: "Source", Hint: "owner/repo, a git URL or ./folder"},
		{Label: "Ref", Hint: "optional: a branch, tag or commit"},
		{Label: "Sparse paths", Hint: "optional: folders to limit it to, with commas"},
		{Label: "Name", Hint: "optional: in place of the catalog's own"},
		{Label: "Catalog", Hint: "optional: codex, claude or copilot alone"},
	}), func(values []string) tea.Cmd {
		f.remember(sourceRow, values)
		o := catalog.Options{Ref: values[1], Name: values[3], Catalog: values[4]}
		for folder := range strings.SplitSeq(values[2], ",") {
			folder = strings.TrimSpace(folder)
			if folder != "" {
				o.Sparse = append(o.Sparse, folder)
			}
		}
		cmd := f.addMarketplace(values[0], o, true)
		f.selectRow(suggestedSection + values[0])
		return cmd
	})
}

// addMarketplace ends in Browse, if the user has waited: adding is easily taken for installing.
// It shows that marketplace's plugins, unless it came with others.
func (f *marketFlow) addMarketplace(source string, o catalog.Options, alone bool) tea.Cmd {
	j := &shell.Job{Verb: "adding", Rows: shell.RowsOf(sourceRow, source)}
	j.Do = func(ctx context.Context) (shell.FollowUp, error) {
		market, err := f.service.Add(ctx, source, o)
		if err != nil {
			return nil, err
		}
		return shell.Effect(func() {
			f.selectRow(addedSection + market.Name)
			added := "Added " + market.Name + ", with " + market.Count()
			switch {
			case !f.Awaited(j) || !f.Jobs.Idle():
				f.Say(added + "; 2 browses them.")
			case alone:
				f.browseOnly(market.Name)
				f.Say(added + "; i installs one.")
			default:
				f.browseOnly("")
				f.Say("There are " + words.Count(f.store.entryCount(), "plugin") + " to browse; i installs one.")
			}
		}), nil
	}
	return f.Start(j)
}

func (f *marketFlow) browseOnly(marketplace string) {
	if len(f.store.marketplaces) == 1 {
		marketplace = ""
	}
	f.Show(keys.Browse)
	f.narrowBrowse(marketplace)
}

// refreshJob leaves a failure to the store, which keeps it at its marketplace.
func (f *marketFlow) refreshJob(names []string) *shell.Job {
	return &shell.Job{Verb: "refreshing", Rows: shell.RowsOf(marketplaceRow, names...), Do: func(ctx context.Context) (shell.FollowUp, error) {
		refreshed, err := f.service.Refresh(ctx, names...)
		if refreshed == nil {
			return nil, err
		}
		news := "; nothing is new."
		if slices.ContainsFunc(refreshed, func(market catalog.Marketplace) bool { return market.Changed }) {
			news = "; U looks for updates to your plugins."
		}
		return f.Outcome("Refreshed "+nameOrCount(names, "marketplace")+news, err), nil
	}}
}

func (f *marketFlow) switchMarketplaces(names []string, on bool) tea.Cmd {
	done := "Browse hides the plugins of "
	if on {
		done = "Browse shows the plugins of "
	}
	return f.change("switching", shell.RowsOf(marketplaceRow, names...), done+nameOrCount(names, "marketplace")+".",
		forEach(names, func(_ context.Context, name string) ([]fault.Notice, error) {
			return nil, f.service.SetEnabled(name, on)
		}))
}

func (f *marketFlow) askToRemoveMarketplaces(names []string) {
	which := nameOrCount(names, "marketplace")
	f.Ask("Remove "+which+"?", f.Prose("Plugins that you installed from "+strings.Join(names, ", ")+" stay, and get no more updates."),
		keys.Yes.As("remove", "").Runs(func() tea.Cmd {
			return f.change("removing", shell.RowsOf(marketplaceRow, names...), "Removed "+which+".",
				forEach(names, func(ctx context.Context, name string) ([]fault.Notice, error) {
					return nil, f.service.Remove(ctx, name)
				}))
		}), keys.No)
}

func (u *ui) openMarketplace(market *catalog.Marketplace) {
	u.OpenText(market.Name, market.Source, func(width int) []string {
		lines := u.presenter(width).Fields(
			"About", market.Description,
			"Source", sourceOf(market),
			"Commit", report.ShortCommit(market.Commit),
			"Refreshed", style.Age(market.Refreshed, u.Now()),
			"Sparse", strings.Join(market.Sparse, ", "),
			"Catalogs", strings.Join(market.Catalogs, ", "),
			"Error", market.Error)
		for _, warning := range market.Warnings {
			lines = append(lines, style.Hang(u.Theme.Warn.Render("!")+" ", style.Clean(warning), width)...)
		}
		return lines
	})
}
