package present

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/keys"
)

// A keyFix words a fix as keys. In text, {1} is the fix's first argument.
type keyFix struct {
	text string
	tabs []keys.Action // where its key works, the best first; none is everywhere
}

var (
	inInstalled    = []keys.Action{keys.Installed}
	inPluginLists  = []keys.Action{keys.Installed, keys.Browse}
	inBrowse       = []keys.Action{keys.Browse}
	inMarketplaces = []keys.Action{keys.Marketplaces}
)

// The fixes that have a key. The TUI words any other as a command.
var keyFixes = map[fault.Action]keyFix{
	fault.List:             {text: keys.Installed.Name() + " shows what is installed"},
	fault.ListMarketplaces: {text: keys.Marketplaces.Name() + " shows those that are added"},
	fault.ListSkills:       {text: keys.Skills.Name() + " lists them"},
	fault.Search:           {text: keys.Browse.Name() + " shows what is on offer"},
	fault.SearchOrFolder:   {text: "press " + keys.Browse.Name() + " to find one, or write a folder as ./{1}"},
	fault.Info:             {keys.Open.Name() + " on {1} shows what it holds", inPluginLists},
	fault.Status:           {keys.Open.Name() + " on {1} shows which of its servers have loaded", inInstalled},

	fault.AddAnyMarketplace: {text: "press " + keys.Marketplaces.Name() + " to add a marketplace first, or write a folder as ./{1}"},
	fault.AddMarketplace:    {keys.Add.Name() + " adds it", inMarketplaces},
	fault.EnableMarketplace: {keys.Switch.Name() + " on {1} turns it on", inMarketplaces},
	fault.Refresh:           {keys.Retry.Name() + " on {1} refreshes it", inMarketplaces},
	fault.RenameMarketplace: {"remove that, or press " + keys.Add.Name() + " to give this one another name", inMarketplaces},

	fault.Install:        {keys.Install.Name() + " installs it", inBrowse},
	fault.InstallSingle:  {keys.Add.Name() + " installs a single plugin", inPluginLists},
	fault.InstallApart:   {keys.Add.Name() + " installs it apart, under another name", inPluginLists},
	fault.UpdateOrRename: {keys.Update.Name() + " on {1} reviews the move, or press " + keys.Add.Name() + " to give this one another name", inInstalled},
	fault.RenamePlugin:   {"remove that, or press " + keys.Add.Name() + " to give this one another name", inPluginLists},
	fault.Update:         {keys.Update.Name() + " on {1} alone reviews that", inInstalled},
	fault.Pin:            {keys.Pin.Name() + " on {1} goes to any ref", inInstalled},
	fault.Unpin:          {keys.Pin.Name() + " on {1} unpins it", inInstalled},
	fault.Enable:         {keys.Switch.Name() + " on {1} turns it on", inInstalled},
	fault.Lock:           {text: keys.Lock.Name() + " shows this store's"},

	fault.Set:       {keys.Value.Name() + " on {1} sets {2}", inInstalled},
	fault.SetClient: {"register your own; " + keys.Value.Name() + " on {1} stores it as {2}", inInstalled},
	fault.Login:     {keys.SetUp.Name() + " on {1} logs in", inInstalled},

	fault.AcceptIssuer: {keys.SetUp.Name() + " on {1} offers to accept that issuer, or to go direct", inInstalled},
	fault.GoDirect:     {"open {2} and press " + keys.Direct.Name() + " on the server to let each agent log in by itself, or register a client of your own and set {3} with " + keys.Value.Name(), inInstalled},

	fault.DropDefaultRule: {text: "press " + keys.DefaultRule.Name() + " to drop that rule, or to keep it"},

	fault.Connect:    {text: "press " + keys.Agents.Name() + " to connect"},
	fault.Disconnect: {text: "press " + keys.Agents.Name() + ", then " + keys.Remove.Name() + " on {1} to disconnect it"},
	fault.Prefer:     {keys.Retry.Name() + " on {1} turns that copy off", inInstalled},
	fault.Sync:       {text: keys.Agents.Name() + ", then " + keys.Retry.Name() + " tries again"},

	fault.SyncProject:  {text: keys.Project.Name() + ", then " + keys.SyncProject.Name() + " reviews it"},
	fault.ListProjects: {text: keys.Project.Name() + " shows those that are"},
	fault.AddToProject: {text: "in an install's review, " + keys.ForProject.Name() + " starts one"},

	fault.Doctor:  {text: "press " + keys.Doctor.Name() + " to check the store"},
	fault.Recover: {text: keys.Doctor.Name() + ", then " + keys.Retry.Name() + " returns to the last good state"},
	fault.Repair:  {text: keys.Doctor.Name() + ", then " + keys.Retry.Name() + " repairs it"},
}

// Fix words a fix for the view's front end. Keys that belong to another tab come with the way there.
func (v View) Fix(fix fault.Fix) string {
	wording, ok := keyFixes[fix.Action]
	if !v.Keys || !ok {
		return fix.Command()
	}
	text := wording.text
	for i, arg := range fix.Args {
		text = strings.ReplaceAll(text, "{"+strconv.Itoa(i+1)+"}", arg)
	}
	if len(wording.tabs) == 0 || slices.ContainsFunc(wording.tabs, func(tab keys.Action) bool { return tab.Label == v.Tab }) {
		return text
	}
	tab := wording.tabs[0]
	return fmt.Sprintf("in %s (%s), %s", tab.Label, tab.Name(), text)
}

// Problem words a cause with its fix, for the view's front end.
func (v View) Problem(cause string, fix fault.Fix) string {
	return fault.Problem{Cause: cause, Fix: fix}.Word(v.Fix)
}

// serverFix says what to do about a server's state.
func (v View) serverFix(r plugins.Report, server report.Server) string {
	var presses, commands []string
	switch server.State {
	case activity.NeedsSetup:
		presses = append(presses, keys.SetUp.Name()+" to set it up")
		for _, name := range server.Missing {
			commands = append(commands, fault.Set.Of(r.Name, name).Command())
		}
	case activity.NeedsAuth:
		if server.Direct {
			return "it is direct, so log in inside each agent"
		}
		scope := policy.Scope{Plugin: r.Name, Server: when(len(r.MCPServers) > 1, server.Name)}
		presses = append(presses, keys.SetUp.Name()+" to log in")
		commands = append(commands, fault.Login.Of(scope.String()).Command())
	case activity.Failed:
		if server.Transport == manifest.TransportStdio {
			presses = append(presses, keys.SetUp.Name()+" to set a variable")
		}
		presses = append(presses, keys.Log.Name()+" for the log", keys.Retry.Name()+" to retry")
		commands = append(commands, fault.Logs.Of(r.Name).Command())
	}
	if v.Keys {
		return prefixed("press ", strings.Join(presses, ", "))
	}
	return strings.Join(commands, " and ")
}
