package yamlnode

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
)

func TestWhatWillNotFitIsRefusedBeforeItIsParsed(t *testing.T) {
	for _, shape := range []struct{ head, item string }{{`{"a":[`, "1,"}, {"a:\n", "- 1\n"}, {"a: {", "b,"}, {"", "a:\n"}, {"a: [", "[],"}} {
		data := []byte(shape.head + strings.Repeat(shape.item, 20<<20/len(shape.item)))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := new(Parser).Parse("api.yaml", data)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, ErrTooLarge) || allocated > 1<<20 {
			t.Errorf("%q: got %v, after %d bytes", shape.item, err, allocated)
		}
	}
}

func countNodes(n *Node) int {
	count := 1
	for _, child := range n.Content {
		count += countNodes((*Node)(child))
	}
	return count
}

// However a document is put together, it has at most half as many nodes again as were estimated.
// The worst is a flow list of pairs, [a: b, c: d], each of which is a mapping.
func TestTheEstimateIsNeverFarTooLow(t *testing.T) {
	pieces := []string{"a", "a: ", ": ", "- ", "? ", ", ", ",", "[", "]", "{", "}", "\n", "\n  ", `"a":`, "[a: b]", "{a}", "&x ", "*x "}
	random := rand.New(rand.NewPCG(1, 2))
	parsed := 0
	for range 20_000 {
		var text string
		for range random.IntN(9) {
			text += pieces[random.IntN(len(pieces))]
		}
		root, err := new(Parser).Parse("api.yaml", []byte(text))
		if err != nil || root == nil {
			continue
		}
		parsed++
		if nodes := countNodes(root); nodes > estimateNodes([]byte(text))*3/2+2 {
			t.Fatalf("%q has %d nodes, and the estimate is %d", text, nodes, estimateNodes([]byte(text)))
		}
	}
	if parsed < 1000 {
		t.Errorf("only %d documents were valid", parsed)
	}
}
