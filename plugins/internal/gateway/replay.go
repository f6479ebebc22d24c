package gateway

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// replayLife bounds how long a list is offered unseen. A server run by npx can change while its plugin does not.
const replayLife = 24 * time.Hour

const methodSetLevel = "logging/setLevel"

// listOf gives, for each method that lists something, the name under which a change is announced.
var listOf = map[string]string{
	mcpclient.MethodListTools:  toolsList,
	"prompts/list":             "prompts",
	"resources/list":           "resources",
	"resources/templates/list": "resources",
}

// A replay is the record of what a local server said to handshakes and list requests.
//
// There is a file for each version and way of launching it, and in that an answer for each client and
// request. Until open is called, nothing is kept or found. A file that cannot be read or written costs only a start.
type replay struct {
	board *activity.Board

	mu         sync.Mutex
	path       string
	pushesPath string // exists if this version pushes messages on its own
	secrets    []string
	hello      json.RawMessage // the params of the session's initialize
	called     bool            // a tool has been called
	altered    bool            // since then, the server has announced a change
}

// replayFile holds answers by the digest of their request.
type replayFile map[string]answer

// An answer is a response without its id.
type answer struct {
	Time   time.Time       `json:"time"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  json.RawMessage `json:"error,omitempty"`
}

func answerOf(response jsonrpc.Message) answer {
	return answer{Time: time.Now(), Result: response.Fields.Get("result"), Error: response.Fields.Get("error")}
}

func (a answer) digest() string {
	return rawjson.Digest(slices.Concat(a.Result, a.Error)) // only one is set
}

func (a answer) expired() bool { return time.Since(a.Time).Abs() > replayLife }

// open chooses the file for this launch. The values in spec reach it only as part of a hash in its name.
func (r *replay) open(ref activity.Ref, spec mcpclient.Spec, project string) {
	env := map[string]string{}
	for _, pair := range os.Environ() {
		// An inherited value may differ in every session, but whether a key is there at all often decides the tools.
		if name, _, _ := strings.Cut(pair, "="); redact.SecretName(name) {
			env[name] = ""
		}
	}
	for _, pair := range spec.Env {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	launch := rawjson.Encode(append([]string{project, spec.Dir, spec.Command}, spec.Args...))

	r.mu.Lock()
	defer r.mu.Unlock()
	r.path = r.board.ReplayPath(ref, string(launch)+string(rawjson.Encode(env)))
	r.pushesPath = r.board.ReplayPath(ref, "pushes")
	r.secrets = spec.Secrets
	r.called = false
	r.altered = false
}

// usable reports whether there is a record, and the server is not known to push.
func (r *replay) usable() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	pushes := os.Chtimes(r.pushesPath, now, now) == nil // which keeps the mark from being swept
	info, err := os.Stat(r.path)
	return !pushes && err == nil && time.Since(info.ModTime()) < replayLife
}

// key is "" for a request that only the server can answer.
func (r *replay) key(request jsonrpc.Message) string {
	params := request.Params.With("_meta", nil).JSON()
	client := r.hello
	if id, introduced := mcpclient.IdentityOf(request); id.Stateless {
		client = id.Meta().JSON()
	} else if introduced {
		r.hello = params
		client = params
	}
	handshake := request.Method == mcpclient.MethodInitialize || request.Method == mcpclient.MethodDiscover
	if r.path == "" || client == nil || !handshake && request.Method != methodSetLevel && listOf[request.Method] == "" {
		return ""
	}
	return rawjson.Digest(rawjson.Array([]json.RawMessage{client, rawjson.Encode(request.Method), params}))
}

func (r *replay) read() replayFile {
	stored, _ := safefile.ReadJSON[replayFile](r.path)
	answers := replayFile{}
	maps.Copy(answers, stored)
	maps.DeleteFunc(answers, func(_ string, a answer) bool { return a.expired() || (a.Result == nil) == (a.Error == nil) })
	return answers
}

// find returns the response that the server last gave to this client for this request.
func (r *replay) find(request jsonrpc.Message) (jsonrpc.Message, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := r.key(request)
	if key == "" {
		return jsonrpc.Message{}, false
	}
	a, found := r.read()[key]
	if !found {
		return jsonrpc.Message{}, false
	}
	response, err := jsonrpc.Parse(jsonrpc.Success(request.ID, nil).With("result", a.Result).With("error", a.Error).Line)
	return response, err == nil
}

// keep records a response, if it is of a kind that the next start would give again.
func (r *replay) keep(request, response jsonrpc.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := r.key(request)
	if key == "" {
		return
	}
	answers := r.read()
	before, known := answers[key]
	now := answerOf(response)
	switch {
	case r.altered && known && before.digest() != now.digest():
		// A call has changed the list. Only a fresh start tells whether that lasts.
		r.discard()
		return
	case r.altered && !known:
		return
	case r.isRepeatable(request, response):
		answers[key] = now
	default:
		delete(answers, key)
	}
	if data, err := textfile.EncodeJSON(answers, ""); err == nil {
		_ = safefile.WriteCache(r.path, data)
	}
	if !known && listOf[request.Method] == "" {
		r.board.DropReplays(time.Now().Add(-7 * replayLife))
	}
}

func (r *replay) isRepeatable(request, response jsonrpc.Message) bool {
	text := string(response.Line)
	if redact.New(r.secrets...).Text(text) != text || mcpclient.NeedsInput(response.Result()) {
		return false
	}
	// Any error to the probe means only that the server is an old one.
	return !response.Failed() || request.Method == mcpclient.MethodDiscover || response.ErrorCode() == jsonrpc.CodeMethodNotFound
}

// drop makes the next gateway start the server at once.
func (r *replay) drop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.discard()
}

func (r *replay) discard() {
	_ = os.Remove(r.path)
	r.path = ""
}

func (r *replay) noteCall() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.called = true
}

// The notifications that only accompany something that the agent has asked for.
var solicited = []string{
	"notifications/message", "notifications/progress", "notifications/resources/updated", "notifications/tasks/status",
	"notifications/elicitation/complete", jsonrpc.MethodCancelled, mcpclient.MethodListening,
}

// observe learns from one of the server's own requests or notifications.
func (r *replay) observe(m jsonrpc.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case strings.HasSuffix(m.Method, "/list_changed"):
		r.altered = r.called
	case !m.IsRequest() && !slices.Contains(solicited, m.Method):
		r.markPushing()
	case m.IsRequest() && !r.called && m.Method != mcpclient.MethodPing && m.Method != "roots/list":
		r.markPushing()
	}
}

// observeHandshake marks a channel, which may push nothing for a whole session.
func (r *replay) observeHandshake(response jsonrpc.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if response.Result().Child("capabilities").Child("experimental").Get("claude/channel") != nil {
		r.markPushing()
	}
}

func (r *replay) markPushing() {
	if r.pushesPath != "" {
		_ = safefile.WriteCache(r.pushesPath, nil)
		r.pushesPath = ""
	}
}
