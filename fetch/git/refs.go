package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/plugrack/plugrack/fetch/internal/transfer"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	branchPrefix = "refs/heads/"
	tagPrefix    = "refs/tags/"
)

type ref struct {
	tip    plumbing.Hash // what may be asked for
	commit plumbing.Hash // differs from tip for an annotated tag
}

func commitRef(id plumbing.Hash) ref { return ref{tip: id, commit: id} }

// CheckRef refuses what cannot name a branch, tag or commit. An empty name is the default branch.
func CheckRef(name string) error {
	if name != "" && (hasControl(name) || plumbing.NewBranchReferenceName(name).Validate() != nil) {
		return fmt.Errorf("%q cannot be the name of a branch, tag or commit", name)
	}
	return nil
}

// refs is keyed by full name.
type refs map[string]ref

// parseRefs reads the ref lines of either protocol version.
func parseRefs(lines []string) refs {
	found := refs{}
	for _, line := range lines {
		fields := strings.Split(line, " ")
		if len(fields) < 2 || !plumbing.IsHash(fields[0]) {
			continue
		}
		id := plumbing.NewHash(fields[0])
		name, peeled := strings.CutSuffix(fields[1], "^{}")
		r := commitRef(id)
		if peeled {
			r.tip = found[name].tip
		}
		for _, attribute := range fields[2:] {
			if commit, ok := strings.CutPrefix(attribute, "peeled:"); ok {
				r.commit = plumbing.NewHash(commit)
			}
		}
		if !r.tip.IsZero() {
			found[name] = r
		}
	}
	return found
}

// fullNames lists what a ref may mean. A branch comes before a tag, as in git clone --branch.
func fullNames(name string) []string {
	name = cmp.Or(name, "HEAD")
	if name == "HEAD" || strings.HasPrefix(name, "refs/") {
		return []string{name}
	}
	return []string{branchPrefix + name, tagPrefix + name}
}

func (rs refs) lookup(name string) (ref, bool) {
	for _, full := range fullNames(name) {
		if r, ok := rs[full]; ok {
			return r, true
		}
	}
	return ref{}, false
}

// resolve finds at.Ref on the server, and returns at as the server understands it.
func (r *remote) resolve(ctx context.Context, at Location) (Location, ref, error) {
	if err := CheckRef(at.Ref); err != nil {
		return at, ref{}, err
	}
	listed, err := r.listRefs(ctx, fullNames(at.Ref))
	if err != nil {
		return at, ref{}, err
	}
	// In a pasted link, the start of the path may be the rest of a ref with slashes.
	for guess := at; ; {
		if found, ok := listed.lookup(guess.Ref); ok {
			return guess, found, nil
		}
		if guess.Ref == "" || guess.Path == "" {
			return at, ref{}, r.explainMissing(ctx, at.Ref)
		}
		first, rest, _ := strings.Cut(guess.Path, "/")
		guess.Ref += "/" + first
		guess.Path = rest
	}
}

func (r *remote) explainMissing(ctx context.Context, name string) error {
	all, err := r.listRefs(ctx, []string{branchPrefix, tagPrefix})
	if err != nil {
		return err
	}
	branches := all.under(branchPrefix)
	tags := all.under(tagPrefix)
	if len(branches)+len(tags) == 0 {
		return transfer.Errorf(ErrNoRef, "the repository is empty; push a commit to it first")
	}
	var hints []string
	if len(name) >= 7 && strings.Trim(name, "0123456789abcdef") == "" {
		hints = append(hints, "a commit must be given in full, as 40 digits")
	}
	if len(tags) > 0 {
		hints = append(hints, "its latest tag is "+slices.MaxFunc(tags, compareVersions))
	}
	if len(branches) > 0 {
		hints = append(hints, "its branches include "+strings.Join(branches[:min(len(branches), 5)], ", "))
	}
	if name == "" {
		return transfer.Errorf(ErrNoRef, "there is no default branch, so name a ref; %s", transfer.Excerpt(strings.Join(hints, "; ")))
	}
	return transfer.Errorf(ErrNoRef, "there is no ref %q; %s", name, transfer.Excerpt(strings.Join(hints, "; ")))
}

// under returns the short names below prefix, shortest first.
func (rs refs) under(prefix string) []string {
	var names []string
	for full := range rs {
		if name, ok := strings.CutPrefix(full, prefix); ok && !hasControl(name) {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	return names
}

// compareVersions orders tags by the numbers in them, so that v10 follows v9.
func compareVersions(a, b string) int {
	numbers := func(tag string) (found []int) {
		for digits := range strings.FieldsFuncSeq(tag, func(r rune) bool { return !unicode.IsDigit(r) }) {
			n, _ := strconv.Atoi(digits)
			found = append(found, n)
		}
		return found
	}
	return slices.Compare(numbers(a), numbers(b))
}
