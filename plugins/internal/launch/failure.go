package launch

import (
	"errors"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/oauth"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Failure is the state of a server that could not be launched, reached or kept running.
func Failure(plugin, server string, err error) activity.ServerState {
	state := activity.ServerState{Plugin: plugin, Server: server, State: activity.Failed, Error: fault.Explain(err)}
	if missing, ok := errors.AsType[*manifest.MissingError](err); ok {
		state.State = activity.NeedsSetup
		state.Missing = missing.Names
	}
	if refused, ok := errors.AsType[*mcpclient.KeyError](err); ok {
		state.State = activity.NeedsSetup
		state.Missing = refused.Names
	}
	if exit, ok := errors.AsType[*mcpclient.ExitError](err); ok {
		state.Stderr = exit.Stderr
	}
	if errors.Is(err, oauth.ErrNeedsLogin) {
		state.State = activity.NeedsAuth
	}
	return state
}
