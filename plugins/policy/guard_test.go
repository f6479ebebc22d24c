package policy

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func judgeOf(guard Guard, rules ...Rule) Judge {
	judge := Judge{guard: guard}
	for i, rule := range rules {
		judge.guard.Owners = append(judge.guard.Owners, Owner{Server: string(rune('a' + i))})
		judge.rules = append(judge.rules, nil)
		if rule != Inherit {
			judge.rules[i] = Rules{{Rule: rule}}
		}
	}
	return judge
}

func TestWhatDecidesAWrite(t *testing.T) {
	write := ParseTool([]byte(writeTool))
	for name, tc := range map[string]struct {
		judge Judge
		want  Decision
	}{
		"a connected agent":        {judgeOf(Guard{Checked: true}, Inherit), Decision{Allow, ByAgent}},
		"another client":           {judgeOf(Guard{}, Inherit), Decision{Ask, ByDefault}},
		"* over the agent's check": {judgeOf(Guard{Checked: true, Everything: AskWrites}, Inherit), Decision{Ask, ByEverything}},
		"the plugin's over *":      {judgeOf(Guard{Everything: Deny}, Allow), Decision{Allow, ByPlugin}},
		"a rule over no rule":      {judgeOf(Guard{}, Inherit, Allow), Decision{Allow, ByPlugin}},
		"* for the one with none":  {judgeOf(Guard{Everything: Ask}, Inherit, Allow), Decision{Ask, ByEverything}},
	} {
		if got := tc.judge.Decide(write).Decision; got != tc.want {
			t.Errorf("%s: got %v, want %v", name, got, tc.want)
		}
	}
}

func TestSharingNeverLoosensARule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tool := ParseTool([]byte(rapid.SampledFrom([]string{readTool, writeTool}).Draw(t, "tool")))
		rules := rapid.SliceOfN(rapid.SampledFrom(append([]Rule{Inherit}, loosestToStrictest...)), 1, 4).Draw(t, "rules")
		guard := Guard{Checked: true, Everything: rapid.SampledFrom(append([]Rule{""}, loosestToStrictest...)).Draw(t, "*")}
		ruling := judgeOf(guard, rules...).Decide(tool)
		var alone []Rule
		for _, rule := range rules {
			alone = append(alone, judgeOf(guard, rule).Decide(tool).Rule)
		}
		looser := slices.ContainsFunc(alone, func(rule Rule) bool { return rule.stricter(ruling.Rule) })
		if looser || !slices.Contains(alone, ruling.Rule) || len(ruling.Owners) == 0 {
			t.Fatalf("alone they give %v, and together %+v", alone, ruling)
		}
	})
}
