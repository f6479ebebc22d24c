package harness

import (
	"os"
	"path/filepath"
)

// At returns the same user in another folder, which it makes. A relative one starts at the user's present folder.
func (u *User) At(dir string) *User {
	u.T.Helper()
	there := u.In(u.T)
	there.Dir = dir
	if !filepath.IsAbs(dir) {
		there.Dir = filepath.Join(u.Dir, dir)
	}
	if err := os.MkdirAll(there.Dir, 0o700); err != nil {
		u.T.Fatal(err)
	}
	return there
}

// Git runs a git command that must succeed, and returns its stdout.
func (u *User) Git(args ...string) string {
	u.T.Helper()
	identity := []string{"-c", "user.name=Test", "-c", "user.email=test@example.test"}
	r := Start(u.T, u.Program("git", append(identity, args...)...)).Wait()
	if r.Code != 0 {
		u.T.Fatal(r)
	}
	return r.Stdout
}

// Repository returns the user in a new git repository, which has these files committed.
func (u *User) Repository(dir string, files map[string]string) *User {
	u.T.Helper()
	there := u.At(dir)
	there.Git("init", "--quiet")
	there.Commit(files)
	return there
}

// Commit writes files into the user's folder, and commits all that git sees there.
func (u *User) Commit(files map[string]string) {
	u.T.Helper()
	WriteFiles(u.T, u.Dir, files)
	u.Git("add", "--all")
	u.Git("commit", "--quiet", "--allow-empty", "--message", "Change")
}

// Read returns a file in the user's folder.
func (u *User) Read(name string) string {
	u.T.Helper()
	data, err := os.ReadFile(filepath.Join(u.Dir, name))
	if err != nil {
		u.T.Fatal(err)
	}
	return string(data)
}
