package pipeline

import (
	"errors"
	"maps"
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

// stageTexts compiles a caller whose callee is small only once it is optimized. It gives each
// function's text after each pass that is observed.
func stageTexts(t *testing.T, options Options) map[[2]string]string {
	t.Helper()
	const source = `define i32 @callee(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %z = mul i32 %y, %y
  ret i32 %z
}
define i32 @caller(i32 %x) {
  %y = call i32 @callee(i32 %x)
  ret i32 %y
}`
	texts := map[[2]string]string{}
	options.Level, options.Verify = 2, true
	options.Observe = func(s Snapshot) { texts[[2]string{s.Pass, s.Name}] = s.Function.Graph.Text(nil) }
	unit, err := ReadLLVM("test.ll", []byte(source), options)
	if err == nil {
		err = unit.Compile()
	}
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

func TestStoppingChangesNoEarlierStage(t *testing.T) {
	whole, want := stageTexts(t, Options{StopAfter: "optimize"}), map[[2]string]string{}
	if text := whole[[2]string{"inline", "caller"}]; !strings.Contains(text, "Mul") {
		t.Fatalf("the call is not inlined:\n%s", text)
	}
	for _, p := range slices.Concat(stages[:finishing]...) {
		for key, text := range whole {
			if key[0] == p.name {
				want[key] = text
			}
		}
		if got := stageTexts(t, Options{StopAfter: p.name}); !maps.Equal(got, want) {
			t.Fatalf("stopping after %s shows\n%v\nbut a whole compile has\n%v", p.name, got, want)
		}
	}
}

func TestOneCanStopBeforeAPassThatFails(t *testing.T) {
	failing := Plugin{Name: "failing", After: "loads", Run: func(*graph.Function) error { panic("it fails") }}
	texts := stageTexts(t, Options{StopAfter: "builtins", Plugins: []Plugin{failing}})
	if text := texts[[2]string{"builtins", "callee"}]; !strings.Contains(text, "Mul") {
		t.Errorf("the callee is %q", text)
	}
}
