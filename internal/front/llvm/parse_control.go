package llvm

func (p *parser) parseLabelName() operand {
	p.want(tokenLocal, "a label")
	return p.parseOperand(typeLabel)
}

func (p *parser) parseLabel() operand {
	p.expectWord("label")
	return p.parseLabelName()
}

func (p *parser) parseReturn(*instruction) {
	want := p.header.result.typ
	if p.expectType(want); want != typeVoid {
		p.push(p.parseOperand(want))
	}
}

func (p *parser) parseBranch(*instruction) {
	if !p.is("label") {
		p.push(p.parseOperandOf(typeI1))
		p.expect(',')
		p.push(p.parseLabel())
		p.expect(',')
	}
	p.push(p.parseLabel())
}

func (p *parser) parseSwitch(in *instruction) {
	value := p.pushOfKind(in, kindInt)
	p.expect(',')
	p.push(p.parseLabel())
	for p.expect('['); !p.accept(']'); {
		match := p.parseOperandOf(value.typ)
		if match.kind != operandInt && match.kind != operandBig {
			p.failAt(match.pos, "a case must be a number")
		}
		p.push(match)
		p.expect(',')
		p.push(p.parseLabel())
	}
}

func (p *parser) parseIndirectBranch(in *instruction) {
	p.push(p.parseOperandOf(typePtr))
	p.expect(',')
	p.expect('[')
	for i := 0; p.more(i, ']'); i++ {
		p.push(p.parseLabel())
	}
	if len(p.stack) == 1 {
		in.opcode = opUnreachable
	}
}

func (p *parser) refuseExceptions(in *instruction) {
	p.refuseAt(in.pos, "exception handling (%s) is not supported; "+
		"compile C++ with -fno-exceptions, and Rust with -Cpanic=abort", p.textAt(in.pos))
}

// parseInvoke accepts an invoke that cannot unwind, as a call and a jump.
func (p *parser) parseInvoke(in *instruction) {
	if noUnwind := p.parseCallWith(in, 0); !noUnwind && !p.unit.cannotUnwind() {
		p.refuseExceptions(in)
	}
	p.expectWord("to")
	p.invokeTarget = p.parseLabel()
	p.expectWord("unwind")
	p.parseLabel()
}

func (p *parser) finishInvoke(call *instruction) *instruction {
	jump := instruction{opcode: opBranch, typ: typeVoid, pos: call.pos, line: call.line}
	p.push(p.invokeTarget)
	p.invokeTarget = operand{}
	p.takeOperands(&jump, 0)
	p.code = append(p.code, jump)
	return &p.code[len(p.code)-1]
}

func (p *parser) parseLandingPad(in *instruction) {
	in.typ = p.parseValueType()
	p.acceptWord("cleanup")
	for p.acceptWord("catch") || p.acceptWord("filter") {
		p.parseTypedOperand()
	}
}
