package report

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A runner is a command that downloads a package and runs it.
type runner struct {
	command      []string
	packageFlags []string // whose value is the package
	valueFlags   []string // whose value is something else
	exact        func() *regexp.Regexp
}

var (
	exactNPM    = lazyPattern(`.@v?\d+\.\d+\.\d+([-+][\w.+-]+)?$|#[0-9a-f]{40}$`)
	exactPython = lazyPattern(`(==|@)v?\d[\w.+!-]*$|@[0-9a-f]{40}(#|$)`)
	exactImage  = lazyPattern(`@sha256:|:v?\d+\.\d+[\w.-]*$`)

	npmPackageFlags  = []string{"-p", "--package"}
	npmValueFlags    = []string{"--registry", "--cache", "--prefix"}
	pythonValueFlags = []string{"-p", "--python", "--with", "--index", "--index-url", "--extra-index-url", "--default-index", "--env-file"}
	dockerValueFlags = []string{
		"-e", "--env", "--env-file", "-v", "--volume", "--mount", "-p", "--publish", "-w", "--workdir",
		"-u", "--user", "--name", "--network", "--entrypoint", "--platform", "--pull", "--add-host", "-l", "--label",
	}
)

var runners = []runner{
	{[]string{"npx"}, npmPackageFlags, npmValueFlags, exactNPM},
	{[]string{"bunx"}, npmPackageFlags, npmValueFlags, exactNPM},
	{[]string{"npm", "exec"}, npmPackageFlags, npmValueFlags, exactNPM},
	{[]string{"pnpm", "dlx"}, npmPackageFlags, npmValueFlags, exactNPM},
	{[]string{"yarn", "dlx"}, npmPackageFlags, npmValueFlags, exactNPM},
	{[]string{"uvx"}, []string{"--from"}, pythonValueFlags, exactPython},
	{[]string{"uv", "tool", "run"}, []string{"--from"}, pythonValueFlags, exactPython},
	{[]string{"pipx", "run"}, []string{"--spec"}, pythonValueFlags, exactPython},
	{[]string{"docker", "run"}, nil, dockerValueFlags, exactImage},
	{[]string{"podman", "run"}, nil, dockerValueFlags, exactImage},
}

// floatingPackages returns the packages that a command line runs with no exact version.
// What they hold can change after a review, with no update of the plugin.
func floatingPackages(line string) []string {
	args := strings.Fields(strings.NewReplacer(`"`, "", "'", "", ";", " ").Replace(line))
	var found []string
	for i := range args {
		for _, r := range runners {
			end := min(i+len(r.command), len(args))
			if path.Base(args[i]) != r.command[0] || !slices.Equal(args[i+1:end], r.command[1:]) {
				continue
			}
			name := r.packageIn(args[end:])
			isLocal := strings.IndexAny(name, "./$~") == 0
			if name != "" && !isLocal && !r.exact().MatchString(name) {
				found = append(found, name)
			}
		}
	}
	return found
}

func (r runner) packageIn(args []string) string {
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		switch {
		case !strings.HasPrefix(flag, "-"):
			return args[i]
		case flag == "--no-install", flag == "--offline":
			return ""
		case joined && slices.Contains(r.packageFlags, flag):
			return value
		case !joined && slices.Contains(r.valueFlags, flag):
			i++
		}
	}
	return ""
}

// lazyPattern keeps the compiling out of every command's start.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
