package gateway

import (
	"cmp"
	"context"
	"errors"
)

// followStore applies what the user has changed since the last request.
func (r *relay) followStore(ctx context.Context) error {
	if r.admit() != nil {
		return nil //nolint:nilerr // the next request gets the reason
	}
	terms := r.Terms()
	r.record.setRefs(terms.Refs)
	if r.listing.outdated(terms) {
		r.agent.announceChange(toolsList, r.client.Stateless)
	}
	if r.standby == nil || !r.requested {
		return nil
	}
	if terms.Eager {
		return r.open(ctx, nil)
	}
	r.record.idle()
	return nil
}

// A refusal comes from Admit: it is no fault of the server's.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func isRefusal(err error) bool {
	_, refused := errors.AsType[refusal](err)
	return refused
}

// admit clears away a server that has been turned off. It starts again with the first request after it is turned on.
func (r *relay) admit() error {
	err := r.Admit()
	if r.server != nil && (err != nil || r.server.turnedOff()) {
		cause := cmp.Or(err, errStopped)
		r.disconnect(refusal{cause})
		r.record.turnedOff(cause)
	}
	if err != nil {
		r.record.release() // that of a standby
	}
	return err
}
