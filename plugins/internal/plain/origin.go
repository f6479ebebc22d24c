package plain

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/web"
)

var (
	// runners start whichever program their arguments name.
	runners = strings.Fields("npx npm pnpx pnpm yarn bunx bun deno node tsx uvx uv pipx python python3 docker podman go java dotnet dnx ruby php sh bash env")
	// verbs stand between a runner and its program.
	verbs = strings.Fields("run exec dlx x tool container")
	// valueFlags are the runners' flags whose value is not the program.
	valueFlags = strings.Fields("-e --env --env-file -v --volume --mount --name --network -u --user -w --workdir -p --publish --platform --pull --python --with")
	// packageFlags name the package that holds the program. So does -p, for npmRunners.
	packageFlags = strings.Fields("--package --from --spec")
	npmRunners   = strings.Fields("npx npm pnpx pnpm yarn bunx bun")
)

// Origin names who gets the server's secrets: its host, or its program with each host that the program is told of.
// It stays the same through a new path, version or option.
func (s Server) Origin() string {
	if s.URL != "" {
		return originOf(s.URL)
	}
	parts := []string{s.Command}
	command := s.Command[strings.LastIndex(s.Command, "/")+1:]
	if slices.Contains(runners, command) {
		parts = append(parts, program(command, s.Args)...)
	}
	var hosts []string
	for _, text := range slices.AppendSeq(slices.Clone(s.Args), maps.Values(s.Env)) {
		if start := strings.Index(text, "http"); start >= 0 && IsURL(text[start:]) {
			hosts = append(hosts, originOf(text[start:]))
		}
	}
	slices.Sort(hosts)
	return strings.Join(append(parts, slices.Compact(hosts)...), " ")
}

// program returns the arguments that tell a runner what to run, without a version.
func program(runner string, args []string) (named []string) {
	for i, arg := range args {
		previous := ""
		if i > 0 {
			previous = args[i-1]
		}
		if name, given := packageOption(runner, previous, arg); given {
			named = append(named, withoutVersion(name))
			continue
		}
		if strings.HasPrefix(arg, "-") || slices.Contains(verbs, arg) || slices.Contains(valueFlags, previous) {
			continue
		}
		named = append(named, withoutVersion(arg))
		// After a flag that is not known here, it may be that flag's value.
		if !strings.HasPrefix(previous, "--") || strings.Contains(previous, "=") || previous == "--yes" || previous == "--rm" {
			break
		}
	}
	return named
}

// packageOption returns the package that arg names, if it is the value of an option that says where the program comes from.
func packageOption(runner, previous, arg string) (name string, given bool) {
	option, name, joined := strings.Cut(arg, "=")
	if !joined || !strings.HasPrefix(arg, "-") {
		option = previous
		name = arg
	}
	return name, slices.Contains(packageFlags, option) || option == "-p" && slices.Contains(npmRunners, runner)
}

// withoutVersion cuts @1.2, ==1.2 or :tag from the last segment of a package's or an image's name.
func withoutVersion(name string) string {
	last := strings.LastIndex(name, "/") + 1
	if cut := strings.IndexAny(name[last:], "@=:"); cut > 0 && !strings.Contains(name, " ") {
		return name[:last+cut]
	}
	return name
}

// IsURL reports whether text is spelt as a server's address, and not as a command.
func IsURL(text string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(text), "://")
	return found && (scheme == "https" || scheme == "http")
}

// siteOf is an address up to its path. Unlike url.Parse, it takes one with placeholders.
func siteOf(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		return address[:len(address)-len(rest)+end]
	}
	return address
}

func originOf(address string) string {
	site := siteOf(address)
	u, err := url.Parse(site)
	if err != nil || u.Host == "" {
		return site
	}
	return strings.TrimSuffix(web.Origin(u), ":443")
}
