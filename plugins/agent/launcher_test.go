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
	r.must(os.Remove(r.options.Executable))
	r.syncAll()
	r.equal("output", "first\n", launch())

	r.write("", map[string]string{r.options.Executable: "#!/bin/sh\necho the second"})
	r.equal("changed", 0, len(r.syncAll()[Claude].Changed))
	r.equal("output", "the second\n", launch())

	r.launcher.build = func() build { return build{Release: []int{2, 0, 0}} }
	r.write("", map[string]string{r.options.Executable: "#!/bin/sh\necho the newest one"})
	r.syncAll()
	r.launcher.build = func() build { return build{Release: []int{1, 9, 0}} }
	r.write("", map[string]string{r.options.Executable: "#!/bin/sh\necho older"})
	r.syncAll()
	r.equal("after an older binary ran", "the newest one\n", launch())
}
