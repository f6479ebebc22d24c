// Package gateway stands between an agent and one MCP server. It relays
// JSON-RPC as it was written, holds each tool call to the user's rules, asks
// when the rules say so, and records what happens.
//
// It guards against an agent's mistakes. It is no sandbox: a server runs with
// the user's rights, and so does an agent that has a shell.
package gateway
