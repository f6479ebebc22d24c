package gateway

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/policy"
)

const (
	// answerPoll is how often a waiting call looks for its answer and at the rules.
	answerPoll = 50 * time.Millisecond
	// minReadingTime is less time than a person needs to read a question.
	minReadingTime = 2 * time.Second
	// maxWaiting keeps an agent in a loop from burying the user in questions.
	maxWaiting = 100
)

var (
	errSaidNo      = errors.New("the user said no")
	errNobodyToAsk = errors.New("a rule asks for the user's approval, and this session cannot show the question")
	errWithdrawn   = errors.New("the agent stopped waiting")
)

// An inquiry is a question that stands in the queue until it has a verdict.
type inquiry struct {
	policy.Approval
	withdraw context.CancelFunc
	unshown  atomic.Bool // the agent has no dialog open for it
	done     chan struct{}
	verdict  verdict // set before done is closed
}

// ask puts the question in the queue and, where it can, to the agent. The first answer counts.
func (r *relay) ask(ctx context.Context, c *call, decision policy.Ruling) {
	now := time.Now()
	q := policy.Question{Owners: decision.Owners, Definition: c.tool.Digest(), Approval: policy.Approval{
		Scope: c.scope, Agent: c.client.name(), Folder: r.Folder, Arguments: c.arguments(),
		Basis: decision.Basis, Asked: now, Expires: now.Add(r.ApprovalTimeout),
	}}
	if r.Confirm != nil {
		r.conclude(c, r.confirm(q))
		return
	}
	if !c.client.showsForms() && r.unattended() {
		r.refuse(c, nobodyToAsk(c))
		return
	}
	inq, err := r.inquire(ctx, c, q)
	switch {
	case err != nil:
		r.refuse(c, err)
	case !c.client.showsForms():
		inq.unshown.Store(true)
		r.calls.Go(func() { r.await(c, inq) })
	case c.client.Stateless:
		held := round{inquiry: inq, state: c.in.Params.Get("requestState"), inputs: c.in.Params.Get("inputResponses")}
		r.agent.reply(c.in, jsonrpc.Success(c.in.ID, inputRequired(inq.Approval, r.rounds.hold(c, r.ApprovalTimeout, held))))
	default:
		// The end of the question closes the agent's dialog.
		dialog, dismiss := context.WithCancel(ctx)
		r.agent.Request(dialog, jsonrpc.Notification(mcpclient.MethodElicit, form(inq.Approval)), func(response jsonrpc.Message, _ error) {
			r.applyFormAnswer(inq, c.client, response.Result())
		})
		r.calls.Go(func() {
			defer dismiss()
			r.await(c, inq)
		})
	}
}

// unattended reports whether a question that the agent does not show would wait in vain.
// The user of another client may answer from the command line; that of a connected agent does not expect to.
func (r *relay) unattended() bool { return r.Terms().Connected && !r.Queue.Attended() }

func nobodyToAsk(c *call) error {
	return fault.With(errNobodyToAsk, fault.AllowTool.Of(c.scope.String()))
}

func (r *relay) confirm(q policy.Question) verdict {
	answer, err := r.Confirm(q.Approval)
	if err == nil {
		err = answer.Check()
	}
	if err == nil {
		err = q.Remember(answer)
	}
	if err != nil {
		return verdict{refusal: err}
	}
	return verdictOf(answer)
}

func verdictOf(answer policy.Answer) verdict {
	if answer == policy.No {
		return verdict{refusal: errSaidNo}
	}
	return verdict{by: byUser}
}

func (r *relay) inquire(ctx context.Context, c *call, q policy.Question) (*inquiry, error) {
	if r.waiting.Load() >= maxWaiting {
		return nil, fault.With(fmt.Errorf("%d calls are waiting for the user already", maxWaiting), fault.ListApprovals.Of())
	}
	t, err := r.Queue.Post(q)
	if err != nil {
		return nil, fmt.Errorf("the user could not be asked: %w", err)
	}
	r.waiting.Add(1)
	r.record.waiting(t.Approval)
	ctx, withdraw := context.WithCancel(ctx)
	inq := &inquiry{Approval: t.Approval, withdraw: withdraw, done: make(chan struct{})}
	r.calls.Go(func() {
		defer withdraw()
		inq.verdict = r.watch(ctx, c, inq, t)
		if answer, answered := t.Close(); answered {
			inq.verdict = verdictOf(answer)
			r.record.userAnswered(c.tool.Name, answer)
		}
		r.waiting.Add(-1)
		close(inq.done)
	})
	return inq, nil
}

// watch returns when the question has left the queue or should, with the verdict for the case that it has no answer.
func (r *relay) watch(ctx context.Context, c *call, inq *inquiry, t *policy.Ticket) verdict {
	tick := time.NewTicker(answerPoll)
	defer tick.Stop()
	for t.Waiting() && time.Now().Before(t.Expires) {
		select {
		case <-ctx.Done():
		case <-tick.C:
		}
		if err := r.Admit(); err != nil {
			return verdict{refusal: err}
		}
		if err := c.server.Err(); err != nil && !errors.Is(err, mcpclient.ErrClosed) {
			return verdict{refusal: err}
		}
		if ctx.Err() != nil {
			return verdict{refusal: errWithdrawn}
		}
		if decision, err := r.decide(c.tool); err != nil || decision.Rule == policy.Allow {
			return verdict{refusal: err, by: string(decision.Basis)}
		}
		if inq.unshown.Load() && r.unattended() {
			return verdict{refusal: nobodyToAsk(c)}
		}
	}
	late := fmt.Errorf("it needs the user's approval, and none came within %s", r.ApprovalTimeout)
	return verdict{refusal: fault.With(late, fault.AllowTool.Of(c.scope.String()))}
}

func (r *relay) await(c *call, inq *inquiry) {
	defer context.AfterFunc(c.in.ctx, inq.withdraw)()
	<-inq.done
	r.conclude(c, inq.verdict)
}

// applyFormAnswer takes what the agent's user made of the form. A dialog that was
// dismissed, or that nobody saw, is no answer: that is left to another terminal.
func (r *relay) applyFormAnswer(inq *inquiry, c client, result rawjson.Object) {
	var answer policy.Answer
	switch result.Text("action") {
	case "accept":
		answer = policy.Answer(result.Child("content").Text(answerField))
	case "decline":
		if !c.declinesUnattended() || time.Since(inq.Asked) > minReadingTime {
			answer = policy.No
		}
	}
	if answer.Check() != nil {
		inq.unshown.Store(true)
		return
	}
	if err := r.Queue.Answer(inq.ID, answer); err != nil && !errors.Is(err, policy.ErrNotWaiting) {
		r.record.warn(err.Error())
	}
}
