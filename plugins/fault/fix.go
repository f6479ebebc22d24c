package fault

// Fix is a step that the user can take. The zero value is none.
type Fix struct {
	Action Action   `json:"action"`
	Args   []string `json:"args,omitempty"`
}

// Or returns f, or other if f is none.
func (f Fix) Or(other Fix) Fix {
	if f.Action == "" {
		return other
	}
	return f
}

// Action is a kind of step. The comment on each names its arguments.
type Action string

// Of returns the fix of taking this step with args.
func (a Action) Of(args ...string) Fix { return Fix{Action: a, Args: args} }

// Steps that find something.
const (
	List             Action = "list"
	ListMarketplaces Action = "list-marketplaces"
	ListSkills       Action = "list-skills"
	Search           Action = "search"
	SearchOrFolder   Action = "search-or-folder" // the name, which may be a folder's
	Info             Action = "info"             // target
	Logs             Action = "logs"             // plugin
	Status           Action = "status"           // plugin
)

// Steps on marketplaces.
const (
	AddAnyMarketplace Action = "add-any-marketplace" // the name that was looked for, which may be a folder's
	AddMarketplace    Action = "add-marketplace"     // source
	EnableMarketplace Action = "enable-marketplace"  // marketplace
	Refresh           Action = "refresh"             // marketplace
	RenameMarketplace Action = "rename-marketplace"
)

// Steps on plugins.
const (
	Install          Action = "install" // target
	InstallSingle    Action = "install-single"
	DropOption       Action = "drop-option" // its name
	InstallApart     Action = "install-apart"
	UpdateOrRename   Action = "update-or-rename" // plugin
	PurgeDisplaced   Action = "purge-displaced"  // the name@origin to choose from
	RenamePlugin     Action = "rename-plugin"
	Update           Action = "update" // plugin
	Pin              Action = "pin"    // plugin
	Unpin            Action = "unpin"  // plugin
	Enable           Action = "enable" // plugin or part
	Purge            Action = "purge"  // plugin
	Lock             Action = "lock"
	RemoveAndRestore Action = "remove-and-restore"
)

// Steps on servers.
const (
	Set          Action = "set"           // plugin, key
	SetClient    Action = "set-client"    // plugin, key
	Login        Action = "login"         // plugin or plugin/server
	AcceptIssuer Action = "accept-issuer" // plugin/server, issuer
	GoDirect     Action = "go-direct"     // plugin/server, plugin, the key of a client id
)

// Steps on the rules for tool calls.
const (
	ChangeRule      Action = "change-rule" // scope, rule
	AllowTool       Action = "allow-tool"  // plugin/server/tool
	ListApprovals   Action = "list-approvals"
	DropDefaultRule Action = "drop-default-rule"
)

// Steps on agents.
const (
	Connect         Action = "connect"           // the agents to choose from
	Disconnect      Action = "disconnect"        // agent
	LeaveOtherStore Action = "leave-other-store" // agent
	Sync            Action = "sync"
	Prefer          Action = "prefer" // plugin
)

// Steps on projects.
const (
	ListProjects  Action = "list-projects"
	SyncProject   Action = "sync-project"
	ForgetProject Action = "forget-project" // its folder, unless that is the current one
	AddToProject  Action = "add-to-project"
	InProject     Action = "in-project"
)

// Steps on the store.
const (
	Doctor  Action = "doctor"
	Repair  Action = "repair"
	Recover Action = "recover"
)
