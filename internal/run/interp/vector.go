package interp

import (
	"math/big"
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
)

// evaluateVector computes a node that takes or gives a vector.
func evaluateVector(g *graph.Graph, n graph.Node, in []value) (value, error) {
	o := eval.Of(g, n)
	t := o.Result
	switch o.Op {
	case ir.AnySet:
		return fromBool(in[0] != value{}), nil
	case ir.AddWhole:
		return fromBig(graph.WrapBig(new(big.Int).Add(in[0].big(), in[1].big()), t.Bits())), nil
	case ir.SumDistances, ir.SumProducts:
		return sumNeighbours(o, in[0].lanes(o.Operand), in[1].lanes(o.Operand)), nil
	case ir.AlignBytes:
		return decode(append(in[1].bytes(t), in[0].bytes(t)...)[o.Aux:][:t.Bytes()], t), nil
	}

	// A scalar operand stands for a vector that has it in every lane.
	count := max(t.Lanes(), o.Operand.Lanes())
	lanes := make([][]value, max(len(in), 3))
	for i := range lanes {
		switch {
		case i >= len(in):
			lanes[i] = make([]value, count)
		case g.Type(g.In(n, 1+i)).IsVector():
			lanes[i] = in[i].lanes(g.Type(g.In(n, 1+i)))
		default:
			lanes[i] = slices.Repeat(in[i:i+1], count)
		}
	}
	x, y, z := lanes[0], lanes[1], lanes[2]
	switch o.Op {
	case graph.Splat:
		return join(t, x), nil
	case graph.Extract:
		return x[uint64(in[1].word)%uint64(count)], nil
	case graph.Insert:
		x[uint64(in[2].word)%uint64(count)] = in[1]
		return join(t, x), nil
	case graph.Shuffle:
		return pickLanes(t, append(x, y...), z), nil
	case ir.LookUpBytes:
		for i, index := range y {
			if y[i] = x[i&^15|int(index.word&15)]; index.word < 0 {
				y[i] = value{}
			}
		}
		return join(t, y), nil
	case ir.LookUpSeptets:
		return pickLanes(t, append(x, y...), z), nil
	case ir.SignMask:
		return compareMask(graph.Slt, o.Operand.Elem(), x, y), nil
	case ir.CompareMask:
		return compareMask(graph.Cond(o.Aux), o.Operand.Elem(), x, y), nil
	}
	o.Result, o.Operand = t.Elem(), o.Operand.Elem()
	results := make([]value, count)
	for i := range results {
		var err error
		if results[i], err = evaluateLane(o, i, x[i], y[i], z[i]); err != nil {
			return value{}, err
		}
	}
	return join(t, results), nil
}

func evaluateLane(o eval.Operation, lane int, x, y, z value) (value, error) {
	switch o.Op {
	case ir.ShiftLanesLeft:
		return value{word: x.word << uint64(y.word)}, nil
	case ir.ShiftLanesRight:
		return value{word: int64(uint64(x.word) & o.Result.Mask() >> uint64(y.word))}, nil
	case ir.LanesEqual:
		return fromBool(x == y), nil
	case ir.AffineBytes:
		var product int64
		for bit := range 64 {
			row := y.word >> (56 - bit%8*8)
			product |= int64(bits.OnesCount8(uint8(x.word>>(bit&^7)&row))&1) << bit
		}
		return value{word: product}, nil
	case ir.MaskedSub:
		return value{word: y.word - x.word>>lane&1*z.word}, nil
	}
	return evaluateScalar(o, x, y, z)
}

// pickLanes takes indices modulo the length, since any lane will do for one that is poison.
func pickLanes(t graph.Type, from, indices []value) value {
	picked := make([]value, len(indices))
	for i, index := range indices {
		picked[i] = from[uint64(index.word)%uint64(len(from))]
	}
	return join(t, picked)
}

func compareMask(c graph.Cond, elem graph.Type, x, y []value) value {
	compare := eval.Operation{Op: graph.Cmp, Aux: int64(c), Result: graph.I1, Operand: elem}
	var mask int64
	for i := range x {
		holds, _ := compare.Eval(x[i].word, y[i].word, 0)
		mask |= holds & (1 << i)
	}
	return value{word: graph.I32.Wrap(mask)}
}

func sumNeighbours(o eval.Operation, x, y []value) value {
	sums := make([]value, o.Result.Lanes())
	for i := range x {
		term := x[i].word * y[i].word
		if o.Op == ir.SumDistances {
			term = x[i].word&0xff - y[i].word&0xff
			term = max(term, -term)
		}
		sum := &sums[i*len(sums)/len(x)]
		sum.word = o.Result.Elem().Wrap(sum.word + term)
	}
	return join(o.Result, sums)
}
