package pipeline

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pablo/graph"
)

// Whatever a reader makes, the order of the table gives each pass the forms that it needs.
func TestOrderMeetsNeeds(t *testing.T) {
	have := swept | oneChain | noSigmas | noPoisonTests
	for _, p := range slices.Concat(stages[:]...) {
		for _, name := range append([]string{p.name}, p.then...) {
			if named(name).name != name {
				t.Fatalf("%s is followed by %q, which is no pass", p.name, name)
			}
			if missing := named(name).needs &^ have; missing != 0 {
				t.Errorf("at %s, %q needs a function that is %v", p.name, name, missing)
			}
			have = have&^named(name).ends | named(name).leaves
		}
	}
}

func TestVerifyHoldsPassesToTheirRows(t *testing.T) {
	addSigma := func(f *graph.Function) error {
		g := f.Graph
		for _, n := range g.Live() {
			if g.Op(n) == graph.Return {
				result := g.In(n, graph.InResults)
				g.SetInput(n, graph.InResults, g.Add(graph.Sigma, graph.I32, 0, g.ControlOf(n), result))
			}
		}
		return nil
	}
	options := Options{Level: 2, Verify: true, Plugins: []Plugin{{Name: "careless", After: "loads", Run: addSigma}}}
	unit, err := ReadLLVM("test.ll", []byte("define i32 @f(i32 %x) { ret i32 %x }"), options)
	if err != nil {
		t.Fatal(err)
	}
	fault, ok := errors.AsType[*InternalError](unit.Compile())
	if !ok || fault.Pass != "careless" || !strings.Contains(fault.Error(), "must leave the function free of sigmas") {
		t.Errorf("got %v", fault)
	}
}

func TestPluginsCannotFollowEveryPass(t *testing.T) {
	for after, want := range map[string]string{
		"ssi": `cannot follow "ssi"`, "macros": `cannot follow "macros"`, "bogus": `is named "bogus"`,
	} {
		options := Options{Plugins: []Plugin{{Name: "mine", After: after}}}
		if err := options.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
