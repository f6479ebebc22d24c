package fetchtest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Files maps paths to their content: plain text, or the result of Executable, Symlink or Submodule.
type Files map[string]string

// A mode other than a plain file's is written before the content, between two of these.
const modeMark = "\x00mode\x00"

// Executable is a file with the execute bit.
func Executable(content string) string { return modeMark + "100755" + modeMark + content }

// Symlink is a symbolic link.
func Symlink(target string) string { return modeMark + "120000" + modeMark + target }

// Submodule is a gitlink. Its URL belongs in a .gitmodules file.
func Submodule(commit string) string { return modeMark + "160000" + modeMark + commit }

// Deleted removes a path in Change.
const Deleted = modeMark + "0" + modeMark

// Repo is a bare repository that a test fills. Its default branch is main.
type Repo struct {
	Name string // OWNER/NAME, a source once the server's Env is set
	URL  string // the server's own address for it
	Dir  string

	tb     testing.TB
	branch string
}

// Repo returns the repository OWNER/NAME, and creates it if it is new.
func (s *Server) Repo(tb testing.TB, name string) *Repo {
	tb.Helper()
	r := &Repo{Name: name, URL: s.URL + "/" + name + ".git", Dir: filepath.Join(s.Root, name+".git"), tb: tb}
	if _, err := os.Stat(r.Dir); err != nil {
		if err := os.MkdirAll(r.Dir, 0o700); err != nil {
			tb.Fatal(err)
		}
		r.Git("init", "--quiet", "--bare", "--template=", "--initial-branch=main")
	}
	return r
}

// Branch returns the same repository, with commits going to another branch.
func (r *Repo) Branch(name string) *Repo {
	other := *r
	other.branch = name
	return &other
}

// Commit adds a commit that holds exactly these files, and returns its hash.
func (r *Repo) Commit(files Files) string {
	r.tb.Helper()
	return r.commit("deleteall\n", files)
}

// Change adds a commit that changes these files and keeps the others, and returns its hash.
func (r *Repo) Change(files Files) string {
	r.tb.Helper()
	return r.commit("", files)
}

func (r *Repo) commit(first string, files Files) string {
	r.tb.Helper()
	ref := "refs/heads/" + cmp.Or(r.branch, "main")
	var script bytes.Buffer
	fmt.Fprintf(&script, "commit %s\nmark :1\ncommitter Acme <git@acme.example> 1700000000 +0000\ndata 0\n", ref)
	if parent := r.Git("for-each-ref", "--format=%(objectname)", ref); parent != "" {
		fmt.Fprintf(&script, "from %s\n", parent)
	}
	script.WriteString(first)
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for name, content := range files {
		mode := "100644"
		if marked, ok := strings.CutPrefix(content, modeMark); ok {
			mode, content, _ = strings.Cut(marked, modeMark)
		}
		name = `"` + quote.Replace(name) + `"`
		switch mode {
		case "0":
			fmt.Fprintf(&script, "D %s\n", name)
		case "160000":
			fmt.Fprintf(&script, "M %s %s %s\n", mode, content, name)
		default:
			fmt.Fprintf(&script, "M %s inline %s\ndata %d\n%s\n", mode, name, len(content), content)
		}
	}
	script.WriteString("\nget-mark :1\n")
	return r.Pipe(&script, "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet")
}

// Tag puts an annotated tag on a commit, or moves it there.
func (r *Repo) Tag(name, commit string) {
	r.tb.Helper()
	r.Git("tag", "--force", "--annotate", "--message", name, name, commit)
}

// Git runs git in the repository, and returns its output without the last newline.
func (r *Repo) Git(args ...string) string {
	r.tb.Helper()
	return r.Pipe(nil, args...)
}

// Pipe is Git with standard input.
func (r *Repo) Pipe(stdin io.Reader, args ...string) string {
	r.tb.Helper()
	var stderr strings.Builder
	cmd := exec.Command("git", args...)
	cmd.Stdin = stdin
	cmd.Stderr = &stderr
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_DIR=" + r.Dir, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Acme", "GIT_AUTHOR_EMAIL=git@acme.example",
		"GIT_COMMITTER_NAME=Acme", "GIT_COMMITTER_EMAIL=git@acme.example",
	}
	out, err := cmd.Output()
	if err != nil {
		r.tb.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}
