package llvm

import (
	"strings"

	"pablo/graph"
	"pablo/internal/ir"
)

// assembly is inline assembly with no text, which programs use to hide things from the optimizer.
type assembly struct {
	sources []int // for each part of the result, the argument that shares its register, or -1
}

func (p *parser) parseAssembly(in *instruction) {
	for p.next(); p.token == tokenWord; {
		p.next()
	}
	pos := p.start
	if strings.TrimSpace(p.parseString()) != "" {
		p.refuseAt(pos, "inline assembly is not supported unless its text is empty; move it to a .s file")
	}
	p.expect(',')
	pos = p.start
	constraints := p.parseString()
	p.parseArguments()
	p.parseCallAttrs()

	var a assembly
	var resultOf []int             // by output: its position in the result, or -1 if it is in memory
	inRegister := map[string]int{} // results that name their register
	args := 0
	for constraint := range strings.SplitSeq(constraints, ",") {
		switch {
		case constraint == "" || constraint[0] == '~':
		case strings.HasPrefix(constraint, "=*"):
			resultOf = append(resultOf, -1)
			args++
		case constraint[0] == '=':
			if _, register, ok := strings.Cut(constraint, "{"); ok {
				inRegister["{"+register] = len(a.sources)
			}
			resultOf = append(resultOf, len(a.sources))
			a.sources = append(a.sources, -1)
		default:
			first, _, _ := strings.Cut(constraint, "|")
			if output, ok := decimal(first); ok && output < int64(len(resultOf)) && resultOf[output] >= 0 {
				a.sources[resultOf[output]] = args
			} else if result, ok := inRegister[first]; ok {
				a.sources[result] = args
			}
			args++
		}
	}
	if args != len(p.stack) || len(a.sources) != int(p.types[in.typ].parts) {
		p.failAt(pos, "these constraints do not match the arguments and the result")
	}
	for _, arg := range p.stack {
		p.checkOperand(!p.types[arg.typ].isAggregate(), in, arg.typ)
	}
	in.opcode, in.aux = opAssembly, int64(len(p.assemblies))
	p.assemblies = append(p.assemblies, a)
}

// buildAssembly passes each argument through a volatile stack slot. So it is computed, what it
// points at escapes, and nothing is known of what comes back.
func (b *builder) buildAssembly(in *instruction, args []operand) value {
	slots := make([]graph.Node, len(args))
	for i, arg := range args {
		size := b.typeOf(arg).Bytes()
		slots[i] = b.newLocal(in, size, min(powerOfTwoAbove(size), 16))
		b.Effect(graph.Ordered, graph.Void, int64(graph.OrderedStore|graph.Volatile), slots[i], b.node(arg))
	}
	b.Effect(graph.Fence, graph.Void, 0)
	sources := b.p.assemblies[in.aux].sources
	return b.eachPart(in.typ, func(i int, p part) graph.Node {
		if sources[i] < 0 {
			return b.Const(p.typ, 0)
		}
		from := b.typeOf(args[sources[i]])
		x := ir.LoadOrdered(&b.Cursor, from, slots[sources[i]], graph.Volatile)
		return b.bitcast(p.typ, b.Resize(graph.Zext, graph.Int(p.typ.Bits()), b.bitcast(graph.Int(from.Bits()), x)))
	})
}
