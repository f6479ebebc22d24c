package plugins_test

import (
	"context"
	"fmt"
	"log"

	"github.com/plugrack/plugrack/plugins"
)

func ExampleLoad() {
	// A repository, such as "owner/repo#ref", or a URL works in the folder's place.
	report, err := plugins.Load(context.Background(), "../testdata/example/plugins/notes")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Name, report.Format, report.Installable)
	for _, skill := range report.Skills {
		fmt.Println(skill.Ref)
	}
	for _, server := range report.MCPServers {
		fmt.Println(server.Name, "runs", server.Target)
	}
	// Output:
	// notes agent-plugins true
	// plugin:notes:take-notes
	// notepad runs plugrack example-server
}
