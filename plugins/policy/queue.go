package policy

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/fetch/textfile"
)

// ErrNotWaiting means that a call was answered, ran out of time or lost its agent.
var ErrNotWaiting = errors.New("no such call is waiting")

// Queue is the folder in which the calls of all processes wait for an answer.
//
// A call is the file ID.waiting, which its asker keeps locked. To answer is to
// rename it to ID.ANSWER and to give up is to remove it, so the file system
// decides who was first. A file that nobody holds has lost its asker.
type Queue struct{ Dir string }

const (
	stateNew     = "new"
	stateWaiting = "waiting"
)

func (q Queue) path(id, state string) string { return filepath.Join(q.Dir, id+"."+state) }

// List returns the calls that wait, oldest first.
func (q Queue) List() ([]Approval, error) {
	questions, err := q.questions()
	list := make([]Approval, len(questions))
	for i, waiting := range questions {
		list[i] = waiting.Approval
	}
	slices.SortFunc(list, func(a, b Approval) int { return a.Asked.Compare(b.Asked) })
	return list, err
}

// questions reads the queue, and removes what dead askers have left in it.
func (q Queue) questions() ([]Question, error) {
	files, err := os.ReadDir(q.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var questions []Question
	for _, file := range files {
		path := filepath.Join(q.Dir, file.Name())
		if abandoned(path) {
			_ = os.Remove(path)
		} else if strings.HasSuffix(path, "."+stateWaiting) {
			// A file that has just gone reads as expired.
			waiting, readErr := safefile.ReadJSON[Question](path)
			err = errors.Join(err, readErr)
			if readErr == nil && time.Now().Before(waiting.Expires) {
				questions = append(questions, waiting)
			}
		}
	}
	return questions, err
}

func abandoned(path string) bool {
	// An asker locks before it writes, so an empty file may be about to be locked.
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0 && !safefile.Held(path)
}

// Answer settles a waiting call and keeps an "always" as a rule. Only the
// first answer counts: a later one gets ErrNotWaiting.
func (q Queue) Answer(id string, answer Answer) error {
	if err := answer.Check(); err != nil {
		return err
	}
	questions, err := q.questions()
	i := slices.IndexFunc(questions, func(waiting Question) bool { return waiting.ID == id })
	if i >= 0 {
		err = os.Rename(q.path(id, stateWaiting), q.path(id, string(answer)))
		if err == nil {
			return questions[i].Remember(answer)
		}
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %q was answered, ran out of time or was withdrawn", ErrNotWaiting, id)
	}
	return err
}

func (q Queue) attendedPath() string { return filepath.Join(q.Dir, "attended.lock") }

// Attend says that a person sees each call that waits, until release is called or the process ends.
// Without that, a question that a connected agent cannot show fails at once.
func (q Queue) Attend() (release func(), err error) {
	if err := os.MkdirAll(q.Dir, 0o700); err != nil {
		return nil, err
	}
	return safefile.LockPath(q.attendedPath(), safefile.Shared)
}

// Attended reports whether some process has called Attend.
func (q Queue) Attended() bool {
	if _, err := os.Stat(q.attendedPath()); err != nil {
		return false
	}
	unlock, err := safefile.LockPath(q.attendedPath(), safefile.Exclusive|safefile.NoWait)
	if err == nil {
		unlock()
	}
	return errors.Is(err, safefile.ErrLocked)
}

// A Ticket is the asker's hold on its place in the queue.
type Ticket struct {
	Question
	queue  Queue
	unlock func()
}

// Post puts a question into the queue, and gives it an ID.
func (q Queue) Post(waiting Question) (*Ticket, error) {
	waiting.ID = strings.ToLower(rand.Text()[:8])
	data, err := textfile.EncodeJSON(waiting, "")
	if err := errors.Join(err, os.MkdirAll(q.Dir, 0o700)); err != nil {
		return nil, err
	}
	path := q.path(waiting.ID, stateNew)
	unlock, err := safefile.LockPath(path, safefile.Exclusive)
	if err != nil {
		return nil, err
	}
	t := &Ticket{Question: waiting, queue: q, unlock: unlock}
	err = os.WriteFile(path, data, 0o600)
	if err == nil {
		err = os.Rename(path, q.path(t.ID, stateWaiting))
	}
	if err != nil {
		_ = os.Remove(path)
		unlock()
		return nil, err
	}
	return t, nil
}

// Waiting reports whether the call is still unanswered.
func (t *Ticket) Waiting() bool {
	_, err := os.Stat(t.queue.path(t.ID, stateWaiting))
	return err == nil
}

// Close takes the call and its arguments off the disk. It returns the answer, if one came first.
func (t *Ticket) Close() (Answer, bool) {
	defer t.unlock()
	if os.Remove(t.queue.path(t.ID, stateWaiting)) == nil {
		return "", false
	}
	for _, answer := range answers {
		if os.Remove(t.queue.path(t.ID, string(answer))) == nil {
			return answer, true
		}
	}
	return "", false
}
