package randomllvm

import "fmt"

func (w *expressionWriter) expression(t shape, depth int) string {
	var v string
	switch choice := w.IntN(12); {
	case t.of(integer(1)) == t && (t.lanes != 0 || depth > 0 && choice < 8):
		v = w.condition(t, max(depth-1, 0))
	case depth == 0:
		v = w.leaf(t)
	case choice == 0:
		from := w.relative(t)
		v = w.convert(w.expression(from, depth-1), from, t, w.IntN(2) == 0)
	case choice == 1:
		flags := pick(w, integer(1), t.of(integer(1)))
		cond, yes, no := w.expression(flags, depth), w.expression(t, depth-1), w.expression(t, depth-1)
		v = w.value("select %v %s, %v %s, %[3]v %[5]s", flags, cond, t, yes, no)
	case choice == 2:
		v = pick(w, w.diamond, w.loop)(t, depth-1)
	case choice == 3:
		w.write(depth - 1)
		v = w.expression(t, depth-1)
	case choice < 7 && t.lanes != 0:
		v = w.rearranged(t, depth-1)
	case choice == 4 && t.bits&(t.bits-1) == 0 && t.bits >= 8:
		v = w.fromVector(t, depth-1)
	case t.float:
		v = w.floatOperation(t, depth-1)
	default:
		v = w.integerOperation(t, depth-1)
	}
	w.made[t] = append(w.made[t], v)
	return v
}

func (w *expressionWriter) operand(t shape, depth int) string {
	if w.IntN(3) == 0 {
		return w.constant(t)
	}
	return w.expression(t, depth)
}

func (w *expressionWriter) condition(t shape, depth int) string {
	from := w.relative(t)
	x, y := w.expression(from, depth), w.operand(from, depth)
	switch choice := w.IntN(8); {
	case from.float:
		cond := pick(w, "o", "u") + pick(w, "eq", "gt", "ge", "lt", "le", "ne")
		if w.oneIn(4) {
			cond = pick(w, "false", "ord", "uno", "true")
		}
		return w.value("fcmp %s %v %s, %s", cond, from, x, y)
	case choice == 0 && t.lanes == 0:
		pair := fmt.Sprintf("{%v, i1}", from)
		both := w.intrinsic(pick(w, "sadd", "uadd", "ssub", "usub", "smul", "umul")+".with.overflow", pair, from, x, y)
		w.made[from] = append(w.made[from], w.value("extractvalue %s %s, 0", pair, both))
		return w.value("extractvalue %s %s, 1", pair, both)
	case choice == 1:
		x, y = w.value("and %v %s, %s", from, x, y), "zeroinitializer"
	case choice == 2:
		y = "zeroinitializer"
	}
	return w.value("icmp %s %v %s, %s", w.predicate(), from, x, y)
}

func (w *expressionWriter) diamond(t shape, depth int) string {
	cond, id := w.expression(integer(1), depth+1), w.names
	w.names++
	w.line("br i1 %s, label %%then%d, label %%join%[2]d", cond, id)
	from, outer, counters := w.block, w.made, w.counters
	w.line("then%d:", id)
	w.made, w.block = map[shape][]string{}, fmt.Sprintf("%%then%d", id)
	for t, values := range outer {
		w.made[t] = values[:len(values):len(values)]
	}
	then := w.expression(t, depth)
	w.line("br label %%join%d\njoin%[1]d:", id)
	otherwise := "zeroinitializer"
	if len(outer[t]) > 0 {
		otherwise = pick(w, outer[t]...)
	}
	v := w.value("phi %v [%s, %s], [%s, %s]", t, then, w.block, otherwise, from)
	w.counters = counters
	w.made, w.block = outer, fmt.Sprintf("%%join%d", id)
	return v
}

// loop repeats an expression that may use its own last value, the counter, and memory by the counter.
func (w *expressionWriter) loop(t shape, depth int) string {
	first, counter := w.expression(t, depth), integer(pick(w, 8, 32, 64, 64))
	limit := w.value("and %v %s, 7", counter, w.leaf(counter))
	id := w.names
	w.line("br label %%loop%d\nloop%[1]d:", id)
	i := w.value("phi %v [0, %s], [%%next%d, %%latch%[3]d]", counter, w.block, id)
	carried := w.value("phi %v [%s, %s], [%%last%d, %%latch%[4]d]", t, first, w.block, id)
	w.line("%%next%d = add %v %s, %d", id, counter, i, 1+w.IntN(3))
	w.block = fmt.Sprintf("%%loop%d", id)
	w.made[t], w.made[counter] = append(w.made[t], carried), append(w.made[counter], i)
	next := fmt.Sprintf("%%next%d", id)
	w.counters = append(w.counters, counter.String()+" "+pick(w, i, next))
	w.write(0)
	w.line("%%last%d = freeze %v %s", id, t, w.expression(t, depth))
	w.line("br label %%latch%d\nlatch%[1]d:", id)
	again := w.value("icmp ult %v %s, %s", counter, pick(w, i, next), limit)
	w.line("br i1 %s, label %%loop%d, label %%exit%[2]d\nexit%[2]d:", again, id)
	w.block = fmt.Sprintf("%%exit%d", id)
	return fmt.Sprintf("%%last%d", id)
}

func (w *expressionWriter) write(depth int) {
	t, address := integer(8<<w.IntN(4)), w.address(depth)
	switch w.IntN(5) {
	case 0:
		w.move(address, w.address(0), w.IntN(65))
	case 1:
		w.fill(address, w.operand(integer(8), 0), w.IntN(65))
	case 2:
		w.line("store %v %s, ptr %s, align 1", t, w.operand(t, depth), address)
	default:
		old := w.value("load %v, ptr %s, align 1", t, address)
		changed := w.value("%s %v %s, %s", pick(w, "add", "sub", "and", "or", "xor"), t, old, w.operand(t, depth))
		w.line("store %v %s, ptr %s, align 1", t, changed, address)
	}
}

func (w *expressionWriter) shiftAmount(t shape, depth int) string {
	switch choice := w.IntN(4); {
	case choice < 2:
		return w.splat(t, int64(w.IntN(t.bits)))
	case choice == 2 && t.lanes != 0:
		return w.repeat(t, w.shiftAmount(t.elem(), depth))
	case t.bits&(t.bits-1) == 0:
		return w.value("and %v %s, %s", t, w.expression(t, depth), w.splat(t, int64(t.bits-1)))
	}
	return w.value("urem %v %s, %d", t, w.expression(t, depth), t.bits)
}

func (w *expressionWriter) integerOperation(t shape, depth int) string {
	x := w.expression(t, depth)
	switch choice := w.IntN(14); {
	case choice < 2:
		return w.value("%s %v %s, %s", pick(w, "shl", "lshr", "ashr"), t, x, w.shiftAmount(t, depth))
	case choice == 2 && t.bits > 2:
		odd := w.value("or %v %s, %s", t, w.operand(t, depth), w.splat(t, 1))
		y, sign := w.value("and %v %s, %s", t, odd, w.splat(t, -3)), pick(w, "u", "s")
		quotient := w.value("%sdiv %v %s, %s", sign, t, x, y)
		return w.value("xor %v %s, %s", t, quotient, w.value("%srem %v %s, %s", sign, t, pick(w, x, odd), y))
	case choice == 3:
		return w.intrinsic(pick(w, "umin", "umax", "smin", "smax"), t.String(), t, x, w.operand(t, depth))
	case choice == 4:
		low := pick(w, x, w.expression(t, depth))
		return w.intrinsic(pick(w, "fshl", "fshr"), t.String(), t, x, low, w.operand(t, depth))
	case choice == 5 && t.bits > 1:
		return w.intrinsic(pick(w, "ctlz", "cttz", "abs"), t.String(), t, x, "i1 false")
	case choice == 6 && t.bits%16 == 0:
		return w.intrinsic(pick(w, "ctpop", "bswap"), t.String(), t, x)
	case choice == 7:
		return w.value("%s %v %s, %s", pick(w, "and", "or", "xor", "add", "sub"), t, x, w.idiom(t, x, depth))
	case choice == 8 && t.bits >= 8:
		wide, signed := t.of(integer(2*t.bits)), w.IntN(2) == 0
		y := w.convert(w.operand(t, depth), t, wide, signed)
		product := w.value("mul %v %s, %s", wide, w.convert(x, t, wide, signed), y)
		w.made[t] = append(w.made[t], w.convert(product, wide, t, false))
		return w.convert(w.value("lshr %v %s, %s", wide, product, w.splat(wide, int64(t.bits))), wide, t, false)
	}
	return w.value("%s %v %s, %s", pick(w, "add", "add", "sub", "mul", "and", "or", "xor"), t, x, w.operand(t, depth))
}

// idiom is an operand that, beside x, may fold into one instruction.
func (w *expressionWriter) idiom(t shape, x string, depth int) string {
	switch w.IntN(6) {
	case 0:
		return w.value("sub %v zeroinitializer, %s", t, x)
	case 1:
		return w.convert(w.condition(t.of(integer(1)), depth), t.of(integer(1)), t, w.IntN(2) == 0)
	case 2:
		return w.value("shl %v %s, %s", t, w.splat(t, 1), w.shiftAmount(t, depth))
	case 3:
		return w.value("add %v %s, %s", t, x, w.splat(t, -1))
	}
	return w.value("%s %v %s, %s", pick(w, "add", "xor"), t, w.idiom(t, x, depth), w.splat(t, -1))
}

func (w *expressionWriter) floatOperation(t shape, depth int) string {
	x := w.expression(t, depth)
	switch w.IntN(7) {
	case 0:
		return w.value("fneg %v %s", t, x)
	case 1:
		return w.intrinsic(pick(w, "fabs", "sqrt"), t.String(), t, x)
	case 2:
		y := w.operand(t, depth)
		cond := w.value("fcmp %s %v %s, %s", pick(w, "olt", "ogt", "ole", "ult", "uge", "ule"), t, x, y)
		if w.IntN(2) == 0 {
			x, y = y, x
		}
		return w.chooseLanes(cond, t, x, y)
	}
	return w.value("%s %v %s, %s", pick(w, "fadd", "fsub", "fmul", "fdiv"), t, x, w.operand(t, depth))
}

func (w *expressionWriter) lane(t shape) string {
	if w.IntN(4) == 0 {
		return w.value("and i64 %s, %d", w.leaf(integer(64)), t.lanes-1)
	}
	return fmt.Sprint(w.IntN(t.lanes))
}

func (w *expressionWriter) fromVector(t shape, depth int) string {
	from := shape{t.bits, max(2, pick(w, 64, 128, 256, 512)/t.bits), t.float}
	if !t.float && w.IntN(3) == 0 {
		flags := shape{bits: 1, lanes: 2 << w.IntN(6)}
		mask := w.value("bitcast %v %s to i%d", flags, w.condition(flags, depth), flags.lanes)
		return w.convert(mask, integer(flags.lanes), t, false)
	}
	return w.value("extractelement %v %s, i64 %s", from, w.expression(from, depth), w.lane(from))
}

func (w *expressionWriter) repeat(t shape, scalar string) string {
	first := w.value("insertelement %v poison, %v %s, i64 0", t, t.elem(), scalar)
	return w.value("shufflevector %v %s, %[1]v poison, <%[3]d x i32> zeroinitializer", t, first, t.lanes)
}

func (w *expressionWriter) rearranged(t shape, depth int) string {
	switch w.IntN(7) {
	case 2:
		v := "zeroinitializer"
		for _, lane := range w.Perm(t.lanes) {
			v = w.value("insertelement %v %s, %v %s, i64 %d", t, v, t.elem(), w.leaf(t.elem()), lane)
		}
		return v
	case 0:
		return w.repeat(t, w.expression(t.elem(), depth))
	case 1:
		vector, scalar := w.expression(t, depth), w.expression(t.elem(), depth)
		return w.value("insertelement %v %s, %v %s, i64 %s", t, vector, t.elem(), scalar, w.lane(t))
	}
	from := t
	if from.lanes = max(2, pick(w, t.lanes, t.lanes, t.lanes, t.lanes/2, t.lanes*2)); from.lanes*t.bits > 512 {
		from = t
	}
	n, k, perPiece := from.lanes, w.IntN(from.lanes), max(1, 128/t.bits)
	order := w.Perm(2 * t.lanes)
	pattern := pick(w,
		func(int) int { return w.IntN(n) },
		func(int) int { return w.IntN(2 * n) },
		func(i int) int { return i + k },
		func(i int) int { return i ^ k },
		func(i int) int { return 2*i + k%2 },
		func(i int) int { return i + n*w.IntN(2) },
		func(i int) int { return order[i/perPiece]*perPiece + i%perPiece },
		func(i int) int { return order[i/2]*2 + i%2 },
		func(i int) int { return i/perPiece*perPiece + (i%perPiece+k%2*perPiece)/2 + i%2*n },
	)
	i := -1
	mask := w.constantOf(t.of(integer(32)), func() int64 { i++; return int64(pattern(i) % (2 * n)) })
	x, y := w.expression(from, depth), w.expression(from, depth)
	return w.value("shufflevector %v %s, %[1]v %[3]s, %v %s", from, x, y, t.of(integer(32)), mask)
}
