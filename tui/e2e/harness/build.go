// Package harness runs the real plugrack binary for the end-to-end tests:
// in a throwaway home, through pipes and on a pty.
package harness

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var sharedDir string

// Main is the TestMain of a package that runs plugrack.
func Main(m *testing.M) {
	var err error
	sharedDir, err = os.MkdirTemp("", "plugrack-e2e-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(sharedDir)
	m.Run()
}

// SharedDir returns a folder for what all tests of a package share. Main removes it.
func SharedDir() string { return sharedDir }

// RepoRoot returns the folder of plugrack's source.
var RepoRoot = sync.OnceValue(func() string {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic(fmt.Errorf("go env: %w", err))
	}
	return filepath.Dir(strings.TrimSpace(string(out)))
})

var build = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("PLUGRACK_TEST_BINARY"); path != "" {
		return path, nil
	}
	// go test reuses a result until something that the test read has changed, so read the source folders.
	err := filepath.WalkDir(RepoRoot(), func(_ string, d fs.DirEntry, err error) error {
		if err == nil && d.Name() == ".git" && d.IsDir() {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		return "", err
	}
	path := filepath.Join(sharedDir, "plugrack")
	out, err := exec.Command("go", "build", "-buildvcs=false", "-o", path, RepoRoot()).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, nil
})

// Binary returns the path of plugrack, which is built once for all tests unless PLUGRACK_TEST_BINARY names one.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}
