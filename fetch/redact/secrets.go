package redact

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// minLength keeps a value such as "1" from blanking half the log.
const minLength = 4

// Secrets is a set of secret values. The zero value is empty, and it is safe for concurrent use.
type Secrets struct {
	mu    sync.RWMutex
	forms []string // longest first, so that one inside another leaves nothing over
}

// New returns a set of these values.
func New(values ...string) *Secrets {
	s := new(Secrets)
	s.Add(values...)
	return s
}

// Add also learns the forms that each value takes in a URL, in JSON and line by line.
func (s *Secrets) Add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		if len(value) < minLength || slices.Contains(s.forms, value) {
			continue
		}
		for _, form := range formsOf(value) {
			if len(form) >= minLength && !slices.Contains(s.forms, form) {
				s.forms = append(s.forms, form)
			}
		}
	}
	slices.SortFunc(s.forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

func formsOf(value string) []string {
	inJSON, _ := json.Marshal(value) // a string always encodes
	inQuery := url.QueryEscape(value)
	forms := []string{
		value, inQuery, strings.ReplaceAll(inQuery, "+", "%20"), url.PathEscape(value),
		string(inJSON[1 : len(inJSON)-1]), unquoted(value),
	}
	for line := range strings.Lines(value) {
		forms = append(forms, strings.TrimSpace(line))
	}
	return append(forms, credentialsIn(value)...)
}

// Text blanks the known values, and all that the function [Text] does.
func (s *Secrets) Text(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, form := range s.forms {
		text = strings.ReplaceAll(text, form, mark)
	}
	return Text(text)
}

// Error returns err with [Secrets.Text] applied to its message. errors.Is and errors.As see through it.
func (s *Secrets) Error(err error) error {
	if err == nil {
		return nil
	}
	text := s.Text(err.Error())
	if text == err.Error() {
		return err
	}
	return redactedError{text: text, cause: err}
}

// InEnvironment returns the secrets among NAME=value pairs:
// each value with a secret's name, and the credentials in each URL.
func InEnvironment(pairs []string) []string {
	var secrets []string
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		_, notBool := strconv.ParseBool(value)
		if SecretName(name) && notBool != nil {
			secrets = append(secrets, value)
		}
		secrets = append(secrets, credentialsIn(value)...)
	}
	return secrets
}

// credentialsIn returns the password or token of each URL in text, as written and decoded.
func credentialsIn(text string) []string {
	if !strings.Contains(text, "://") || !strings.Contains(text, "@") {
		return nil
	}
	var found []string
	for _, groups := range userInfo().FindAllStringSubmatch(text, -1) {
		user, password, _ := strings.Cut(groups[2], ":")
		decoded, _ := url.PathUnescape(password) // empty if it is not escaped well
		found = append(found, password, decoded)
		if mayBeToken(groups[1], user) {
			found = append(found, user)
		}
	}
	return found
}
