package policy

import (
	"errors"
	"os"
	"sync"
	"testing"
	"time"
)

func post(t *testing.T, q Queue, life time.Duration) *Ticket {
	t.Helper()
	ticket, err := q.Post(Question{
		Approval: Approval{Scope: Scope{"acme", "db", "write"}, Arguments: []byte("{}"), Expires: time.Now().Add(life)},
		Owners:   []Owner{{Rules: RuleFile{Dir: t.TempDir()}, Server: "db"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return ticket
}

func TestOnlyTheFirstAnswerCounts(t *testing.T) {
	q := Queue{Dir: t.TempDir()}
	for range 10 {
		ticket := post(t, q, time.Minute)
		won := make(chan Answer, len(answers))
		var racers sync.WaitGroup
		for _, answer := range answers {
			racers.Go(func() {
				if err := q.Answer(ticket.ID, answer); err == nil {
					won <- answer
				} else if !errors.Is(err, ErrNotWaiting) {
					t.Error(err)
				}
			})
		}
		racers.Wait()
		if got, _ := ticket.Close(); len(won) != 1 || got != <-won {
			t.Fatalf("the asker heard %q, which was not the one answer taken", got)
		}
	}
}

func TestCallsThatCannotBeAnswered(t *testing.T) {
	q := Queue{Dir: t.TempDir()}
	expired := post(t, q, -time.Second)
	orphan := post(t, q, time.Minute)
	orphan.unlock() // what the kernel does for a killed asker
	if list, err := q.List(); len(list) > 0 || err != nil {
		t.Errorf("List() = %v, %v", list, err)
	}
	for _, id := range []string{expired.ID, orphan.ID, "", "../" + expired.ID} {
		if err := q.Answer(id, Once); !errors.Is(err, ErrNotWaiting) {
			t.Errorf("Answer(%q) = %v", id, err)
		}
	}
	expired.Close()
	if left, _ := os.ReadDir(q.Dir); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
