package lower_test

import "fmt"

func (p *program) expression(t shape, depth int) string {
	var v string
	switch choice := p.IntN(12); {
	case t.of(integer(1)) == t && (t.lanes != 0 || depth > 0 && choice < 8):
		v = p.condition(t, max(depth-1, 0))
	case depth == 0:
		v = p.leaf(t)
	case choice == 0:
		from := p.relative(t)
		v = p.convert(p.expression(from, depth-1), from, t, p.IntN(2) == 0)
	case choice == 1:
		flags := pick(p.Rand, integer(1), t.of(integer(1)))
		v = p.value("select %v %s, %v %s, %[3]v %[5]s", flags, p.expression(flags, depth), t, p.expression(t, depth-1), p.expression(t, depth-1))
	case choice == 2:
		v = pick(p.Rand, p.diamond, p.loop)(t, depth-1)
	case choice == 3:
		p.write(depth - 1)
		v = p.expression(t, depth-1)
	case choice < 7 && t.lanes != 0:
		v = p.rearranged(t, depth-1)
	case choice == 4 && t.bits&(t.bits-1) == 0 && t.bits >= 8:
		v = p.fromVector(t, depth-1)
	case t.float:
		v = p.floatOperation(t, depth-1)
	default:
		v = p.integerOperation(t, depth-1)
	}
	p.made[t] = append(p.made[t], v)
	return v
}

func (p *program) operand(t shape, depth int) string {
	if p.IntN(3) == 0 {
		return p.constant(t)
	}
	return p.expression(t, depth)
}

func (p *program) condition(t shape, depth int) string {
	from := p.relative(t)
	x, y := p.expression(from, depth), p.operand(from, depth)
	switch choice := p.IntN(8); {
	case from.float:
		cond := pick(p.Rand, "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true")
		return p.value("fcmp %s %v %s, %s", cond, from, x, y)
	case choice == 0 && t.lanes == 0:
		pair := fmt.Sprintf("{%v, i1}", from)
		both := p.intrinsic(pick(p.Rand, "sadd", "uadd", "ssub", "usub", "smul", "umul")+".with.overflow", pair, from, x, y)
		p.made[from] = append(p.made[from], p.value("extractvalue %s %s, 0", pair, both))
		return p.value("extractvalue %s %s, 1", pair, both)
	case choice == 1:
		x, y = p.value("and %v %s, %s", from, x, y), "zeroinitializer"
	case choice == 2:
		y = "zeroinitializer"
	}
	return p.value("icmp %s %v %s, %s", pick(p.Rand, "eq", "ne", "eq", "ne", "ult", "uge", "ule", "ugt", "slt", "sge", "sle", "sgt"), from, x, y)
}

func (p *program) diamond(t shape, depth int) string {
	cond, id := p.expression(integer(1), depth+1), p.count
	p.count++
	p.line("br i1 %s, label %%then%d, label %%join%[2]d", cond, id)
	from, outer, counters := p.block, p.made, p.counters
	p.line("then%d:", id)
	p.made, p.block = map[shape][]string{}, fmt.Sprintf("%%then%d", id)
	for t, values := range outer {
		p.made[t] = values[:len(values):len(values)]
	}
	then := p.expression(t, depth)
	p.line("br label %%join%d\njoin%[1]d:", id)
	otherwise := "zeroinitializer"
	if len(outer[t]) > 0 {
		otherwise = pick(p.Rand, outer[t]...)
	}
	v := p.value("phi %v [%s, %s], [%s, %s]", t, then, p.block, otherwise, from)
	p.counters = counters
	p.made, p.block = outer, fmt.Sprintf("%%join%d", id)
	return v
}

// loop repeats an expression that may use its own last value, the counter, and memory by the counter.
func (p *program) loop(t shape, depth int) string {
	first, counter := p.expression(t, depth), integer(pick(p.Rand, 8, 32, 64, 64))
	limit := p.value("and %v %s, 7", counter, p.leaf(counter))
	id := p.count
	p.line("br label %%loop%d\nloop%[1]d:", id)
	i := p.value("phi %v [0, %s], [%%next%d, %%latch%[3]d]", counter, p.block, id)
	carried := p.value("phi %v [%s, %s], [%%last%d, %%latch%[4]d]", t, first, p.block, id)
	p.line("%%next%d = add %v %s, %d", id, counter, i, 1+p.IntN(3))
	p.block = fmt.Sprintf("%%loop%d", id)
	p.made[t], p.made[counter] = append(p.made[t], carried), append(p.made[counter], i)
	next := fmt.Sprintf("%%next%d", id)
	p.counters = append(p.counters, counter.String()+" "+pick(p.Rand, i, next))
	p.write(0)
	p.line("%%last%d = freeze %v %s", id, t, p.expression(t, depth))
	p.line("br label %%latch%d\nlatch%[1]d:", id)
	p.line("br i1 %s, label %%loop%d, label %%exit%[2]d\nexit%[2]d:", p.value("icmp ult %v %s, %s", counter, pick(p.Rand, i, next), limit), id)
	p.block = fmt.Sprintf("%%exit%d", id)
	return fmt.Sprintf("%%last%d", id)
}

func (p *program) write(depth int) {
	t, address := integer(8<<p.IntN(4)), p.address(depth)
	switch p.IntN(5) {
	case 0:
		p.line("call void @llvm.memmove.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", address, p.address(0), p.IntN(65))
	case 1:
		p.line("call void @llvm.memset.p0.i64(ptr %s, i8 %s, i64 %d, i1 false)", address, p.operand(integer(8), 0), p.IntN(65))
	case 2:
		p.line("store %v %s, ptr %s, align 1", t, p.operand(t, depth), address)
	default:
		old := p.value("load %v, ptr %s, align 1", t, address)
		changed := p.value("%s %v %s, %s", pick(p.Rand, "add", "sub", "and", "or", "xor"), t, old, p.operand(t, depth))
		p.line("store %v %s, ptr %s, align 1", t, changed, address)
	}
}

func (p *program) shiftAmount(t shape, depth int) string {
	switch choice := p.IntN(4); {
	case choice < 2:
		return p.splat(t, int64(p.IntN(t.bits)))
	case choice == 2 && t.lanes != 0:
		return p.repeat(t, p.shiftAmount(t.elem(), depth))
	case t.bits&(t.bits-1) == 0:
		return p.value("and %v %s, %s", t, p.expression(t, depth), p.splat(t, int64(t.bits-1)))
	}
	return p.value("urem %v %s, %d", t, p.expression(t, depth), t.bits)
}

func (p *program) integerOperation(t shape, depth int) string {
	x := p.expression(t, depth)
	switch choice := p.IntN(14); {
	case choice < 2:
		return p.value("%s %v %s, %s", pick(p.Rand, "shl", "lshr", "ashr"), t, x, p.shiftAmount(t, depth))
	case choice == 2 && t.bits > 2:
		odd := p.value("or %v %s, %s", t, p.operand(t, depth), p.splat(t, 1))
		y, sign := p.value("and %v %s, %s", t, odd, p.splat(t, -3)), pick(p.Rand, "u", "s")
		return p.value("xor %v %s, %s", t, p.value("%sdiv %v %s, %s", sign, t, x, y), p.value("%srem %v %s, %s", sign, t, pick(p.Rand, x, odd), y))
	case choice == 3:
		return p.intrinsic(pick(p.Rand, "umin", "umax", "smin", "smax"), t.String(), t, x, p.operand(t, depth))
	case choice == 4:
		return p.intrinsic(pick(p.Rand, "fshl", "fshr"), t.String(), t, x, pick(p.Rand, x, p.expression(t, depth)), p.operand(t, depth))
	case choice == 5 && t.bits > 1:
		return p.intrinsic(pick(p.Rand, "ctlz", "cttz", "abs"), t.String(), t, x, "i1 false")
	case choice == 6 && t.bits%16 == 0:
		return p.intrinsic(pick(p.Rand, "ctpop", "bswap"), t.String(), t, x)
	case choice == 7:
		return p.value("%s %v %s, %s", pick(p.Rand, "and", "or", "xor", "add", "sub"), t, x, p.idiom(t, x, depth))
	case choice == 8 && t.bits >= 8:
		wide, signed := t.of(integer(2*t.bits)), p.IntN(2) == 0
		product := p.value("mul %v %s, %s", wide, p.convert(x, t, wide, signed), p.convert(p.operand(t, depth), t, wide, signed))
		p.made[t] = append(p.made[t], p.convert(product, wide, t, false))
		return p.convert(p.value("lshr %v %s, %s", wide, product, p.splat(wide, int64(t.bits))), wide, t, false)
	}
	return p.value("%s %v %s, %s", pick(p.Rand, "add", "add", "sub", "mul", "and", "or", "xor"), t, x, p.operand(t, depth))
}

// idiom is an operand that, beside x, may fold into one instruction.
func (p *program) idiom(t shape, x string, depth int) string {
	switch p.IntN(6) {
	case 0:
		return p.value("sub %v zeroinitializer, %s", t, x)
	case 1:
		return p.convert(p.condition(t.of(integer(1)), depth), t.of(integer(1)), t, p.IntN(2) == 0)
	case 2:
		return p.value("shl %v %s, %s", t, p.splat(t, 1), p.shiftAmount(t, depth))
	case 3:
		return p.value("add %v %s, %s", t, x, p.splat(t, -1))
	}
	return p.value("%s %v %s, %s", pick(p.Rand, "add", "xor"), t, p.idiom(t, x, depth), p.splat(t, -1))
}

func (p *program) floatOperation(t shape, depth int) string {
	x := p.expression(t, depth)
	switch p.IntN(7) {
	case 0:
		return p.value("fneg %v %s", t, x)
	case 1:
		return p.intrinsic(pick(p.Rand, "fabs", "sqrt"), t.String(), t, x)
	case 2:
		y := p.operand(t, depth)
		cond := p.value("fcmp %s %v %s, %s", pick(p.Rand, "olt", "ogt", "ole", "ult", "uge", "ule"), t, x, y)
		if p.IntN(2) == 0 {
			x, y = y, x
		}
		return p.value("select %v %s, %v %s, %[3]v %[5]s", t.of(integer(1)), cond, t, x, y)
	}
	return p.value("%s %v %s, %s", pick(p.Rand, "fadd", "fsub", "fmul", "fdiv"), t, x, p.operand(t, depth))
}

func (p *program) lane(t shape) string {
	if p.IntN(4) == 0 {
		return p.value("and i64 %s, %d", p.leaf(integer(64)), t.lanes-1)
	}
	return fmt.Sprint(p.IntN(t.lanes))
}

func (p *program) fromVector(t shape, depth int) string {
	from := shape{t.bits, max(2, pick(p.Rand, 64, 128, 256, 512)/t.bits), t.float}
	if !t.float && p.IntN(3) == 0 {
		flags := shape{bits: 1, lanes: 2 << p.IntN(6)}
		return p.convert(p.value("bitcast %v %s to i%d", flags, p.condition(flags, depth), flags.lanes), integer(flags.lanes), t, false)
	}
	return p.value("extractelement %v %s, i64 %s", from, p.expression(from, depth), p.lane(from))
}

func (p *program) repeat(t shape, scalar string) string {
	first := p.value("insertelement %v poison, %v %s, i64 0", t, t.elem(), scalar)
	return p.value("shufflevector %v %s, %[1]v poison, <%[3]d x i32> zeroinitializer", t, first, t.lanes)
}

func (p *program) rearranged(t shape, depth int) string {
	switch p.IntN(7) {
	case 2:
		v := "zeroinitializer"
		for _, lane := range p.Perm(t.lanes) {
			v = p.value("insertelement %v %s, %v %s, i64 %d", t, v, t.elem(), p.leaf(t.elem()), lane)
		}
		return v
	case 0:
		return p.repeat(t, p.expression(t.elem(), depth))
	case 1:
		return p.value("insertelement %v %s, %v %s, i64 %s", t, p.expression(t, depth), t.elem(), p.expression(t.elem(), depth), p.lane(t))
	}
	from := t
	if from.lanes = max(2, pick(p.Rand, t.lanes, t.lanes, t.lanes, t.lanes/2, t.lanes*2)); from.lanes*t.bits > 512 {
		from = t
	}
	n, k, perPiece := from.lanes, p.IntN(from.lanes), max(1, 128/t.bits)
	order := p.Perm(2 * t.lanes)
	pattern := pick(p.Rand,
		func(int) int { return p.IntN(n) },
		func(int) int { return p.IntN(2 * n) },
		func(i int) int { return i + k },
		func(i int) int { return i ^ k },
		func(i int) int { return 2*i + k%2 },
		func(i int) int { return i + n*p.IntN(2) },
		func(i int) int { return order[i/perPiece]*perPiece + i%perPiece },
		func(i int) int { return order[i/2]*2 + i%2 },
		func(i int) int { return i/perPiece*perPiece + (i%perPiece+k%2*perPiece)/2 + i%2*n },
	)
	i := -1
	mask := p.constantOf(t.of(integer(32)), func() int64 { i++; return int64(pattern(i) % (2 * n)) })
	return p.value("shufflevector %v %s, %[1]v %[3]s, %v %s", from, p.expression(from, depth), p.expression(from, depth), t.of(integer(32)), mask)
}
