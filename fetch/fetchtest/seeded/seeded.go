// Package seeded gives property tests a fixed seed, so that every run tries the same cases.
// Import it for that effect. The flag -rapid.seed gives another seed.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // it defines the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
