package x86

import "pablo/regalloc/mir"

// putSelected writes an instruction of the function itself, once it has filled in what the
// instruction leaves open.
func (e *Emitter) putSelected(in *inst) {
	f := in.form
	if f.op == ASSEMBLY {
		e.putStatement(in.imm)
		return
	}
	if in.inMemory && !e.frame.resolve(&in.memory) {
		e.outOfReach = true
	}
	switch result := in.regs[inReg]; {
	case f.op == MOV && f.at[inImm] >= 0 && !in.inMemory && uint64(in.imm) < 1<<32:
		in.size = min(in.size, 4)
	case f.quirks&bothFields != 0:
		in.regs[inRM], in.regs[inV] = result, result
	case f.quirks&mergesUpper != 0:
		e.breakDependence(in)
	}
	e.put(in)
}

// breakDependence keeps a scalar operation from waiting for the old value of its result.
func (e *Emitter) breakDependence(in *inst) {
	result, source := in.regs[inReg], in.regs[inRM]
	in.regs[inV] = result
	switch {
	case source == result || in.mode&modeMerging != 0:
	case !in.inMemory && source.kind() == kindVec && in.encoding(e.options.CPU) != legacy:
		in.regs[inV] = source
	default:
		e.put(&inst{form: formOf(VZERO, 0), regs: [placeCount]reg{inReg: result, inRM: result, inV: result}})
	}
}

// put writes one instruction, in the forms that were asked for.
func (e *Emitter) put(in *inst) {
	if in.form.accepts == signature(kindSymbol) && e.avoidsPLT(in.ref) {
		in = regMem(formOf(in.form.op, formIndirect), 0, 0, memory{space: GOT, ref: in.ref})
	}
	if !e.prefixed {
		e.mark()
	}
	e.prefixed = false
	encoding := in.encoding(e.options.CPU)
	switch {
	case encoding == 0:
		panic("x86: the function's processor has no encoding of " + OpName(in.form.op))
	case e.options.Bytes:
		e.code.encode(in, encoding)
	case in.form.takesSymbol():
		kind, addend := symbolReloc(in.form.op)
		e.code.refer(kind, in.ref, addend)
	case in.inMemory && in.space.hasSymbol():
		e.code.refer(relocKinds[in.space], in.ref, 0)
	}
	if e.options.Assembly {
		e.print(in, encoding)
	}
	if e.options.Trace != nil {
		e.traceWritten(in)
	}
}

func (e *Emitter) putRegs(op mir.Op, to, from mir.Reg) {
	e.put(regReg(formOf(op, formRegister), 8, to, from))
}

func (e *Emitter) putMove(to, from mir.Reg) { e.putRegs(MOV, to, from) }

func (e *Emitter) putImm(op mir.Op, r mir.Reg, imm int64) { e.put(regImm(formOf(op, formImm), r, imm)) }

func (e *Emitter) putLea(to mir.Reg, m memory) { e.put(regMem(formOf(LEA, 0), 8, to, m)) }

func (e *Emitter) newLabel() label {
	e.code.labels = append(e.code.labels, spot{})
	return label(len(e.code.labels) - 1)
}

func (e *Emitter) label(l label) {
	if e.code.labels[l] = e.code.here(); e.options.Trace != nil {
		e.options.Trace.Label(int32(l))
	}
	if e.options.Assembly {
		e.endLine(append(e.appendLabel(e.text, l), ':'), 0, 0)
	}
}

func (e *Emitter) branch(c Cond, to label) {
	e.mark()
	e.code.branch(c, to)
	if t := e.options.Trace; t != nil {
		if t.Branch(int32(to)); c == always {
			t.Stop()
		}
	}
	if !e.options.Assembly {
		return
	}
	name := "mp"
	if c != always {
		name = condNames[c]
	}
	e.endInstruction(e.appendLabel(append(append(append(e.text, "\tj"...), name...), '\t'), to))
}
