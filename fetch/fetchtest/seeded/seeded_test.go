package seeded

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestEveryPackageWithPropertyTestsIsSeeded(t *testing.T) {
	const module = "github.com/plugrack/plugrack"
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .TestImports " "}} {{join .XTestImports " "}}`, module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	found := 0
	for line := range strings.Lines(string(out)) {
		imports := strings.Fields(line)
		if !slices.Contains(imports, "pgregory.net/rapid") {
			continue
		}
		found++
		if !slices.Contains(imports, module+"/fetch/fetchtest/seeded") {
			t.Errorf("the tests of %s use rapid, and do not import this package", imports[0])
		}
	}
	if found == 0 {
		t.Error("no package uses rapid")
	}
}
