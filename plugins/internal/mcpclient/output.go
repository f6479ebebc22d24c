package mcpclient

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/plugrack/plugrack/fetch/redact"
)

const (
	tailLines     = 20
	maxLogLine    = 2 << 10
	linesPerBurst = 200
	burstPeriod   = 10 * time.Second
)

// output takes what a server says outside the protocol, and keeps secrets and floods out of the log.
type output struct {
	log     func(string)
	secrets *redact.Secrets

	mu         sync.Mutex
	tail       []string
	burstStart time.Time
	burstLines int
	dropped    int
}

func newOutput(spec Spec) *output {
	o := &output{log: spec.Log, secrets: secretsOf(spec)}
	if o.log == nil {
		o.log = func(string) {}
	}
	return o
}

func secretsOf(spec Spec) *redact.Secrets {
	secrets := redact.New(spec.Secrets...)
	secrets.Add(spec.OAuth.ClientSecret)
	return secrets
}

// stderr logs a line and keeps it for the report of a failure.
func (o *output) stderr(line string) { o.take("stderr", line, true) }

// note logs a server's text under a label, such as what came where a message should have.
func (o *output) note(label, text string) { o.take(label, text, false) }

func (o *output) take(label, line string, keep bool) {
	// Redact before cutting, or half a secret would stay.
	line = strings.TrimRight(o.secrets.Text(line), " \t\r\n")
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
		o.burstStart = time.Now()
		o.burstLines = 0
	}
	o.burstLines++
	if o.burstLines > linesPerBurst {
		o.dropped++
		return
	}
	o.log(label + ": " + line)
}

// flush logs the count of lines dropped in a flood that was still going on.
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
