package openapi

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/pb33f/go-yaml"

	"github.com/plugrack/plugrack/plugins/internal/portable/portabletest"
	"github.com/plugrack/plugrack/plugins/toolschema"
)

// largeSpecs are real documents that come with libopenapi.
var largeSpecs = []string{"petstorev3.json", "asana.yaml", "stripe.yaml", "docusignv3.1.json", "petstorev2.json", "xsoar.json", "k8s.json"}

func readSpec(tb testing.TB, file string) []byte {
	tb.Helper()
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/pb33f/libopenapi").Output()
	if err != nil {
		tb.Fatal(err)
	}
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "test_specs", file))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestEveryOperationOfLargeDocumentsIsAToolOrIsNamed(t *testing.T) {
	for _, file := range largeSpecs {
		t.Run(file, func(t *testing.T) {
			data := readSpec(t, file)
			if len(data) > 1<<20 && os.Getenv("PLUGRACK_TEST_SLOW") == "" {
				t.Skip("set PLUGRACK_TEST_SLOW=1 for the largest documents")
			}
			api, err := convertFile(file, data, "")
			if err != nil {
				t.Fatal(err)
			}
			converted := map[string]bool{}
			for _, op := range api.Operations {
				converted[op.Method+" "+op.Path] = true
			}
			skipped := messages(api, CodeSkipped)
			all := listOperations(t, data)
			for _, operation := range all {
				if !converted[operation] && !strings.Contains(strings.Join(skipped, ""), "("+operation+")") {
					t.Errorf("%s is lost", operation)
				}
			}
			if len(api.Operations)+len(skipped) != len(all) || len(skipped) > 3 {
				t.Errorf("%d tools of %d operations; skipped: %q", len(api.Operations), len(all), skipped)
			}
			if err := checkTools(api); err != nil {
				t.Error(err)
			}
		})
	}
}

// listOperations reads a document with another parser than the package's.
func listOperations(t *testing.T, data []byte) (operations []string) {
	t.Helper()
	var document struct{ Paths map[string]map[string]any }
	unmarshal := yaml.Unmarshal
	if data[0] == '{' {
		unmarshal = json.Unmarshal
	}
	if err := unmarshal(data, &document); err != nil || len(document.Paths) == 0 {
		t.Fatalf("no paths: %v", err)
	}
	for path, item := range document.Paths {
		for key := range item {
			if isMethod(key) {
				operations = append(operations, strings.ToUpper(key)+" "+path)
			}
		}
	}
	return operations
}

// checkTools holds the tools to the portable form, and to the validator that checks calls.
func checkTools(api *converted) error {
	var tools []toolschema.Tool
	for _, op := range api.Operations {
		if _, err := op.validator(); err != nil {
			return fmt.Errorf("%s: %w", op.Name, err)
		}
		tools = append(tools, op.Tool)
	}
	return portabletest.Check(tools)
}

func messages(api *converted, code string) (found []string) {
	for _, problem := range api.Diagnostics {
		if problem.Code == code {
			found = append(found, problem.Message)
		}
	}
	return found
}

// BenchmarkConvert also reports the most memory that the runtime held from the system, and the size of the tools.
func BenchmarkConvert(b *testing.B) {
	for _, file := range largeSpecs {
		b.Run(file, func(b *testing.B) {
			data := readSpec(b, file)
			b.ReportAllocs()
			peak := watchMemory()
			size := 0
			for b.Loop() {
				api, err := convertFile(file, data, "")
				if err != nil {
					b.Fatal(err)
				}
				size = 0
				for _, op := range api.Operations {
					size += len(op.InputSchema)
				}
				b.StopTimer()
				runtime.GC() // each conversion starts as a command's does
				b.StartTimer()
			}
			b.ReportMetric(float64(peak())/1e6, "peak-MB")
			b.ReportMetric(float64(size)/1e6, "tools-MB")
		})
	}
}

// watchMemory samples until the function that it returns is called.
func watchMemory() (stop func() uint64) {
	debug.FreeOSMemory()
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	done := make(chan struct{})
	result := make(chan uint64)
	go func() {
		var peak uint64
		for tick := time.Tick(time.Millisecond); ; {
			metrics.Read(samples)
			peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
			select {
			case <-tick:
			case <-done:
				result <- peak
				return
			}
		}
	}()
	return func() uint64 {
		close(done)
		return <-result
	}
}
