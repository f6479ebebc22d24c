package harness

import (
	"fmt"
	"strings"
)

// LargeAPI returns the OpenAPI document of a plugin called things, with an even number of operations:
// getThingN and deleteThingN, at /thingsN/{id}.
func LargeAPI(server string, operations int) string {
	var document strings.Builder
	fmt.Fprintf(&document, "openapi: 3.0.3\ninfo: {title: Things, version: '1'}\nservers: [{url: '%s'}]\npaths:\n", server)
	for i := range operations / 2 {
		fmt.Fprintf(&document, `  /things%d/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get: {operationId: getThing%[1]d, summary: Gets a thing of kind %[1]d}
    delete: {operationId: deleteThing%[1]d, summary: Deletes a thing of kind %[1]d}
`, i)
	}
	return document.String()
}
