package plain

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Sealed is a server whose definition may be shown and shared.
type Sealed struct {
	Definition Definition
	// Values holds what was taken out of it, by the variable that stands in its place.
	Values map[string]string
}

// Seal checks s, and moves its secrets and the folder of its relative paths into values.
func (s Server) Seal() (Sealed, error) {
	x := sealer{prefix: variableName(s.Name) + "_", values: map[string]string{}}
	s.URL = strings.TrimSpace(s.URL)
	s.Env = maps.Clone(s.Env)
	s.Headers = maps.Clone(s.Headers)
	s.loginToHeader()
	if err := s.Check(); err != nil {
		return Sealed{}, err
	}
	if s.URL != "" {
		x.endpoint(&s)
	} else if err := x.process(&s); err != nil {
		return Sealed{}, err
	}
	return Sealed{Definition: define(s), Values: x.values}, nil
}

// loginToHeader sends a URL's user and password as an HTTP client would. No endpoint may hold them.
func (s *Server) loginToHeader() {
	site := siteOf(s.URL)
	if !strings.Contains(site, "@") || hasPlaceholder(site) {
		return
	}
	rest, user := web.CutLogin(site)
	if user == nil {
		return
	}
	password, _ := user.Password()
	if s.Headers == nil {
		s.Headers = map[string]string{}
	}
	s.Headers["Authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
	s.URL = rest + s.URL[len(site):]
}

type sealer struct {
	prefix string
	values map[string]string
}

// keep stores a value under name, numbered if that is taken, and returns its placeholder.
func (x sealer) keep(name, value string) string {
	free := name
	for n := 2; x.values[free] != "" && x.values[free] != value; n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	x.values[free] = value
	return "${" + free + "}"
}

func (x sealer) endpoint(s *Server) {
	address, _, _ := strings.Cut(s.URL, "?")
	if s.Type == "" && strings.HasSuffix(strings.TrimRight(address, "/"), "/sse") {
		s.Type = typeSSE
	}
	s.Type = cmp.Or(s.Type, typeHTTP)
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		s.Headers[name] = x.header(name, s.Headers[name])
	}
	s.URL = x.address(s.URL)
}

func (x sealer) process(s *Server) error {
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		s.Env[name] = x.named(name, name, s.Env[name])
	}
	if isRelative(s.Command) && s.Dir == "" {
		return fault.Invalid.Errorf("the command %s is a relative path; give the whole path", s.Command)
	}
	if isRelative(s.Command) {
		s.Command = x.anchor(s.Dir, s.Command)
	}
	typed := s.Args
	s.Args = x.arguments(s.Command, typed)
	for i, arg := range typed {
		if s.Args[i] == arg && namesFile(s.Dir, arg) {
			s.Args[i] = x.anchor(s.Dir, arg)
		}
	}
	return nil
}

// anchor keeps a path from meaning another file in each project, and its folder out of a lockfile.
func (x sealer) anchor(dir, name string) string {
	return x.keep(x.prefix+"DIR", dir) + "/" + filepath.Clean(name)
}

func isRelative(command string) bool {
	return strings.Contains(command, "/") && !filepath.IsAbs(command) && !strings.HasPrefix(command, "${")
}

// namesFile is false of ".", which stands for the project, and of a bare word, which is a package or a verb.
func namesFile(dir, arg string) bool {
	if dir == "" || filepath.IsAbs(arg) || !strings.ContainsAny(arg, "./") || filepath.Clean(arg) == "." {
		return false
	}
	info, err := os.Stat(filepath.Join(dir, arg))
	return err == nil && (!info.IsDir() || strings.HasPrefix(arg, "."))
}

func (x sealer) argument(previous, arg string) string {
	name, value, assigns := strings.Cut(arg, "=")
	header, text, isHeader := strings.Cut(arg, ":")
	switch {
	case isHeader && (previous == "--header" || previous == "-H"):
		return header + ": " + x.header(header, strings.TrimSpace(text))
	case strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=") && !strings.HasPrefix(arg, "-") && redact.SecretName(previous):
		return x.named(x.prefix+variableName(previous), previous, arg)
	case assigns && strings.HasPrefix(name, "-"):
		return name + "=" + x.argument(name, value)
	case assigns && manifest.IsVariableName(name):
		return name + "=" + x.named(name, name, value)
	}
	return x.unnamed(x.prefix+"SECRET", arg)
}

// header leaves a scheme such as Bearer in the definition.
func (x sealer) header(name, value string) string {
	key := x.prefix + strings.TrimPrefix(variableName(name), "X_")
	if strings.EqualFold(name, "Authorization") {
		key = x.prefix + "TOKEN"
	}
	scheme, token, _ := strings.Cut(value, " ")
	if token != "" && slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) {
		return scheme + " " + x.secret(key, strings.TrimSpace(token))
	}
	return x.named(key, name, value)
}

// named seals the value of a variable, a flag or a header.
func (x sealer) named(key, name, value string) string {
	_, notBool := strconv.ParseBool(value)
	if redact.SecretName(name) && notBool != nil || redact.LooksLikeKey(value) {
		return x.secret(key, value)
	}
	return x.unnamed(key, value)
}

// unnamed seals a text that only its own look gives away.
func (x sealer) unnamed(key, text string) string {
	switch {
	case IsURL(text) && !strings.Contains(siteOf(text), "@"):
		return x.address(text)
	case redact.Text(text) != text || redact.LooksIssued(text) || isLoginAndHost(text):
		return x.secret(key, text)
	}
	return x.members(text)
}

var (
	shellVariable  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$([A-Z_][A-Z0-9_]*)$`) })
	literalDefault = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$\{(\w+):-([^$}]+)\}$`) })
)

// secret seals a text that is known to be a secret, unless it only refers to one.
func (x sealer) secret(key, text string) string {
	if found := shellVariable().FindStringSubmatch(text); found != nil {
		return "${" + found[1] + "}"
	}
	if found := literalDefault().FindStringSubmatch(text); found != nil {
		return x.keep(found[1], found[2])
	}
	if text == "" || hasPlaceholder(text) {
		return text
	}
	return x.keep(key, text)
}

// address seals the keys in a URL's path and query. They stay escaped, since a value is put in as it is.
func (x sealer) address(address string) string {
	site := siteOf(address)
	route, query, hasQuery := strings.Cut(address[len(site):], "?")
	segments := strings.Split(route, "/")
	for i, segment := range segments {
		if redact.LooksLikeKey(segment) {
			segments[i] = x.keep(x.prefix+"KEY", segment)
		}
	}
	sealed := site + strings.Join(segments, "/")
	if !hasQuery {
		return sealed
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		plain, _ := url.QueryUnescape(value) // what is badly escaped is judged by its name
		if value != "" && (redact.SecretInQuery("?"+name+"=") != "" || redact.LooksLikeKey(plain)) {
			pairs[i] = name + "=" + x.secret(x.prefix+variableName(name), value)
		}
	}
	return sealed + "?" + strings.Join(pairs, "&")
}

func hasPlaceholder(text string) bool { return strings.Contains(text, "${") }

func variableName(text string) string {
	return strings.ToUpper(strings.ReplaceAll(manifest.MakeName(text), "-", "_"))
}
