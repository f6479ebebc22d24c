package gateway

import (
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/policy"
)

// DefaultApprovalTimeout is how long a call waits for an answer.
const DefaultApprovalTimeout = 2 * time.Minute

// Config is the gateway of one server. Its functions must be safe for concurrent use.
type Config struct {
	Queue policy.Queue
	Board *activity.Board
	// Agent is the connected agent that the launch line names, or "" for any other client.
	Agent string
	// Folder is where the agent works. It tells agents apart, and is the root of a single call.
	Folder string
	// Project is the folder that the server is started for.
	Project string

	// Launch says how to reach the server. It is asked at each start.
	Launch func() (mcpclient.Spec, error)
	// Admit says why the server may not run now, if it may not. It is asked before every request.
	Admit func() error
	// Terms returns those that hold now.
	Terms func() Terms
	// Explain gives the state that a fault of the server leaves it in, and the fault with its fix.
	Explain func(error) (activity.ServerState, error)

	// MaxToolName is the limit for [Alias].
	MaxToolName int
	// ApprovalTimeout replaces DefaultApprovalTimeout.
	ApprovalTimeout time.Duration
	// Confirm, if set, answers in place of the agent and the queue.
	Confirm func(policy.Approval) (policy.Answer, error)

	// onFault gets, as an error with no secret in it, why a request has no result.
	onFault func(error)
}

// Terms are what the user and the plugin have laid down for a server. They can change while its gateway runs.
type Terms struct {
	// Refs name the server in each plugin that declares it. There is at least one.
	Refs  []activity.Ref
	Guard policy.Guard
	// Connected is set if the client is a connected agent.
	Connected bool

	// Replayable is set for a local server whose handshake and lists may be answered from
	// a record, so that it starts at its first use. Eager starts it at once all the same.
	Replayable bool
	Eager      bool

	// AllowsTool, if set, is the plugin's own filter.
	AllowsTool func(name string) bool
	// StandIns, if set, take the place of the tools.
	StandIns StandIns
	// StartupTimeout and ToolTimeout are 0 for no limit.
	StartupTimeout time.Duration
	ToolTimeout    time.Duration
}

func (t Terms) filtersOut(tool policy.Tool) bool {
	return t.AllowsTool != nil && !t.AllowsTool(tool.Name)
}
