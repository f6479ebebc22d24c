package plain

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/plugrack/plugrack/fetch/redact"
)

// A secret that is missed reaches a lockfile, while a value that is taken for one only has to be set on each machine.
// So the guesses here lean to secret.

var (
	shellWord    = pattern(`(?:'[^']*'|"[^"]*"|\S)+`)
	jsonMember   = pattern(`"([\w.-]+)"(\s*:\s*)"((?:[^"\\]|\\.)*)"`)
	loginAndHost = pattern(`^[\w.-]+:[^\s/]+@(tcp\(|unix\(|[\w.-]*[:/])`)
	packageSpec  = pattern(`^(npm|jsr|github):|@sha256:`)
	// notPassword is a port, a version, a span of time, a path or an address.
	notPassword = pattern(`^(v?[\d.:,-]+[a-z]{0,3}(/(tcp|udp))?|[./~].*|.*://.*)$`)
	plainName   = pattern(`^[a-z]+([-_./][a-z0-9]+)*$`)
	// oneDashOption is a long option as Go's and Java's programs take it.
	oneDashOption = pattern(`^-(port|path|profile|project|prefix|proxy|protocol|pretty|pass[a-z]*|[a-z-]+=.*)$`)
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// arguments seals those of a command. The ones that choose its program are never guessed at, so a review shows what runs.
func (x sealer) arguments(command string, typed []string) []string {
	own := firstOwnArgument(command, typed)
	logsIn := slices.ContainsFunc(typed[own:], isUserOption)
	sealed := slices.Clone(typed)
	previous := ""
	for i, arg := range typed {
		sealed[i] = x.argument(previous, arg)
		switch {
		case sealed[i] != arg:
		case (previous == "-c" || previous == "-lc") && strings.Contains(arg, " "):
			sealed[i] = x.shellLine(arg)
		case i >= own:
			sealed[i] = x.guess(previous, arg, logsIn)
		}
		previous = arg
	}
	return sealed
}

// firstOwnArgument returns the index of the first argument that is the program's, and not its runner's.
func firstOwnArgument(command string, args []string) int {
	if !slices.Contains(runners, path.Base(command)) {
		return 0
	}
	previous := ""
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && !slices.Contains(verbs, arg) && !slices.Contains(valueFlags, previous) && !slices.Contains(packageFlags, previous) {
			return i + 1
		}
		previous = arg
	}
	return len(args)
}

func isUserOption(arg string) bool {
	return strings.HasPrefix(arg, "-u") || strings.HasPrefix(arg, "-U") || strings.HasPrefix(arg, "--user")
}

// guess seals an argument that no name marks as a secret. logsIn says that another one names a user.
func (x sealer) guess(previous, arg string, logsIn bool) string {
	option := previous
	value := arg
	switch name, assigned, assigns := strings.Cut(arg, "="); {
	case assigns && (strings.HasPrefix(arg, "--") || len(name) == len("-p") && name[0] == '-'):
		option = name
		value = assigned
	case strings.HasPrefix(arg, "--") || oneDashOption().MatchString(arg):
		return arg
	case strings.HasPrefix(arg, "-"):
		option = arg[:min(len(arg), len("-p"))]
		value = arg[len(option):]
	}
	lead := strings.TrimSuffix(arg, value)
	user, password, _ := strings.Cut(value, ":")
	switch {
	case shellVariable().MatchString(value):
		return arg
	case isUserOption(option) && password != "" && !notPassword().MatchString(value):
		return lead + user + ":" + x.secret(x.prefix+"PASSWORD", password)
	case isPassword(option, value, logsIn):
		return lead + x.secret(x.prefix+"PASSWORD", value)
	case isKey(option, value):
		return lead + x.secret(x.prefix+"KEY", value)
	}
	return arg
}

// isPassword judges the value of -p, which may as well be a port, a path or a profile.
func isPassword(option, value string, logsIn bool) bool {
	const longestPort = len("65535")
	if option != "-p" && option != "-P" {
		return false
	}
	if len(value) > longestPort && strings.Trim(value, "0123456789") == "" {
		return true
	}
	return !notPassword().MatchString(value) && (logsIn || !plainName().MatchString(value))
}

// isKey judges the value of the letters for auth, key, secret and token by a lower bar than any other.
func isKey(option, value string) bool {
	const shortest = 7
	hinted := slices.Contains([]string{"-a", "-k", "-s", "-t"}, option) && len(value) >= shortest
	return redact.LooksLikeKey(value) || hinted && !notPassword().MatchString(value) && !plainName().MatchString(value)
}

// shellLine seals the words of the line in sh -c LINE. Those with a variable are the shell's to expand.
func (x sealer) shellLine(line string) string {
	words := shellWord().FindAllString(line, -1)
	if len(words) == 0 {
		return line
	}
	for i, word := range words {
		if strings.Contains(word, "$") {
			words[i] = "${}" // a placeholder, which is never sealed
		}
	}
	sealed := append(words[:1], x.arguments(words[0], words[1:])...)
	return shellWord().ReplaceAllStringFunc(line, func(word string) string {
		next := sealed[0]
		sealed = sealed[1:]
		if strings.Contains(word, "$") {
			return word
		}
		return next
	})
}

// members seals the secrets in a JSON text, as in --config '{"apiKey": "..."}'. They stay escaped.
func (x sealer) members(text string) string {
	return jsonMember().ReplaceAllStringFunc(text, func(member string) string {
		parts := jsonMember().FindStringSubmatch(member)
		name := parts[1]
		return `"` + name + `"` + parts[2] + `"` + x.named(x.prefix+variableName(name), name, parts[3]) + `"`
	})
}

// isLoginAndHost is true of a database's address with no scheme, as user:password@tcp(host)/name.
func isLoginAndHost(text string) bool {
	return loginAndHost().MatchString(text) && !packageSpec().MatchString(text)
}
