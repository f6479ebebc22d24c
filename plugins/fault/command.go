package fault

import (
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/plugins/words"
)

// In each wording, {args} is the fix's arguments, {choice} is any one of them, and {1} is the first.
var commands = map[Action]string{
	List:             "plugrack list shows what is installed",
	ListMarketplaces: "plugrack marketplace list shows those that are added",
	ListSkills:       "plugrack skills lists them",
	Search:           "plugrack search lists what is on offer",
	SearchOrFolder:   "find one with plugrack search, or write a folder as ./{args}",
	Info:             "see plugrack info {args}",
	Logs:             "see plugrack logs {args}",
	Status:           "plugrack status {args} shows which of its servers are on and have loaded",

	AddAnyMarketplace: "add a marketplace first (plugrack marketplace add example), or write a folder as ./{args}",
	AddMarketplace:    "add it with plugrack marketplace add {args}",
	EnableMarketplace: "run plugrack marketplace enable {args}",
	Refresh:           "run plugrack marketplace refresh {args}",
	RenameMarketplace: "remove that, or give this one another name with --name",

	Install:          "install it first: plugrack install {args}",
	InstallSingle:    "if it is a single plugin, use plugrack install",
	DropOption:       "leave --{args} out",
	InstallApart:     "install it apart, with --as",
	UpdateOrRename:   "review the move with plugrack update {args}, or give this one another name with --as",
	PurgeDisplaced:   "to delete the data that an earlier one left, purge {choice}",
	RenamePlugin:     "remove that, or give this one another name with --as",
	Update:           "to review that, update it alone: plugrack update {args}",
	Pin:              "plugrack pin {args} REF goes to any ref",
	Unpin:            "plugrack unpin {args} lets it move",
	Enable:           "plugrack enable {args} turns it on",
	Purge:            "plugrack remove {args} --purge deletes them",
	Lock:             "make one with plugrack lock",
	RemoveAndRestore: "remove that, and restore again",

	SetClient:    "register your own, and store it with plugrack set {args}",
	Set:          "run plugrack set {args}",
	Login:        "run plugrack login {args}",
	AcceptIssuer: "if you trust that issuer, run plugrack login {1} --accept-issuer {2}; or let each agent log in by itself: plugrack agent direct {1} on",
	GoDirect:     "let each agent log in by itself with plugrack agent direct {1} on, or register a client of your own and run plugrack set {2} {3}",

	ChangeRule:      "the user can change that with: plugrack policy {args}",
	AllowTool:       "the user can keep plugrack open to answer such calls, or allow this tool for good with: plugrack policy {args} allow",
	ListApprovals:   "see: plugrack approvals",
	DropDefaultRule: "drop it with plugrack policy '*' default, or keep it with plugrack policy '*' ask-writes",

	Connect:         "run plugrack agent connect {choice}",
	Disconnect:      "run plugrack agent disconnect {args}",
	LeaveOtherStore: "disconnect it from that store first: run plugrack agent disconnect {args} with PLUGRACK_HOME set to it",
	Prefer:          "plugrack agent prefer {args} turns that copy off",
	Sync:            "plugrack agent sync tries again",

	ListProjects:  "plugrack project list shows those that are",
	SyncProject:   "run plugrack project sync",
	ForgetProject: "run plugrack project forget {args}",
	AddToProject:  "start one with plugrack install --project",
	InProject:     "add --project to act on the project's",

	Doctor:  "run plugrack doctor",
	Repair:  "run plugrack doctor --fix",
	Recover: "plugrack doctor --fix returns to the last good state",
}

// Command words f for a shell. The command line, the log and the gateway's answers to an agent share these words.
func (f Fix) Command() string {
	quoted := make([]string, len(f.Args))
	var pairs []string
	for i, arg := range f.Args {
		quoted[i] = words.Quote(arg)
		pairs = append(pairs, "{"+strconv.Itoa(i+1)+"}", quoted[i])
	}
	pairs = append(pairs, "{args}", strings.Join(quoted, " "), "{choice}", words.List(quoted, "or"))
	command := strings.NewReplacer(pairs...).Replace(commands[f.Action])
	return strings.TrimSpace(command)
}
