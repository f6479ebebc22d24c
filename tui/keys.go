package tui

// The one table of keys. A view picks the keys it offers and says what they do
// there; dispatch, the footer and the help all read that same list.
var (
	keyDown     = bindMove("move down", "j", "down")
	keyUp       = bindMove("move up", "k", "up")
	keyHalfDown = bindMove("move down half a page", "ctrl+d")
	keyHalfUp   = bindMove("move up half a page", "ctrl+u")
	keyPageDown = bindMove("move down a page", "pgdown")
	keyPageUp   = bindMove("move up a page", "pgup")
	keyTop      = bindMove("go to the top", "g", "home")
	keyBottom   = bindMove("go to the bottom", "G", "end")

	keyOpen   = bind("open", "open it", "enter")
	keyBack   = bind("back", "go back", "esc")
	keyFilter = bind("filter", "filter as you type", "/")
	keyMark   = bind("mark", "mark the row; keys then act on all marked rows", "m")
	keyCopy   = bind("copy", "copy to your clipboard, also over SSH", "y")

	keyInstall   = bind("install", "install, after a review of what will run", "i")
	keyAdd       = bind("add", "add a marketplace", "+")
	keyUpdate    = bind("update", "update, after a review of what changes", "u")
	keyUpdateAll = bind("update all", "update all plugins, after one review", "U")
	keyDiff      = bind("diff", "show how the update changes the files", "d")
	keyRollback  = bind("roll back", "roll back to the version before", "z")
	keyPin       = bind("pin", "pin to a commit, tag or branch, or unpin", "P")
	keyRemove    = bind("remove", "remove it", "x")
	keySwitch    = bind("on/off", "turn it on or off", " ")
	keyRetry     = bind("reload", "load it again, or retry what failed", "r")
	keyRefresh   = bind("refresh", "refresh marketplaces, check for updates and reload", "R")
	keySetUp     = bind("set up", "give a server its values, or log in", "s")
	keyGitLogin  = keySetUp.as("log in", "let git ask for its password or passphrase")
	keyValue     = bind("set a value", "set or remove any one variable or setting", "e").quiet()
	keyLogout    = bind("log out", "forget the server's login", "S")
	keyAgents    = bind("agents", "connect agents, and choose which get the plugin", "a")
	keyLog       = bind("log", "show its log", "L")
	keyRule      = bind("rule", "allow, ask about or deny its tool calls", "t")
	keyDirect    = bind("direct on/off", "let agents reach the server without the gateway, or through it again", "D")

	keyMarketplace = bind("marketplace", "show one marketplace, or all", "M")
	keyCategory    = bind("category", "show one category, or all", "c")
	keyUsable      = bind("usable here", "hide or show plugins that are of no use here", "v")
	keyLevel       = bind("level", "change the lowest level shown", "v")
	keyFollow      = bind("follow", "follow new events, or pause", "f")
	keyWrap        = bind("wrap", "wrap or cut long lines", "w")

	keyYes        = bind("yes", "yes", "y")
	keyNo         = bind("no", "no", "n", "esc")
	keyYesOff     = bind("install, but leave it off", "install, and start nothing", "o")
	keyYesTrust   = bind("install, and leave tool calls to the agent's prompt", "install, and never ask about its tool calls", "t")
	keyYesPurge   = bind("remove with its data", "remove, and delete its data", "X")
	keyAdopt      = bind("take over the data, or not", "give it the data of its removed namesake", "D")
	keyCatalog    = bind("another catalog's folder", "take the folder that another catalog names", "c")
	keyDeny       = bind("deny", "refuse the call", "n")
	keyAlwaysTool = bind("always this tool", "allow this tool from now on", "a")
	keyAlwaysAll  = bind("always this server", "allow this server's tools from now on", "A")
	keyNextField  = bind("next field", "go to the next field", "tab", "down")
	keyLastField  = bind("previous field", "go to the previous field", "shift+tab", "up").quiet()
	keyCopyField  = bind("copy", "copy to your clipboard", "ctrl+y")

	keyTabs = [...]action{
		installedTab:    bind("Installed", "go to Installed", "1").quiet(),
		browseTab:       bind("Browse", "go to Browse", "2").quiet(),
		marketplacesTab: bind("Marketplaces", "go to Marketplaces", "3").quiet(),
		logTab:          bind("Log", "go to Log", "4").quiet(),
	}
	keyNextTab = bind("next", "go to the next tab", "tab").quiet()
	keyLastTab = bind("previous", "go to the previous tab", "shift+tab").quiet()
	keyPending = bind("review", "review the calls and changes that wait for you", "p").quiet()
	keySkills  = bind("skills", "list the skills in effect here", "K").quiet()
	keyDoctor  = bind("doctor", "check the store, and mend it", "!").quiet()
	keyLock    = bind("lockfile", "show the lockfile, or restore one", "=").quiet()
	keyHelp    = bind("help", "list the keys", "?").quiet()
	keyCancel  = bind("cancel", "cancel running work, or quit if there is none", "ctrl+c").quiet()
	keySuspend = bind("suspend", "suspend; fg comes back", "ctrl+z").quiet()
	keyQuit    = bind("quit", "quit", "q").quiet()
)
