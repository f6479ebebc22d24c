package present

import (
	"fmt"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/tui/style"
)

// operations lists the tools of an OpenAI plugin, which are known with nothing started.
func (v View) operations(o *outline, r plugins.Report) {
	if r.OpenAI == nil {
		return
	}
	o.section(v.heading("Operations", fmt.Sprintf("%d, auth %s", r.OpenAI.Tools, style.Clean(string(r.OpenAI.Auth)))))
	width := nameWidth(r.OpenAI.Operations, func(op manifest.Operation) string { return op.Name })
	for _, op := range r.OpenAI.Operations {
		o.add(v.cut(joined("  ", "  "+v.Dim.Render(v.Dot)+" "+style.Pad(style.Clean(op.Name), width),
			v.Dim.Render(style.Clean(op.Method+" "+op.Path)), when(!v.Brief, style.Clean(op.Summary)))))
	}
}
