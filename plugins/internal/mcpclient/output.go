package mcpclient

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	tailLines     = 20
	maxLogLine    = 2 << 10
	linesPerBurst = 200
	burstPeriod   = 10 * time.Second
	// minSecret keeps a value such as "1" from blanking half the log.
	minSecret = 4
	blanked   = "[redacted]"
)

// output takes what a server says outside the protocol, and keeps secrets and floods out of the log.
type output struct {
	log func(string)

	mu         sync.Mutex
	secrets    []string // longest first, so that one inside another leaves nothing over
	tail       []string
	burstStart time.Time
	burstLines int
	dropped    int
}

func newOutput(spec Spec) *output {
	o := &output{log: spec.Log}
	if o.log == nil {
		o.log = func(string) {}
	}
	o.addSecrets(spec.Secrets...)
	o.addSecrets(spec.OAuth.ClientSecret)
	return o
}

// addSecrets also learns the forms that a secret takes in a URL, in JSON and line by line.
func (o *output) addSecrets(secrets ...string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, secret := range secrets {
		if len(secret) < minSecret || slices.Contains(o.secrets, secret) {
			continue
		}
		inJSON, _ := json.Marshal(secret) // a string always encodes
		quoted := strconv.Quote(secret)   // as other languages write JSON, with < and & left alone
		forms := []string{secret, url.QueryEscape(secret), url.PathEscape(secret), string(inJSON[1 : len(inJSON)-1]), quoted[1 : len(quoted)-1]}
		for line := range strings.Lines(secret) {
			forms = append(forms, strings.TrimSpace(line))
		}
		for _, form := range forms {
			if len(form) >= minSecret && !slices.Contains(o.secrets, form) {
				o.secrets = append(o.secrets, form)
			}
		}
		slices.SortFunc(o.secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	}
}

func (o *output) redact(text string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, secret := range o.secrets {
		text = strings.ReplaceAll(text, secret, blanked)
	}
	return text
}

func (o *output) redactError(err error) error {
	if err == nil {
		return nil
	}
	if text := o.redact(err.Error()); text != err.Error() {
		return redactedError{text, err}
	}
	return err
}

type redactedError struct {
	text  string
	cause error
}

func (e redactedError) Error() string { return e.text }
func (e redactedError) Unwrap() error { return e.cause }

// stderr logs a line and keeps it for the report of a failure.
func (o *output) stderr(line string) { o.take("stderr", line, true) }

// stray logs what came where a message should have.
func (o *output) stray(where string, data []byte) { o.take(where, string(data), false) }

func (o *output) take(where, line string, keep bool) {
	// Redact before cutting, or half a secret would stay.
	line = strings.TrimRight(o.redact(line), " \t\r\n")
	if len(line) > maxLogLine {
		line = strings.ToValidUTF8(line[:maxLogLine], "") + "..."
	}
	if line == "" {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if keep {
		o.tail = append(o.tail[max(0, len(o.tail)-tailLines+1):], line)
	}
	if time.Since(o.burstStart) > burstPeriod {
		o.reportDropped()
		o.burstStart, o.burstLines = time.Now(), 0
	}
	if o.burstLines++; o.burstLines > linesPerBurst {
		o.dropped++
		return
	}
	o.log(where + ": " + line)
}

// flush owns up to the lines of a flood that was still going on.
func (o *output) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.reportDropped()
}

func (o *output) reportDropped() {
	if o.dropped > 0 {
		o.log(fmt.Sprintf("%d more lines of output were not logged", o.dropped))
		o.dropped = 0
	}
}

func (o *output) lastLines() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.tail)
}
