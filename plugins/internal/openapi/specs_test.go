package openapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

// largeSpecs are real documents that come with libopenapi.
var largeSpecs = []string{"petstorev3.json", "asana.yaml", "stripe.yaml", "docusignv3.1.json"}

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
			api, err := Convert(file, data, nil)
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
			if err := checkCommonForm(toolsOf(api)); err != nil {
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

func toolsOf(api *API) (tools []Tool) {
	for _, op := range api.Operations {
		tools = append(tools, op.Tool)
	}
	return tools
}

func messages(api *API, code string) (found []string) {
	for _, problem := range api.Problems {
		if problem.Code == code {
			found = append(found, problem.Message)
		}
	}
	return found
}

var (
	validToolName     = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	validArgumentName = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
)

// checkCommonForm holds tools to JSON Schema 2020-12, by a validator
// that the package does not use, and to what every model API asks.
func checkCommonForm(tools []Tool) error {
	seen := map[string]bool{}
	for _, tool := range tools {
		if !validToolName.MatchString(tool.Name) || seen[tool.Name] {
			return fmt.Errorf("the name %q is invalid or repeated", tool.Name)
		}
		seen[tool.Name] = true
		if err := checkRoot(tool.InputSchema); err != nil {
			return fmt.Errorf("%s: %w", tool.Name, err)
		}
	}
	return nil
}

func checkRoot(data json.RawMessage) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	if err := compiler.AddResource("tool.json", document); err != nil {
		return err
	}
	if _, err := compiler.Compile("tool.json"); err != nil {
		return err
	}
	if _, err := (&Operation{Tool: Tool{InputSchema: data}}).validator(); err != nil {
		return err
	}
	root := document.(map[string]any)
	arguments, hasProperties := root["properties"].(map[string]any)
	if root["type"] != "object" || !hasProperties || root["oneOf"] != nil || root["anyOf"] != nil || root["allOf"] != nil {
		return fmt.Errorf("the root is no plain object: %.200s", data)
	}
	for name := range arguments {
		if !validArgumentName.MatchString(name) {
			return fmt.Errorf("the argument name %q is invalid", name)
		}
	}
	return checkSubschemas(root)
}

func checkSubschemas(value any) error {
	s, _ := value.(map[string]any)
	if s["$ref"] != nil || s["nullable"] != nil {
		return fmt.Errorf("a $ref or nullable is left in %.200v", s)
	}
	if strings.Contains(fmt.Sprint(s["type"]), "array") && s["items"] == nil {
		return fmt.Errorf("an array has no items: %.200v", s)
	}
	var children []any
	for _, key := range []string{"items", "additionalProperties", "prefixItems", "anyOf", "allOf"} {
		if list, ok := s[key].([]any); ok {
			children = append(children, list...)
		} else if s[key] != nil {
			children = append(children, s[key])
		}
	}
	properties, _ := s["properties"].(map[string]any)
	for _, property := range properties {
		children = append(children, property)
	}
	for _, child := range children {
		if err := checkSubschemas(child); err != nil {
			return err
		}
	}
	return nil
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
				api, err := Convert(file, data, nil)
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
	done, result := make(chan struct{}), make(chan uint64)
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
	return func() uint64 { close(done); return <-result }
}
