package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Sums maps each path of a package to its mode and git blob id. A commit's file
// list gives those, so two versions compare without their content.
type Sums map[string]string

const plainMode = "644:"
const executableMode = "755:"

// Sum reads the sums of files from the tree that holds them.
func Sum(tree *fetch.Tree, files []manifest.File) (Sums, error) {
	sums := make(Sums, len(files))
	for _, file := range files {
		id, err := tree.Hash(file.Source)
		if err != nil {
			return nil, err
		}
		mode := plainMode
		if file.Executable {
			mode = executableMode
		}
		sums[file.Path] = mode + id
	}
	return sums, nil
}

// Executable reports whether the package has a program at name.
func (s Sums) Executable(name string) bool { return strings.HasPrefix(s[name], executableMode) }

func (s Sums) text() []byte {
	var b bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintf(&b, "%s %+q\n", s[name], name)
	}
	return b.Bytes()
}

// Differences lists the paths that s and other do not have alike, sorted.
func (s Sums) Differences(other Sums) []string {
	var names []string
	for name, sum := range s {
		if other[name] != sum {
			names = append(names, name)
		}
	}
	for name := range other {
		if s[name] == "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// An entry's keys that describe a plugin and do not change what it does.
var describingKeys = []string{
	"author", "category", "description", "displayName", "homepage", "interface", "keywords",
	"license", "name", "policy", "repository", "tags", "version",
}

// EntryParts is what a catalog entry adds to a plugin's files, in one spelling. It is empty if it adds nothing.
func EntryParts(entry json.RawMessage) string {
	var fields map[string]any
	if json.Unmarshal(entry, &fields) != nil {
		return ""
	}
	for _, key := range describingKeys {
		delete(fields, key)
	}
	if len(fields) == 0 {
		return ""
	}
	text, _ := json.MarshalIndent(fields, "", "  ") // it came from JSON
	return string(text) + "\n"
}

// Digest is the identity of a version: its files, and what its catalog entry adds to them.
func (s Sums) Digest(entry json.RawMessage) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(append(s.text(), EntryParts(entry)...)))
}

// Published returns the sums that v had when it was installed.
func (s *Store) Published(v Version) (Sums, error) {
	sums, err := s.readSums(v)
	if err == nil && sums.Digest(v.Manifest) != v.Digest {
		return nil, fault.Damaged.Errorf("%s does not match the digest in state.json", s.CachePath(v, sumsFile))
	}
	return sums, err
}

func (s *Store) readSums(v Version) (Sums, error) {
	data, err := os.ReadFile(s.CachePath(v, sumsFile))
	if err != nil {
		return nil, err
	}
	sums := Sums{}
	for line := range strings.Lines(string(data)) {
		sum, quoted, _ := strings.Cut(strings.TrimSpace(line), " ")
		name, _ := strconv.Unquote(quoted) // a bad line fails the digest
		sums[name] = sum
	}
	return sums, nil
}
