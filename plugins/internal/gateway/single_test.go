package gateway

import (
	"errors"
	"fmt"
	"testing"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/policy"
)

func TestCallReturnsTheResultAsWritten(t *testing.T) {
	r := newRig(t, plain)
	const written = `{"isError":true,"n":9007199254740993,"content":[{"type":"text","text":"no such row"},` +
		`{"type":"image","mimeType":"image/png","data":"AA=="},{"type":"resource","resource":{"uri":"db://a","text":"a"}}]}`
	ping := `{"jsonrpc":"2.0","id":"alive?","method":"ping"}`
	result, err := Call(t.Context(), r.Config, "read", []byte(`{"emit":`+ping+`,"result":`+written+`}`))
	r.must(err)
	if string(rawjson.Encode(result)) != written || !result.IsError || result.Text() != "no such row\n[image image/png]\na" {
		t.Errorf("got %s, which reads %q", result.JSON, result.Text())
	}
	if r.serverRuns() {
		t.Error("the server still runs")
	}
}

func TestCallWithNobodyToConfirmWaitsInTheQueue(t *testing.T) {
	r := newRig(t, plain)
	done := make(chan error, 1)
	go func() {
		_, err := Call(t.Context(), r.Config, "write", []byte(`{}`))
		done <- err
	}()
	r.answer(policy.No)
	if err := <-done; !errors.Is(err, errSaidNo) {
		t.Errorf("got %v", err)
	}
	r.wantCalls(0)
}

func TestCallSaysWhyThereIsNoResult(t *testing.T) {
	r := newRig(t, plain)
	failure := func(tool, arguments string) string {
		_, err := Call(t.Context(), r.Config, tool, []byte(arguments))
		return fmt.Sprint(err)
	}
	r.contains(failure("read", `{"complain":true}`), "acme/db/read failed: the key [redacted] is wrong")
	r.contains(failure("read", `{"exit":7}`), "exited 7")
	r.contains(failure(" read", `{}`), "the name of a tool")
	r.contains(failure("read", `[]`), "one JSON object")
	r.off.Store(true)
	r.contains(failure("read", `{}`), "acme is off")
}
