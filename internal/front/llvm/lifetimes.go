package llvm

import "pablo/graph"

// lifeMarker describes lifetime.start or lifetime.end. It does not keep an alloca from becoming a variable.
func lifeMarker(op graph.Op) *intrinsic {
	marker := single("vp|vkp", func(b *builder, c *call) graph.Node {
		local := c.args[len(c.args)-1]
		if s := b.promoted(b.markedObject(c.instruction)); s != nil && op == graph.LifeStart {
			b.Set(s.variable, graph.None)
		} else if b.Op(local) == graph.Local && !b.p.vagueLifetimes {
			b.Write(op, 0, local)
		}
		return graph.None
	})
	marker.marks = op
	return marker
}

func (b *builder) markedObject(marker *instruction) operand {
	return b.p.operands[marker.first+marker.count-1]
}

// declareLifeStart notes that an object loses its value. If the object is not plainly an alloca,
// it may be any, and then no marker of the function can be trusted.
func (b *builder) declareLifeStart(object operand) {
	if object.kind == operandLocal && !b.p.locals[object.index].isAlloca {
		b.p.vagueLifetimes = true
	}
	b.declareStore(object)
}
