package gateway

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// rounds remembers the stateless calls that were sent back for input. The
// state that the agent must return is a random token, good once, for a time,
// and for the same tool and arguments: it can be neither forged nor replayed.
type rounds struct {
	mu   sync.Mutex
	held map[string]round
}

type round struct {
	inquiry *inquiry // nil if the user has allowed the call, and it is the server that asks
	// What the server is to get in place of the gateway's own state and inputs.
	state, inputs json.RawMessage

	tool      string
	arguments json.RawMessage // as the user saw them
	expiry    *time.Timer
}

func (rs *rounds) hold(c *call, life time.Duration, held round) (state string) {
	state = jsonrpc.OwnToken()
	held.tool = c.tool.Name
	held.arguments = c.arguments()
	rs.mu.Lock()
	defer rs.mu.Unlock()
	held.expiry = time.AfterFunc(life, func() { rs.remove(state) })
	rs.held[state] = held
	return state
}

// take spends a state, even on a call that it does not fit.
func (rs *rounds) take(c *call, state string) (round, bool) {
	held, ok := rs.remove(state)
	fits := ok && held.tool == c.tool.Name && rawjson.Digest(held.arguments) == rawjson.Digest(c.arguments())
	if !fits && held.inquiry != nil {
		held.inquiry.withdraw()
	}
	return held, fits
}

func (rs *rounds) remove(state string) (round, bool) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	held, ok := rs.held[state]
	if ok {
		held.expiry.Stop()
		delete(rs.held, state)
	}
	return held, ok
}
