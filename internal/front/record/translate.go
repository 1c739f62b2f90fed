package record

import (
	"slices"
	"sync"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/ir/ssa"
	"pablo/internal/target"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
)

// translator makes a graph of a Function.
type translator struct {
	ssa.Builder
	source  *Function
	flow    *cfg.Flow
	machine x86.Machine

	at        int32          // the instruction being translated
	nodes     []graph.Node   // parallel to source.Code
	variables []ssa.Variable // parallel to source.Variables
	operands  []graph.Node   // of the instruction being translated
	scratch   []graph.Node
	call      graph.Node // the latest
	states
	rest *rest // nil if the whole function is built
}

var translators = sync.Pool{New: func() any { return new(translator) }}

func newTranslator(f *Function, g *graph.Graph, flow *cfg.Flow, features cpu.Features) *translator {
	t := translators.Get().(*translator)
	t.source, t.flow, t.machine = f, flow, x86.Machine{Features: features}
	t.nodes, t.call, t.rest = dense.Zeroed(t.nodes, len(f.Code)), graph.None, nil
	g.Position = graph.Position(f.Code[0].Line)
	g.SetPosition(graph.StartNode, g.Position)
	t.planSafepoints(g)
	return t
}

// Translate builds f in an empty graph. The flow is that of its blocks, analyzed.
func (f *Function) Translate(g *graph.Graph, flow *cfg.Flow, features cpu.Features) {
	t := newTranslator(f, g, flow, features)
	defer translators.Put(t)
	t.Start(g, flow)
	t.declareVariables(f.Blocks, nil)
	for b := range t.Blocks() {
		t.block(&f.Blocks[b])
	}
}

func (t *translator) block(block *Block) {
	if block.First < block.End {
		t.Position = graph.Position(t.source.Code[block.First].Line)
	}
	t.Label(block.Name)
	for t.at = block.First; t.at < block.End; t.at++ {
		in := &t.source.Code[t.at]
		if t.Position = graph.Position(in.Line); t.at == t.entrySafepoint {
			t.safepointBefore(0, deopt.Entry)
		}
		if in.Type.Graph == graph.Void && in.Kind != Call {
			t.statement(in, t.operandsFor(in))
		} else {
			t.nodes[t.at] = t.value(in, t.operandsFor(in))
		}
	}
}

// operandsFor begins the translation of an instruction.
func (t *translator) operandsFor(in *Instruction) []graph.Node {
	t.operands = t.operands[:0]
	for _, i := range t.source.operandsOf(in) {
		t.operands = append(t.operands, t.nodes[i])
	}
	return t.operands
}

// declareVariables is told which holders have values from the start.
func (t *translator) declareVariables(blocks []Block, given []holder) {
	t.variables = t.variables[:0]
	for _, v := range t.source.Variables {
		t.variables = append(t.variables, t.NewVariable(v.Type.Graph, v.Name))
	}
	declare := func(use func(ssa.Variable, cfg.Block), holders []holder, b cfg.Block) {
		for _, h := range holders {
			if h < t.valueHolder(0) {
				use(t.variables[h], b)
			}
		}
	}
	declare(t.Assigns, given, 0)
	for _, b := range t.flow.Order {
		if t.rest != nil && t.rest.outward[b] {
			declare(t.Reads, t.liveness.In(b), b)
		}
		for _, in := range t.source.Code[blocks[b].First:blocks[b].End] {
			switch in.Kind {
			case Set:
				t.Assigns(t.variables[in.Aux], b)
			case Get:
				t.Reads(t.variables[in.Aux], b)
			}
		}
	}
}

// value translates an instruction that has a result, or a call.
func (t *translator) value(in *Instruction, args []graph.Node) graph.Node {
	typ := in.Type.Graph
	switch in.Kind {
	case Constant:
		return t.number(typ, in.Aux)
	case Param:
		return t.Param(int(in.Aux), typ)
	case Get:
		return t.Get(t.variables[in.Aux])
	case Divide:
		return t.divide(in, args[0], args[1])
	case Shift:
		return t.shift(in, args[0], args[1])
	case Increment:
		return t.increment(in, args[0])
	case Convert:
		return t.convert(in, args[0])
	case Bitcast:
		if t.Type(args[0]) == typ {
			return args[0]
		}
		return t.Convert(graph.Bitcast, typ, args[0])
	case Load:
		return t.Load(typ, args[0], 0)
	case Element:
		i := t.widened(in, 1)
		if in.Aux != 1 {
			i = t.BinaryConst(graph.Mul, i, in.Aux)
		}
		return t.Binary(graph.AddPtr, args[0], i)
	case Local:
		return t.NewLocal(in.Aux, Align)
	case Call:
		t.call = t.Call(graph.CallSite{Signature: t.source.Callees[in.Aux]}, args[0], args[1:]...)
		if t.safepointInCall(); typ == graph.Void {
			return graph.None
		}
		return t.Add(graph.Proj, typ, graph.ProjValue, t.call)
	case Result:
		if t.call == graph.None {
			return t.nextWords(typ) // of the call that stopped
		}
		return t.Add(graph.Proj, typ, graph.ProjValue+in.Aux, t.call)
	case Regroupable:
		module.FunctionOf(t.Graph).FastMath = true
		return t.MakeFlagged(in.Op, graph.Reassociates, typ, 0, graph.None, args...)
	case Round:
		return t.round(ir.Rounding(in.Aux), args[0])
	case Fused:
		return t.fused(in, args)
	case Elementary:
		return t.elementary(in, args)
	case Compare:
		return t.callLibrary(in, graph.NoWrites, typ, args...)
	case Atomic:
		return t.Effect(graph.Ordered, typ, in.Aux|int64(graph.Sequential), args...)
	case Shuffle:
		picks := ir.VectorConst(t.Graph, graph.Vector(graph.I32, typ.Lanes()), t.source.Picks[in.Aux])
		return t.Make(graph.Shuffle, typ, 0, graph.None, args[0], args[1], picks)
	case MaskBits:
		return t.Resize(graph.Zext, typ, t.maskBits(args[0]))
	case Allocate:
		module.Of(t.Graph).DeclareLibrary("memset")
		site := t.newSite(deopt.Exhausted, in.Block)
		site.Variables = []deopt.Variable{{Name: "size", Bits: 64}}
		return module.Allocate(&t.Cursor, site, args[0], t.widened(in, 1))
	}
	return t.Make(in.Op, typ, in.Aux, graph.None, args...)
}

// statement translates an instruction that has no result.
func (t *translator) statement(in *Instruction, args []graph.Node) {
	switch in.Kind {
	case Set:
		t.Set(t.variables[in.Aux], args[0])
	case Store:
		t.Store(args[0], args[1], 0)
	case Write:
		t.Write(in.Op, 0, args...)
	case Lock:
		site, state := t.stateHere(deopt.Waiting)
		module.Lock(&t.Cursor, site, args[0], state...)
	case Unlock:
		module.Of(t.Graph).DeclareRuntime()
		module.Unlock(&t.Cursor, args[0])
	case Guard:
		site, guard := t.newSite(deopt.Guard, in.Block), &t.source.Guards[in.Aux]
		site.Label, site.Variables = guard.Label, guard.Variables
		module.Guard(&t.Cursor, site, args[0], args[1:]...)
	case Jump:
		t.Jump()
	case Branch:
		t.Branch(args[0], 0)
	case Switch:
		t.Switch(args[0], t.source.Cases[in.Aux])
	case Return:
		if t.rest != nil {
			t.returnInWords(args)
		} else {
			t.Return(args...)
		}
	case Trap:
		t.Halt(true)
	}
}

// divide spells out the two cases that the graph leaves undefined.
func (t *translator) divide(in *Instruction, x, y graph.Node) graph.Node {
	typ := in.Type.Graph
	divide := func(x, y graph.Node) graph.Node { return t.Make(in.Op, typ, 0, t.Control, x, y) }
	divisor, isConstant := t.Int(y)
	if typ.IsVector() {
		divisor, isConstant = target.SplatConstant(t.Graph, y)
	}
	if isConstant && divisor != 0 && divisor != -1 {
		return divide(x, y)
	}

	cold, isZero := t.Cursor, t.CompareConst(graph.Eq, y, 0)
	if typ.IsVector() {
		isZero = t.CompareConst(graph.Ne, t.maskBits(isZero), 0)
	}
	cold.Control, t.Control = t.Graph.Branch(t.Control, isZero, graph.Unlikely)
	ir.HaltDividing(&cold)
	if in.Type.Kind != deopt.Signed {
		return divide(x, y)
	}

	// The least integer over -1 would overflow, so this divides its negation by 1.
	negates := t.CompareConst(graph.Eq, y, -1)
	if in.Op == graph.SDiv {
		x = t.Select(negates, ir.Neg(t.Graph, x), x)
	}
	return divide(x, t.Select(negates, t.number(typ, 1), y))
}

func (t *translator) maskBits(mask graph.Node) graph.Node {
	return t.Convert(graph.Bitcast, graph.Int(t.Type(mask).Bits()), mask)
}

// number is a constant that has the same bits in every lane.
func (t *translator) number(typ graph.Type, bits int64) graph.Node {
	if !typ.IsVector() {
		return t.Const(typ, bits)
	}
	return ir.VectorConst(t.Graph, typ, slices.Repeat([]int64{bits}, typ.Lanes()))
}

// shift takes a count n for each lane of x, or one for all.
func (t *translator) shift(in *Instruction, x, n graph.Node) graph.Node {
	typ, counts := in.Type.Graph, t.Type(n)
	width := typ.Elem().Bits()
	if k, isConstant := t.Uint(n); isConstant && !counts.IsVector() && k < uint64(width) {
		return t.Binary(in.Op, x, t.number(typ, int64(k)))
	}
	shifted := func(limit graph.Op) graph.Node {
		amount := t.Binary(limit, n, t.number(counts, width-1))
		if amount = t.Resize(graph.Zext, graph.Vector(typ.Elem(), counts.Lanes()), amount); t.Type(amount) != typ {
			amount = t.Convert(graph.Splat, typ, amount)
		}
		return t.Binary(in.Op, x, amount)
	}
	if in.Op == graph.AShr {
		return shifted(graph.UMin)
	}
	return t.Select(t.Compare(graph.Ult, n, t.number(counts, width)), shifted(graph.And), t.Const(typ, 0))
}

func (t *translator) convert(in *Instruction, x graph.Node) graph.Node {
	from, to := t.operandType(in, 0), in.Type
	switch {
	case from == to:
		return x
	case to.Kind == deopt.Float:
		return t.Convert(from.Pick(graph.SIntToFloat, graph.UIntToFloat, graph.FConvert), to.Graph, x)
	case from.Kind == deopt.Float:
		return t.Unary(graph.Freeze, t.Convert(to.Pick(graph.FloatToSInt, graph.FloatToUInt, 0), to.Graph, x))
	}
	return t.Resize(from.Extension(), to.Graph, x)
}

// increment adds 1 to a counter that is known to be below a bound.
func (t *translator) increment(in *Instruction, x graph.Node) graph.Node {
	flags, typ := graph.NoUnsignedWrap, in.Type.Graph
	if in.Type.Kind == deopt.Signed {
		flags |= graph.NoSignedWrap
	}
	return t.MakeFlagged(graph.Add, flags, typ, 0, graph.None, x, t.Const(typ, 1))
}

func (t *translator) operandType(in *Instruction, i int) Type {
	return t.source.Code[t.source.operandsOf(in)[i]].Type
}

// widened is operand i, an integer, as 64 bits.
func (t *translator) widened(in *Instruction, i int) graph.Node {
	return t.Resize(t.operandType(in, i).Extension(), graph.I64, t.operands[i])
}
