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
