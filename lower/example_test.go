package lower_test

import (
	"fmt"
	"log"
	"strings"

	"pablo/graph"
	"pablo/lower"
	"pablo/regalloc"
	"pablo/sched"
)

// names is a Host that knows only what its symbols are called.
type names []string

func (n names) Lookup(s graph.Symbol) graph.SymbolInfo { return graph.SymbolInfo{Name: n[s]} }

func (names) ReadConstant(*graph.Graph, graph.Symbol, int64, graph.Type) graph.Node {
	return graph.None
}

// This compiles a function that counts the bits in which two words differ.
func Example() {
	g := graph.New(names{1: "distance"}, 16)
	entry := graph.Cursor{Graph: g, Control: graph.EntryControl, Memory: graph.EntryMemory}
	entry.Return(g.Unary(graph.Popcount, g.Binary(graph.Xor, g.Param(0, graph.I64), g.Param(1, graph.I64))))
	word := graph.Param{Type: graph.I64}
	signature := &graph.Signature{Params: []graph.Param{word, word}, Results: []graph.Param{word}}
	fn := &graph.Function{Symbol: 1, Signature: signature, Graph: g}

	selector := lower.Selector{CPU: "x86-64-v2"}
	if err := selector.Legalize(fn); err != nil {
		log.Fatal(err)
	}
	var schedule sched.Schedule
	schedule.Run(g)
	f, err := selector.Select(fn, &schedule)
	if err != nil {
		log.Fatal(err)
	}
	if err := new(regalloc.Allocator).Allocate(f, regalloc.Options{}); err != nil {
		log.Fatal(err)
	}
	var text strings.Builder
	if err := lower.Emit(&text, f, lower.Assembly); err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(text.String()) {
		if words := strings.Fields(line); len(words) > 0 && words[0][0] != '.' {
			fmt.Println(strings.Join(words, " "))
		}
	}
	// Output:
	// distance:
	// xorq %rsi, %rdi
	// popcntq %rdi, %rax
	// ret
}
