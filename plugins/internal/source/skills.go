package source

import (
	"encoding/json"
	"slices"
	"strings"
)

// Skills are the folders of the only skills to take from a source, from its Path. The zero value takes
// the whole plugin. It is one text so that sources can be compared, and a list in JSON.
type Skills string

// No path holds it.
const skillSeparator = "\x00"

// SkillsAt returns the choice of these folders.
func SkillsAt(paths []string) Skills {
	return Skills(strings.Join(slices.Compact(slices.Sorted(slices.Values(paths))), skillSeparator))
}

// Paths lists the folders.
func (s Skills) Paths() []string {
	if s == "" {
		return nil
	}
	return strings.Split(string(s), skillSeparator)
}

// MarshalJSON implements json.Marshaler.
func (s Skills) MarshalJSON() ([]byte, error) { return json.Marshal(s.Paths()) }

// UnmarshalJSON implements json.Unmarshaler.
func (s *Skills) UnmarshalJSON(data []byte) error {
	var paths []string
	err := json.Unmarshal(data, &paths)
	*s = SkillsAt(paths)
	return err
}
