// Package lists has what package slices lacks.
package lists

import "slices"

// Distinct drops repeats, and keeps the order. Like slices.Compact, it changes list.
func Distinct[S ~[]E, E ~string | ~[]byte](list S) S {
	if len(list) < 2 {
		return list
	}
	seen := make(map[string]bool, len(list))
	return slices.DeleteFunc(list, func(element E) bool {
		repeated := seen[string(element)]
		seen[string(element)] = true
		return repeated
	})
}

// Union returns a new list of the members of all, in the order in which they first come.
func Union(all ...[]string) []string { return Distinct(slices.Concat(all...)) }
