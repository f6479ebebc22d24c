// Package redact keeps secrets out of whatever is shown, logged or returned.
//
// [Text] and [URL] find a secret by its place. [Secrets] also finds one by its value.
package redact

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// mark stands where a secret was.
const mark = "[redacted]"

// The patterns are compiled on first use, since every command pays for package init.
var (
	// A password may hold "@" and "/". One that is all digits up to a "/" is a port.
	userInfo = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([A-Za-z][\w+.-]*)://([^\s"/?#]+|[^\s"/?#:@\[]*:\d*[^\s"\d/?#][^\s"@]*)@`)
	})
	// This is user:password@host:path, and not npm:name@version.
	scpPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w.-]+):.+@([\w.-]+:)`) })
	assignment  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([?&]?)([A-Za-z_][\w-]*)=`) })
	assigned    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:"[^"\n]*"|'[^'\n]*'|[^\s"'&]*[^\s"'&?:;,])`)
	})
	authorization = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(authorization["']?\s*[:=]\s*["']?(?:bearer|basic|token) +)([^\s"']+)`)
	})
)

// Text blanks the secrets that show by their place: the credentials in a URL, the key in an MCP server's path,
// the value in NAME=value where NAME is a secret's, and an Authorization header.
// A reference such as ${TOKEN} is no secret, and stays.
func Text(text string) string {
	if strings.Contains(text, "@") && strings.Contains(text, "://") {
		text = replace(userInfo(), text, blankUserInfo)
	}
	if strings.Contains(text, "mcp") || strings.Contains(text, "/sse") {
		text = siteAndPath().ReplaceAllStringFunc(text, blankPathKeys)
	}
	if strings.Contains(text, "=") {
		text = blankAssignments(text)
	}
	if strings.Contains(text, "uthorization") || strings.Contains(text, "UTHORIZATION") {
		text = replace(authorization(), text, blankAuthorization)
	}
	return text
}

func replace(pattern *regexp.Regexp, text string, blank func(groups []string) string) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		return blank(pattern.FindStringSubmatch(match))
	})
}

func blankUserInfo(groups []string) string {
	scheme := groups[1]
	user, password, hasPassword := strings.Cut(groups[2], ":")
	switch {
	case hasPassword && isReference(password), !hasPassword && !mayBeToken(scheme, user):
		return groups[0]
	case hasPassword && !mayBeToken(scheme, user):
		return scheme + "://" + user + ":" + mark + "@"
	}
	return scheme + "://" + mark + "@"
}

// mayBeToken reports whether a URL's user could be a token, as forges allow over HTTP.
func mayBeToken(scheme, user string) bool {
	const shortestToken = 20
	return !strings.Contains(scheme, "ssh") && len(user) >= shortestToken && !isReference(user)
}

func blankAssignments(text string) string {
	var blanked strings.Builder
	for {
		at := assignment().FindStringSubmatchIndex(text)
		if at == nil {
			return blanked.String() + text
		}
		inQuery := at[3] > at[2]
		name := text[at[4]:at[5]]
		blanked.WriteString(text[:at[1]])
		text = text[at[1]:]
		secret := SecretName(name) || inQuery && secretParameter(name)
		if !secret {
			continue // its value may hold another, as in --env=TOKEN=value
		}
		value := assigned().FindString(text)
		text = text[len(value):]
		if value != "" && !isReference(strings.Trim(value, `"'`)) {
			value = mark
		}
		blanked.WriteString(value)
	}
}

func blankAuthorization(groups []string) string {
	if isReference(groups[2]) {
		return groups[0]
	}
	return groups[1] + mark
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$(\{.*|[A-Z_][A-Z0-9_]*)$`) })

func isReference(value string) bool { return reference().MatchString(value) }

// URL returns one address without its credentials, even an address too malformed to parse.
// A user name stays where it can be no token.
func URL(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	at := strings.LastIndex(rest, "@")
	if !isURL {
		return Text(scpPassword().ReplaceAllString(address, "$1@$2"))
	}
	if at < 0 {
		return Text(address)
	}
	u, err := url.Parse(address)
	if err != nil {
		return Text(scheme + "://" + rest[at+1:])
	}
	_, hasPassword := u.User.Password()
	if !hasPassword && !mayBeToken(u.Scheme, u.User.Username()) {
		return Text(address)
	}
	// The password may hold an "@" or a "/" of its own. An "@" in the last segment starts a ref.
	if before := strings.LastIndex(rest[:max(0, strings.LastIndex(rest, "/"))], "@"); before >= 0 {
		at = before
	}
	return Text(scheme + "://" + rest[at+1:])
}

// Typed returns a replacer of each of a command's arguments that holds a secret, by that argument without it.
// It also finds an argument in quotes or in JSON. Text that only resembles one stays as it is.
func Typed(args []string) *strings.Replacer {
	var pairs []string
	for _, arg := range args {
		// A tool's arguments are data, which its result may rightly repeat.
		if !strings.ContainsAny(arg, "@=:") || strings.HasPrefix(arg, "{") {
			continue
		}
		shown := URL(arg)
		if shown != arg {
			pairs = append(pairs, unquoted(arg), unquoted(shown), arg, shown)
		}
	}
	return strings.NewReplacer(pairs...)
}

// unquoted is text as it stands between quotes, in Go and in most JSON.
func unquoted(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

type redactedError struct {
	text  string
	cause error
}

func (e redactedError) Error() string { return e.text }
func (e redactedError) Unwrap() error { return e.cause }
