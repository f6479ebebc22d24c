package agent

import (
	"os"
	"os/exec"
	"testing"
)

func TestLauncherOutlastsTheBinaryAndFollowsAnUpgrade(t *testing.T) {
	r := newRig(t)
	r.install("db", withServer("db"))
	r.connect(Claude)
	launch := func() string {
		out, err := exec.Command(r.servers(Claude, "db")["db"].Command).Output()
		r.must(err)
		return string(out)
	}
	r.must(os.Remove(r.executable))
	r.syncAll()
	r.equal("output", "first\n", launch())

	r.write("", map[string]string{r.executable: "#!/bin/sh\necho the second"})
	r.equal("changed", 0, len(r.syncAll()[Claude].Changed))
	r.equal("output", "the second\n", launch())
}
