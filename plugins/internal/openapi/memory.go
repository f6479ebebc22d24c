package openapi

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// conversionMemory is what a conversion may add to the heap before the collector works harder.
// The limits on a document bound what is live; left alone, garbage would double that.
const conversionMemory = 400 << 20

var converting sync.Mutex

// limitMemory lets one conversion run at a time, under a soft limit, until release is called.
func limitMemory() (release func()) {
	converting.Lock()
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	previous := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(previous, int64(heap[0].Value.Uint64())+conversionMemory))
	return func() {
		debug.SetMemoryLimit(previous)
		converting.Unlock()
	}
}
