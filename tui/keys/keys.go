// Package keys is the TUI's one table of keys. A page picks the keys that it offers and says
// what they do there. Dispatch, the footer and the help all read that same list.
package keys

// Movement.
var (
	Down     = bindMove("move down", "j", "down")
	Up       = bindMove("move up", "k", "up")
	HalfDown = bindMove("move down half a page", "ctrl+d")
	HalfUp   = bindMove("move up half a page", "ctrl+u")
	PageDown = bindMove("move down a page", "pgdown")
	PageUp   = bindMove("move up a page", "pgup")
	Top      = bindMove("go to the top", "g", "home")
	Bottom   = bindMove("go to the bottom", "G", "end")
)

// Keys of every list.
var (
	Open   = bind("open", "open it", "enter")
	Back   = bind("back", "go back", "esc")
	Filter = bind("filter", "filter as you type", "/")
	Mark   = bind("mark", "mark the row; keys then act on all marked rows", "m")
	Copy   = bind("copy", "copy to your clipboard, also over SSH", "y")
)

// Keys that act on a plugin or a marketplace.
var (
	Install   = bind("install", "install, after a review of what will run", "i")
	Add       = bind("add", "add a marketplace", "+")
	Update    = bind("update", "update, after a review of what changes", "u")
	UpdateAll = bind("update all", "update all plugins, after one review", "U")
	Diff      = bind("diff", "show how the update changes the files", "d")
	Rollback  = bind("roll back", "roll back to the version before", "z")
	Pin       = bind("pin", "pin to a commit, tag or branch, or unpin", "P")
	Remove    = bind("remove", "remove it", "x")
	Switch    = bind("on/off", "turn it on or off", " ")
	Retry     = bind("reload", "load it again, or retry what failed", "r")
	Refresh   = bind("refresh", "refresh marketplaces, check for updates and reload", "R")
	SetUp     = bind("set up", "give a server its values, or log in", "s")
	GitLogin  = SetUp.As("log in", "let git ask for its password or passphrase")
	Value     = bind("set a value", "set or remove any one variable or setting", "e").Quiet()
	Logout    = bind("log out", "forget the server's login", "S")
	Agents    = bind("agents", "connect agents, and choose which get the plugin", "a")
	Log       = bind("log", "show its log", "L")
	Rule      = bind("rule", "allow, ask about or deny its tool calls", "t")
	OffHere   = bind("off in this project", "turn your own plugin off in this project, or on again", "H")
	Eager     = bind("start at once on/off", "start the server with each session, or at its first use again", "E").Quiet()
	Direct    = bind("direct on/off", "let agents reach the server without the gateway, or through it again", "D")
)

// Keys that change what a page shows.
var (
	Marketplace = bind("marketplace", "show one marketplace, or all", "M")
	Category    = bind("category", "show one category, or all", "c")
	Usable      = bind("usable here", "hide or show plugins that are of no use here", "v")
	Level       = bind("level", "change the lowest level shown", "v")
	NextOffer   = bind("other marketplace", "take the next marketplace's plugin of this name", "l", "right")
	LastOffer   = bind("", "take the previous marketplace's", "h", "left").Quiet()
	NextFile    = bind("next file", "go to the next file", "]", "right")
	LastFile    = bind("previous", "go to the previous file", "[", "left")
	PickFile    = bind("files", "choose a file from the list", "f")
	Search      = Filter.As("search", "search all files as you type")
	NextMatch   = bind("next match", "go to the next match", "n")
	LastMatch   = bind("previous", "go to the previous match", "N")
	Follow      = bind("follow", "follow new events, or pause", "f")
	Wrap        = bind("wrap", "wrap or cut long lines", "w")
)

// Answers in dialogs.
var (
	Yes          = bind("yes", "yes", "y")
	No           = bind("no", "no", "n", "esc")
	YesOff       = bind("install, but leave it off", "install, and start nothing", "o")
	YesTrust     = bind("install, and leave tool calls to the agent's prompt", "install, and never ask about its tool calls", "t")
	YesPurge     = bind("remove with its data", "remove, and delete its data", "X")
	Adopt        = bind("take over the data, or not", "give it the data of its removed namesake", "D")
	Catalog      = bind("another catalog's folder", "take the folder that another catalog names", "c")
	ForProject   = bind("for this project instead", "install it for this repository, and write plugrack.lock", "P")
	SyncProject  = bind("review and accept", "review plugrack.lock, and make its set hold here", "s")
	CheckProject = bind("check", "check that each entry can be fetched and loads", "c")
	SomeSkills   = bind("only some skills", "tick some of its skills, and install no other part", "s")
	Deny         = bind("deny", "refuse the call", "n")
	AlwaysTool   = bind("always this tool", "allow this tool from now on", "a")
	AlwaysAll    = bind("always this server", "allow this server's tools from now on", "A")
	NextField    = bind("next field", "go to the next field", "tab", "down")
	LastField    = bind("previous field", "go to the previous field", "shift+tab", "up").Quiet()
	CopyField    = bind("copy", "copy to your clipboard", "ctrl+y")
)

// Keys that work on every page.
var (
	Installed    = bind("Installed", "go to Installed", "1").Quiet()
	Browse       = bind("Browse", "go to Browse", "2").Quiet()
	Marketplaces = bind("Marketplaces", "go to Marketplaces", "3").Quiet()
	LogTab       = bind("Log", "go to Log", "4").Quiet()
	NextTab      = bind("next", "go to the next tab", "tab").Quiet()
	LastTab      = bind("previous", "go to the previous tab", "shift+tab").Quiet()
	Pending      = bind("review", "review the calls and changes that wait for you", "p").Quiet()
	AddServer    = bind("add a server", "add a plain MCP server, by its command or URL", "A").Quiet()
	Skills       = bind("skills", "list the skills in effect here", "K").Quiet()
	Doctor       = bind("doctor", "check the store, and repair it", "!").Quiet()
	DefaultRule  = bind("rule for all", "set the rule for all plugins", "*").Quiet()
	Lock         = bind("lockfile", "show the lockfile, or restore one", "=").Quiet()
	Project      = bind("project", "review, check or forget this repository's plugins", "O").Quiet()
	Help         = bind("help", "list the keys", "?").Quiet()
	Cancel       = bind("cancel", "cancel running work, or quit if there is none", "ctrl+c").Quiet()
	Suspend      = bind("suspend", "suspend; fg comes back", "ctrl+z").Quiet()
	Quit         = bind("quit", "quit", "q").Quiet()
)
