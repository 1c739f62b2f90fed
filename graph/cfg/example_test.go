package cfg_test

import (
	"fmt"

	"pablo/graph/cfg"
)

// A while loop with an if in its body.
func Example() {
	const entry, test, body, then, next, exit = 0, 1, 2, 3, 4, 5
	successors := [][]cfg.Block{
		entry: {test}, test: {body, exit}, body: {then, next}, then: {next}, next: {test}, exit: {},
	}
	var flow cfg.Flow
	flow.Reset(len(successors))
	for from, list := range successors {
		for _, to := range list {
			flow.AddEdge(cfg.Block(from), to)
		}
	}
	flow.Analyze()
	flow.FindLoops()

	fmt.Println("order:", flow.Order)
	fmt.Println("body dominates next:", flow.Dominates(body, next))
	fmt.Println("then dominates next:", flow.Dominates(then, next))
	fmt.Println("the loop around then starts at", flow.Loops[flow.LoopOf(then)].Header)
	// Output:
	// order: [0 1 2 3 4 5]
	// body dominates next: true
	// then dominates next: false
	// the loop around then starts at 1
}
