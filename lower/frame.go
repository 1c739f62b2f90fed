package lower

import (
	"pablo/graph"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// The register save area of a variadic function, and the fields of a va_list.
const (
	savedIntegerBytes = 8 * len(x86.IntegerArguments)
	saveAreaBytes     = savedIntegerBytes + xmmBytes*x86.VectorArguments

	vaIntegerOffset = 0
	vaVectorOffset  = 4
	vaStackArea     = 8
	vaSaveArea      = 16
)

// The slices from lastTracked on count as one.
const lastTracked = 7

// scratchBytes is room for two of the longest vectors.
const scratchBytes = 128

// frame is what the function at hand keeps on the stack. Objects are made when first used,
// so an Address whose Space is not Object is one that does not exist yet.
type frame struct {
	locals        []x86.Address
	scratch       x86.Address
	saveArea      x86.Address
	startsVarargs bool
	kept          []kept
	written       [lastTracked + 1]bool // by slice
	resultAddress mir.Var               // what the caller passed for results in memory
	joined        map[arrival]mir.Var
}

func (s *Selector) object(a *x86.Address, size, align int64) x86.Address {
	if a.Space != x86.Object {
		*a = s.builder.Object(size, align)
	}
	return *a
}

func (s *Selector) local(n graph.Node) x86.Address {
	local := s.g.Locals[s.g.Aux(n)]
	return s.object(&s.frame.locals[s.g.Aux(n)], local.Size, local.Align)
}

// scratch is memory that holds nothing from one node to the next.
func (s *Selector) scratch() x86.Address {
	return s.object(&s.frame.scratch, scratchBytes, x86.StackAlign)
}

func (s *Selector) saveArea() x86.Address {
	return s.object(&s.frame.saveArea, int64(saveAreaBytes), x86.StackAlign)
}

func (s *Selector) resultAddress() mir.Var {
	if s.frame.resultAddress == 0 {
		s.frame.resultAddress = s.newGPR()
	}
	return s.frame.resultAddress
}

func incoming(offset int32) x86.Address { return x86.Address{Space: x86.Incoming, Disp: offset} }

// entry receives the parameters that were asked for.
func (s *Selector) entry() {
	signature := s.fn.Signature
	c := s.conventionOf(signature)
	params := s.resultsOf(graph.StartNode, graph.ProjValue, len(signature.Params))
	if s.fn.Attrs&graph.Realigns != 0 {
		s.builder.Object(1, 2*x86.StackAlign) // the frame then trusts nothing about the stack pointer
	}
	s.registers = s.registers[:0]
	if c.ResultsInMemory() {
		s.registers = append(s.registers, x86.Out(s.resultAddress(), x86.RDI))
	} else if i := x86.ReturnedParam(signature); i >= 0 && params[i] == 0 {
		params[i] = s.resultAddress()
	}
	s.receiveInRegisters(graph.StartNode, params, c.Params)
	if s.frame.startsVarargs {
		s.enterVariadic(c)
	} else {
		s.enter()
	}
	s.takeHalves(graph.StartNode, params, c.Params)
	for i, v := range params {
		if p := &signature.Params[i]; v != 0 && c.Params[i].Reg == 0 {
			if a := incoming(c.Params[i].Offset); p.Align != 0 {
				s.emit(x86.LEA, 8, x86.R(v), x86.M(a))
			} else {
				s.loadInto(v, p.Type, a)
			}
		}
	}
}

// loadInto reads a value of type t from a place that has room for a whole register.
func (s *Selector) loadInto(v mir.Var, t graph.Type, a x86.Address) {
	if t.IsInt() && !x86.IsOneAccess(t) {
		t = graph.Int(int64(8 * opSize(t)))
	}
	start := len(s.f.Operands)
	s.bind(v, s.load(t, a), start)
}

// enterVariadic saves the argument registers that no named parameter takes.
func (s *Selector) enterVariadic(c *x86.Convention) {
	var integers [len(x86.IntegerArguments)]mir.Var
	var vectors [x86.VectorArguments]mir.Var
	for i := c.Integers; i < len(integers); i++ {
		integers[i] = s.newGPR()
		s.registers = append(s.registers, x86.Out(integers[i], x86.IntegerArguments[i]))
	}
	firstVector := c.Vectors
	if s.has(cpu.NoVectorRegisters) {
		firstVector = len(vectors)
	}
	for i := firstVector; i < len(vectors); i++ {
		vectors[i] = s.f.NewVar(x86.Vec, xmmBytes)
		s.registers = append(s.registers, x86.Out(vectors[i], x86.XMM0+mir.Reg(i)))
	}
	s.enter()
	for i := c.Integers; i < len(integers); i++ {
		s.store(graph.I64, s.saveArea().Plus(int32(8*i)), integers[i])
	}
	for i := firstVector; i < len(vectors); i++ {
		s.emit(x86.MOVAPS, xmmBytes, x86.M(s.saveArea().Plus(int32(savedIntegerBytes+xmmBytes*i))), x86.R(vectors[i]))
	}
}

func (s *Selector) vaStart(list x86.Address) {
	c := s.conventionOf(s.fn.Signature)
	s.emit(x86.MOV, 4, x86.M(list.Plus(vaIntegerOffset)), x86.Imm(int64(8*c.Integers)))
	s.emit(x86.MOV, 4, x86.M(list.Plus(vaVectorOffset)), x86.Imm(int64(savedIntegerBytes+xmmBytes*c.Vectors)))
	s.store(graph.Ptr, list.Plus(vaStackArea), s.pointerTo(incoming(int32(c.Stack))))
	s.store(graph.Ptr, list.Plus(vaSaveArea), s.pointerTo(s.saveArea()))
}

func (s *Selector) ret(n graph.Node) {
	signature := s.fn.Signature
	c := s.conventionOf(signature)
	values := s.g.Inputs(n)[graph.InResults:]
	s.registers = s.registers[:0]
	if i := x86.ReturnedParam(signature); i >= 0 {
		s.registers = append(s.registers, x86.In(s.returnedPointer(i), x86.RAX))
	} else if c.ResultsInMemory() {
		s.registers = append(s.registers, x86.In(s.resultAddress(), x86.RAX))
	}
	// Of the results on the x87 stack, the first ends up on top.
	for i := len(values) - 1; i >= 0; i-- {
		switch p := &signature.Results[i]; {
		case c.ResultsInMemory():
			s.storeResult(x86.Address{Base: s.resultAddress(), Disp: c.Results[i].Offset}, values[i], p.Type)
		case c.Results[i].Reg == 0:
			s.push(values[i], 0)
		default:
			s.sendInRegister(values, signature.Results, c.Results, i)
		}
	}
	s.returnKept(nil)
	s.emit(x86.RET, 0, s.registers...)
}

// returnedPointer is the ith parameter, which need not have a node.
func (s *Selector) returnedPointer(i int) mir.Var {
	if s.frame.resultAddress == 0 {
		if param := s.g.FindProj(graph.StartNode, int64(graph.ProjValue+i)); param != graph.None {
			s.frame.resultAddress = s.variable(param)
		}
	}
	return s.resultAddress()
}

func (s *Selector) stackAlloc(n graph.Node) {
	start, align := len(s.f.Operands), max(s.g.Aux(n), x86.StackAlign)
	roundUp := func(v mir.Var, slack, align int64) mir.Var {
		return s.gpr(x86.AND, 8, x86.R(s.gpr(x86.ADD, 8, x86.R(v), s.numberArg(slack, 8))), s.numberArg(-align, 8))
	}
	space := s.gpr(x86.ALLOCA, 8, x86.R(roundUp(s.reg(s.g.In(n, graph.InSize)), align-1, x86.StackAlign)))
	if align > x86.StackAlign {
		space = roundUp(space, align-1, align)
	}
	s.giveResult(n, start, space)
}

func (s *Selector) frameAddress(level int64) mir.Var {
	v := s.gpr(x86.FRAMEADDRESS, 8)
	for range level {
		v = s.load(graph.Ptr, x86.Address{Base: v})
	}
	return v
}

func (s *Selector) returnAddress(level int64) mir.Var {
	if level == 0 {
		return s.load(graph.Ptr, incoming(-8))
	}
	return s.load(graph.Ptr, x86.Address{Base: s.frameAddress(level), Disp: 8})
}
