package llvm

import (
	"slices"

	"pablo/graph"
	"pablo/internal/target/x86"
)

// A musttail call with "..." hands on the variadic arguments of its own function, as the thunk of a variadic virtual
// function does. Those on the stack stay where they are. For the others, the function and the call both get a parameter
// for each register that the named ones leave.

// forwardVariadic takes the "..." that ends a call's arguments.
func (p *parser) forwardVariadic() {
	pos, own := p.start, p.function.signature
	p.next()
	p.want(')', "')'")
	if own == nil || !own.Variadic || !p.paramScratch.Variadic || len(own.Params) != len(p.paramScratch.Params) {
		p.failAt(pos, "'...' needs a musttail call with the signature of its own variadic function")
	}
	if p.unit.Interpreted {
		p.refuseAt(pos, "the interpreter cannot hand on variadic arguments")
	}
	named := *own
	named.Params = nil
	for _, param := range own.Params {
		switch {
		case param.Pair:
			named.Params = append(named.Params, graph.Param{Type: graph.I64, Pair: true}, graph.Param{Type: graph.I64})
		case x86.Machine{}.Holds(param.Type):
			named.Params = append(named.Params, param)
		default:
			p.refuseAt(pos, "variadic arguments cannot be handed on after one of type %v", param.Type)
		}
	}
	var c x86.Convention
	c.Assign(&named)
	p.forwarded = slices.Concat(
		slices.Repeat([]graph.Param{{Type: graph.I64}}, len(x86.IntegerArguments)-c.Integers),
		slices.Repeat([]graph.Param{{Type: graph.Vector(graph.I64, 2)}}, x86.VectorArguments-c.Vectors))
	p.paramScratch.Params = append(p.paramScratch.Params, p.forwarded...)
}

// appendForwarded completes the arguments of a call.
func (b *builder) appendForwarded(args []graph.Node, signature *graph.Signature) []graph.Node {
	for i := len(args); i < len(signature.Params); i++ {
		args = append(args, b.passedParameter(i))
	}
	return args
}
