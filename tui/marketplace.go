package tui

import (
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// accept takes up some offers of the first-run screen, side by side.
func (m *model) accept(offers []row) tea.Cmd {
	var cmds []tea.Cmd
	for _, offer := range offers {
		switch {
		case offer.kind == agentRow:
			cmds = append(cmds, m.connect(offer.name))
		case offer.name == ownSource:
			m.askForMarketplace()
		default:
			cmds = append(cmds, m.addMarketplace(offer.name, catalog.Options{}, len(offers) == 1))
		}
	}
	return tea.Batch(cmds...)
}

func (m *model) askForMarketplace() {
	text := m.prose("A git repository or a folder with a Claude Code, Codex or Copilot catalog. Adding it installs nothing.")
	m.askFor("Add a marketplace", "add", text, m.refilled(sourceRow, []widget.Field{
		{Label: "Source", Hint: "owner/repo, a git URL or ./folder"},
		{Label: "Ref", Hint: "optional: a branch, tag or commit"},
		{Label: "Sparse paths", Hint: "optional: folders to limit it to, with commas"},
		{Label: "Name", Hint: "optional: in place of the catalog's own"},
		{Label: "Catalog", Hint: "optional: codex, claude or copilot alone"},
	}), func(values []string) tea.Cmd {
		m.remember(sourceRow, values)
		o := catalog.Options{Ref: values[1], Name: values[3], Catalog: values[4]}
		for folder := range strings.SplitSeq(values[2], ",") {
			if folder = strings.TrimSpace(folder); folder != "" {
				o.Sparse = append(o.Sparse, folder)
			}
		}
		cmd := m.addMarketplace(values[0], o, true)
		m.marketplaces.refresh()
		m.marketplaces.list.Select(suggestedSection + values[0])
		return cmd
	})
}

// addMarketplace ends in Browse, if the user has waited: adding is easily taken for installing.
// It shows that marketplace's plugins, unless it came with others.
func (m *model) addMarketplace(source string, o catalog.Options, alone bool) tea.Cmd {
	j := &job{verb: "adding", rows: rowsOf(sourceRow, source)}
	j.do = func(ctx context.Context) (followUp, error) {
		market, err := m.manager.Catalog.Add(ctx, source, o)
		if err != nil {
			return nil, err
		}
		return effect(func() {
			m.marketplaces.refresh()
			m.marketplaces.list.Select(addedSection + market.Name)
			added := "Added " + market.Name + ", with " + style.Count(market.Entries, "plugin")
			switch {
			case !m.awaited(j.askedAt) || len(m.jobs.running)+len(m.jobs.failed) > 0:
				m.say(added + "; 2 browses them.")
			case alone:
				m.browseOnly(market.Name)
				m.say(added + "; i installs one.")
			default:
				m.browseOnly("")
				m.say("There are " + style.Count(m.store.entryCount(), "plugin") + " to browse; i installs one.")
			}
		}), nil
	}
	return m.start(j)
}

func (m *model) browseOnly(marketplace string) {
	if len(m.store.marketplaces) == 1 {
		marketplace = ""
	}
	m.show(browseTab)
	m.browse.showOnly(marketplace)
}

// refreshing leaves a failure to the store, which keeps it at its marketplace.
func (m *model) refreshing(names []string) *job {
	return &job{verb: "refreshing", rows: rowsOf(marketplaceRow, names...), do: func(ctx context.Context) (followUp, error) {
		refreshed, err := m.manager.Catalog.Refresh(ctx, names...)
		if refreshed == nil {
			return nil, err
		}
		news := "; nothing is new."
		if slices.ContainsFunc(refreshed, func(market catalog.Marketplace) bool { return market.Changed }) {
			news = "; U looks for updates to your plugins."
		}
		return m.outcome("Refreshed "+listed(names, "marketplace")+news, err), nil
	}}
}

func (m *model) switchMarketplaces(names []string, on bool) tea.Cmd {
	done := "Browse hides the plugins of "
	if on {
		done = "Browse shows the plugins of "
	}
	return m.change("switching", rowsOf(marketplaceRow, names...), done+listed(names, "marketplace")+".",
		forEach(names, func(_ context.Context, name string) ([]fault.Notice, error) {
			return nil, m.manager.Catalog.SetEnabled(name, on)
		}))
}

func (m *model) askToRemoveMarketplaces(names []string) {
	which := listed(names, "marketplace")
	m.ask("Remove "+which+"?", m.prose("Plugins that you installed from "+strings.Join(names, ", ")+" stay, and get no more updates."),
		keyYes.as("remove", "").runs(func() tea.Cmd {
			return m.change("removing", rowsOf(marketplaceRow, names...), "Removed "+which+".",
				forEach(names, func(ctx context.Context, name string) ([]fault.Notice, error) {
					return nil, m.manager.Catalog.Remove(ctx, name)
				}))
		}), keyNo)
}

func (m *model) openMarketplace(market *catalog.Marketplace) {
	m.openText(market.Name, market.Source, func(width int) []string {
		lines := m.presenter(width).Fields(
			"About", market.Description,
			"Source", sourceOf(market),
			"Commit", style.ShortCommit(market.Commit),
			"Refreshed", style.Age(market.Refreshed, m.now()),
			"Sparse", strings.Join(market.Sparse, ", "),
			"Catalogs", strings.Join(market.Catalogs, ", "),
			"Error", market.Error)
		for _, warning := range market.Warnings {
			lines = append(lines, style.Hang(m.theme.Warn.Render("!")+" ", style.Clean(warning), width)...)
		}
		return lines
	})
}
