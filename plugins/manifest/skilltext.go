package manifest

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pb33f/go-yaml"
	"golang.org/x/text/unicode/norm"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// Limits from the Agent Skills specification, in characters.
const (
	MaxDescription   = 1024
	maxCompatibility = 500
)

// skillText is a SKILL.md as far as it could be read.
type skillText struct {
	Skill
	grant       Grant
	faults      []*textfile.Error // its departures from the Agent Skills specification
	badIdentity bool              // one of them is in the name or the description
}

func (s *skillText) fault(line int, hint, format string, args ...any) {
	s.faults = append(s.faults, &textfile.Error{Line: line, Cause: fmt.Sprintf(format, args...), Hint: hint})
}

// parseSkill reads the SKILL.md of the folder dir. It fails only if no agent could use the skill.
// A skill at "." has no folder of its own, so it is named by its front matter, or not at all.
func parseSkill(data []byte, dir string) (skillText, error) {
	s := skillText{Skill: Skill{Path: dir}}
	fields, body, err := s.readFrontMatter(data)
	if err != nil {
		return skillText{}, err
	}
	description := fields["description"]
	s.Description = strings.TrimSpace(description.text)
	if s.Description == "" {
		return skillText{}, s.noDescription(description)
	}
	before := len(s.faults)
	s.checkName(fields["name"], dir)
	s.checkText("description", description, MaxDescription)
	s.badIdentity = len(s.faults) > before || slices.ContainsFunc(s.faults, func(fault *textfile.Error) bool {
		return fault.Line == description.line || fault.Line == fields["name"].line
	})
	s.checkOptional(fields)
	s.grant = grantOf(fields, body)
	s.Heading = headingOf(fields, body)
	s.Heading.Description = ""
	if s.Heading.Name == s.Name {
		s.Heading.Name = ""
	}
	s.Tokens = Tokens(len(s.Name + ": " + s.Description))
	s.BodyTokens = Tokens(len(strings.TrimSpace(body)))
	return s, nil
}

// noDescription blames broken YAML where there is any, since that may be what hides the field.
func (s *skillText) noDescription(description field) error {
	const cause = `the front matter has no "description"`
	if len(s.faults) > 0 {
		first := s.faults[0]
		return &textfile.Error{Line: first.Line, Cause: cause + ", perhaps because " + first.Cause, Hint: first.Hint}
	}
	return &textfile.Error{Line: max(description.line, 1), Cause: cause, Hint: "say there what the skill does, and when to use it"}
}

// Tokens estimates by the usual rule of thumb: four bytes to a token.
func Tokens(bytes int) int { return (bytes + 3) / 4 }

func (s *skillText) checkName(name field, dir string) {
	valid := validSkillName(name.text)
	if dir != "." {
		s.Name = path.Base(dir)
	} else if valid {
		s.Name = name.text
	}
	switch {
	case name.text == "":
		s.fault(max(name.line, 1), "add one, the same as the folder's", `the front matter has no "name"`)
	case !valid:
		s.fault(name.line, "use 1 to 64 lowercase letters, digits and single inner hyphens", "the name %.80q is not valid", name.text)
	case norm.NFC.String(name.text) != norm.NFC.String(s.Name):
		s.fault(name.line, "make them the same", "the name %q differs from the folder's, %q", name.text, s.Name)
	default:
		s.checkText("name", name, maxNameLength)
	}
}

// validSkillName takes letters of any script, as the specification's own validator does.
func validSkillName(name string) bool {
	name = norm.NFC.String(name)
	foreign := func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return name != "" && utf8.RuneCountInString(name) <= maxNameLength && name == strings.ToLower(name) &&
		!strings.ContainsFunc(name, foreign) && strings.Trim(name, "-") == name && !strings.Contains(name, "--")
}

func (s *skillText) checkText(key string, f field, limit int) {
	if !isString(f.node) {
		s.fault(f.line, "write it as one string, in quotes", "%q is not a string", key)
	} else if length := utf8.RuneCountInString(strings.TrimSpace(f.text)); length > limit {
		s.fault(f.line, fmt.Sprintf("shorten it to %d", limit), "%q has %d characters", key, length)
	}
}

func (s *skillText) checkOptional(fields map[string]field) {
	for _, key := range []string{"license", "allowed-tools"} {
		if f := fields[key]; f.given() {
			s.checkText(key, f, maxFrontMatterBytes)
		}
	}
	if f, ok := fields["compatibility"]; ok && f.text == "" {
		s.fault(f.line, "fill it in, or remove it", `"compatibility" is empty`)
	} else if ok {
		s.checkText("compatibility", f, maxCompatibility)
	}
	metadata := fields["metadata"]
	if !metadata.given() {
		return
	}
	if metadata.node.Kind != yaml.MappingNode {
		s.fault(metadata.line, "make it a map of strings", `"metadata" is not a map`)
		return
	}
	for i, n := range metadata.node.Content {
		if key := metadata.node.Content[i&^1]; !isString(n) {
			s.fault(metadata.offset+key.Line, "put it in quotes", `"metadata" holds something other than a string at %q`, key.Value)
			return
		}
	}
}

// isString follows YAML 1.2, which has no dates.
func isString(n *yaml.Node) bool {
	return n.ShortTag() == "!!str" || n.ShortTag() == "!!timestamp"
}
