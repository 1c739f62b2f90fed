package gvn

import (
	"math"

	"pablo/graph"
)

// algebra lists every rule about values. The first that matches a node is applied. Its operands are
// not all constants, and not all its bits are known. Operations that commute match in either order.
func algebra() []section {
	return []section{
		{everyType, identities()}, {words | floats, conditionRules()}, {booleans, booleanRules()},
		{integers, logicRules()}, {integers, shiftRules()}, {integers, conversionRules()},
		{words, sumRules()}, {words, productRules()}, {numbers, wordRules()}, {numbers, addressRules()},
		{numbers, comparisonRules()}, {numbers, selectRules()},
		{wides, wideRules()}, {floats, floatRules()}, {floats, fastMathRules()}, {vectors, vectorRules()},
	}
}

var (
	extend, equality = each(zext, sext), each(eq, ne)
	shift            = each(shl, lshr, ashr, shlOrZero)
	andOr, orAnd     = each(and, or), each(or, and)
	compare          = each(eq, ne, ult, ugt, slt, sgt, ule, uge, sle, sge)
	compareUnsigned  = each(eq, ne, ult, ugt, ult, ugt, ule, uge, ule, uge)
)

// identities make no new operation.
func identities() []rule {
	absorbing, involution := number(0, 0, -1), each(fneg, byteSwap)
	return []rule{
		{"x op 0 = x", each(add, addPtr, sub, or, xor, shl, lshr, ashr, shlOrZero)(x, zero), x, nil},
		{"x & -1 = x", and(x, ones), x, nil},
		{"absorbing constant", each(and, mul, or)(x, absorbing), absorbing, nil},
		{"x op x = x", each(and, or, umin, umax, smin, smax)(x, x), x, nil},
		{"x op x = 0", each(sub, xor)(x, x), zero, nil},
		{"~~x = x", not(not(x)), x, nil},
		{"an operation undoes itself", involution(involution(x)), x, nil},
		{"frozen twice", freeze(freeze(x)), lhs, nil},
		{"frozen constant", freeze(k), k, nil},
		{"value that is constant", isConstant(k), ones, nil},
		{"cast to the same type", bitcast(x), x, where(sameType(x, self))},
		{"cast and back", bitcast(bitcast(x)), x, where(sameType(x, self))},
		{"select on true", choose(ones, x, y), x, nil},
		{"select on false", choose(zero, x, y), y, nil},
		{"select of one value", choose(z, x, x), x, nil},
		{"left funnel by 0", funnelL(x, y, zero), x, nil},
		{"right funnel by 0", funnelR(x, y, zero), y, nil},
	}
}

// span gives the values of x for which cmp(cond, x + offset, bound) holds: size of them from first on,
// which may wrap around. If it holds for all or none, size is 0.
func span(cond, offset, bound *term) (first, size *term) {
	positive, isNegated := cond.and(number(^1)), cond.covers(one)
	least := cond.below(number(graph.Slt)).then(zero, leastOf(x))
	isStrict := positive.is(number(graph.Ult)).or(positive.is(number(graph.Slt)))
	from, to := positive.is(number(graph.Eq)).then(bound, least), isStrict.then(bound, bound.plus(one))
	return isNegated.then(to, from).minus(offset), unsigned(isNegated.then(from.minus(to), to.minus(from)), x)
}

// orders is the set of orders for which a condition holds: 1 for less, 2 for equal and 4 for greater.
func orders(cond *term) *term { return digit(0x4361_4361_52, cond) }

// holdingFor is the condition that holds for one or two orders.
func holdingFor(set, isSigned *term) *term {
	return isSigned.then(digit(0x7198060, set), digit(0x3154020, set))
}

// digit reads a table that is written as a hexadecimal number, with its first entry last.
func digit(table int64, index *term) *term {
	return number(table).shr(index.shl(number(2))).and(number(15))
}

func isSignedOrder(cond *term) *term { return number(graph.Ugt).below(cond) }

// readAlike says that two conditions do not order their operands one as signed and the other as unsigned.
func readAlike(a, b *term) *term {
	isEquality := func(cond *term) *term { return cond.below(number(graph.Ult)) }
	return isEquality(a).or(isEquality(b)).or(isSignedOrder(a).is(isSignedOrder(b)))
}

func booleanRules() []rule {
	// a | b is ~(~a & ~b), so both come down to the values that two spans share.
	twoTests := andOr(cmp(p, maybe(add(x, i)), c), cmp(q, maybe(add(x, j)), d))
	aFirst, aSize := span(p.xor(number(0, 1)), i, c)
	bFirst, bSize := span(q.xor(number(0, 1)), j, d)
	gap, back := unsigned(bFirst.minus(aFirst), x), unsigned(aFirst.minus(bFirst), x)
	aHoldsB, bHoldsA := gap.below(aSize), back.below(bSize)
	areSpans, onePiece := isWord(x).and(aSize.isNot(zero)).and(bSize.isNot(zero)), bHoldsA.not().or(gap.is(zero))
	shared := each(ule, ugt)(add(x, zero.minus(bFirst)), compute(umin(bSize, aSize.minus(gap))).minus(one))
	pair, onePair := andOr(cmp(p, x, y), cmp(q, x, y)), isWord(x).and(readAlike(p, q))
	joint := compute(andOr(orders(p), orders(q)))
	jointTest := cmp(holdingFor(joint, isSignedOrder(p).or(isSignedOrder(q))), x, y)
	return []rule{
		{"one-bit sum", each(add, sub)(x, y), xor(x, y), nil},
		{"one-bit product", mul(x, y), and(x, y), nil},
		{"negated comparison", not(cmp(p, x, y)), cmp(p.xor(one), x, y), nil},
		{"negated float comparison", not(fcmp(p, x, y)), fcmp(p.xor(number(15)), x, y).with(flagsOf(lhs)), nil},
		{"tests that exclude each other", twoTests, number(0, -1), where(aHoldsB.or(bHoldsA).not(), areSpans)},
		{"two tests of one value", twoTests, shared, where(aHoldsB, onePiece, areSpans)},
		{"tests of one pair that decide", pair, number(0, -1), where(joint.is(number(0, 7)), onePair)},
		{"two tests of one pair", pair, jointTest, where(joint.isNot(zero), joint.isNot(number(7)), onePair)},
		{"test that a condition holds", each(eq, ne, ugt)(x, number(-1, 0, 0)), x, nil},
		{"test that a condition fails", each(eq, ne, ult)(x, number(0, -1, -1)), not(x), nil},
		{"conditions that differ", ne(x, y), xor(x, y), where(widthOf(x).is(one))},
		// These hold because false & poison is false, and true | poison is true.
		{"c ? true : y", choose(z, ones, y), or(z, y), nil},
		{"c ? c : y", choose(z, z, y), or(z, y), nil},
		{"c ? x : false", choose(z, x, zero), and(z, x), nil},
		{"c ? x : c", choose(z, x, z), and(z, x), nil},
		{"c ? false : y", choose(z, zero, y), and(not(z), y), nil},
		{"c ? x : true", choose(z, x, ones), or(not(z), x), nil},
	}
}

func logicRules() []rule {
	absorbing, logic := number(0, -1), each(and, or, xor)
	// A condition may be poison although its bit is known.
	manyBits := width.isNot(one)
	return []rule{
		{"x compared with itself", compare(x, x), compute(compare(zero, zero)), nil},
		{"x + x = x << 1", add(x, x), shl(x, one), where(manyBits)},
		{"x + ~x = -1", each(add, xor)(x, not(x)), ones, nil},
		{"(x ^ y) ^ y = x", xor(xor(x, y), y), x, nil},
		{"operand clears no bit", and(x, y), x, where(zerosOf(x).or(onesOf(y)).is(ones), manyBits)},
		{"operand sets no bit", or(x, y), x, where(onesOf(x).or(zerosOf(y)).is(ones), manyBits)},
		{"x with ~x", andOr(x, not(x)), absorbing, nil},
		{"repeated operand", andOr(andOr(x, y), y), lhs, nil},
		{"absorption", andOr(orAnd(x, y), y), y, nil},
		{"(x & y) & ~y", andOr(andOr(x, y), not(y)), absorbing, nil},
		{"(x | y) & ~y", andOr(orAnd(x, y), not(y)), andOr(x, rhs), nil},
		{"(x op c) op d", logic(logic(x, k), l), logic(x, logic(k, l)), nil},
	}
}

func shiftRules() []rule {
	logical, total := each(shl, lshr), c.plus(d)
	return []rule{
		{"shift of 0", shift(zero, x), zero, nil},
		{"shift of -1", ashr(ones, x), ones, nil},
		{"shift past the width", shift(x, c), zero, where(c.below(width).is(zero))},
		{"constant amount below the width", shlOrZero(x, c), shl(x, c), where(c.below(width))},
		{"amount below the width", shlOrZero(x, y), shl(x, y), where(isWord(y), most(y).below(width))},
		{"shift of a non-negative value", ashr(x, y), lshr(x, y).with(flagsOf(self)), where(nonNegative(x))},
		{"two shifts", logical(logical(x, c), d), logical(x, total), where(total.below(width))},
		{"two shifts past the width", logical(logical(x, c), d), zero, where(total.below(width).not())},
		{"two arithmetic shifts", ashr(ashr(x, c), d), ashr(x, compute(umin(total, width.minus(one)))), nil},
	}
}

func conversionRules() []rule {
	convert, cut, ring := each(zext, sext, trunc), each(add, sub, or, xor), each(add, sub, mul, and, or, xor)
	inWords, fits := isWord(self).and(isWord(x)), most(x).shr(widthOf(lhs)).is(zero)
	logic := each(and, or, xor)
	truthValues := where(isWord(self), widthOf(x).is(one), sameType(x, y), sole(lhs), sole(rhs))
	wasExtended := where(isWord(self), sameType(y, self), sole(lhs))
	return []rule{
		{"extension of a zero extension", extend(zext(x)), zext(x), nil},
		{"two sign extensions", sext(sext(x)), sext(x), nil},
		{"extension of a non-negative value", sext(x), zext(x).with(nneg), where(nonNegative(x))},
		{"truncation that loses nothing", zext(trunc(x)), zext(x), where(inWords, fits)},
		{"truncation that keeps the sign", sext(trunc(x).with(nsw)), sext(x), where(inWords)},
		{"truncation of a non-negative value", zext(trunc(x).with(nsw)).with(nneg), zext(x), where(inWords)},
		{"two conversions", trunc(convert(x)), convert(x), nil},
		{"mask is cut off", trunc(and(x, y)), trunc(x), where(onesOf(y).covers(lowBits(width)), isWord(self))},
		{"operand is cut off", trunc(cut(x, y)), trunc(x), where(zerosOf(y).covers(lowBits(width)), isWord(self))},
		{"narrower operation on a zext", trunc(ring(x, zext(y))), ring(trunc(x), y), wasExtended},
		{"narrower operation on a sext", trunc(ring(x, sext(y))), ring(trunc(x), y), wasExtended},
		{"logic on two truth values", logic(zext(x), zext(y)), zext(logic(x, y)), truthValues},
		{"narrower difference", trunc(sub(extend(y), x)), sub(y, trunc(x)), wasExtended},
	}
}

func sumRules() []rule {
	sum, negated := each(add, addPtr), zero.minus(c)
	// If neither step wraps and the constants' sum does not, the single step does not.
	sumWraps := compute(family([]head{{graph.Overflows, int64(graph.SignedAdd)}})(c, d))
	sumFlags := flagsOf(self).and(flagsOf(lhs)).and(nsw).and(fitsSigned(c.plus(d), x)).and(sumWraps.not())
	negatedFlags := flagsOf(self).and(nsw).and(c.isNot(leastOf(x)))
	return []rule{
		{"(x + c) + d", add(add(x, c), d), add(x, c.plus(d)).with(sumFlags), nil},
		{"(c - x) + d", add(sub(c, x), d), sub(c.plus(d), x), nil},
		{"~x + c", add(not(x), c), sub(c.minus(one), x), nil},
		{"x + -y = x - y", add(x, neg(y)), sub(x, y), nil},
		{"(x - y) + y = x", add(sub(x, y), y), x, nil},
		{"x - c = x + -c", sub(x, c), add(x, negated).with(negatedFlags), nil},
		{"(x + y) - x = y", sub(sum(x, y), x), y, nil},
		{"(p + i) - i = p", sub(addPtr(x, y), y), x, nil},
		{"x - (x + y) = -y", sub(x, sum(x, y)), neg(y), nil},
		{"i - (p + i) = -p", sub(y, addPtr(x, y)), neg(x), nil},
		{"(x + y) - (x + z)", sub(sum(x, y), sum(x, z)), sub(y, z), nil},
		{"-1 - x = ~x", sub(ones, x), not(x), nil},
		{"x - -y = x + y", sub(x, neg(y)), add(x, y), nil},
		{"x - (x - y) = y", sub(x, sub(x, y)), y, nil},
		{"c - (x + d)", sub(c, add(x, d)), sub(c.minus(d), x), nil},
		{"-(x - y) = y - x", neg(sub(x, y)), sub(y, x), where(sole(rhs))},
		// Constants move outward, where they meet others or become an instruction's offset.
		{"(x + c) + y", add(add(x, c), y), add(add(x, y), c), where(is(y, graph.Phi).not(), sole(lhs))},
	}
}

func productRules() []rule {
	power, flags, positive := isPower(unsigned(c, x)), flagsOf(self), zero.less(c)
	signedDivide, divide := each(sdiv, srem), each(udiv, urem)
	return []rule{
		{"x * 2^k = x << k", mul(x, c), shl(x, log2(c)).with(flags.and(positive)), where(power)},
		{"x * -1 = -x", each(mul, sdiv)(x, ones), neg(x), nil},
		{"(x << k) * c", mul(shl(x, d), c), mul(x, c.shl(d)), nil},
		{"(x * c) * d", mul(mul(x, c), d), mul(x, compute(mul(c, d))), nil},
		{"(x * c) << k", shl(mul(x, c), d), mul(x, c.shl(d)), where(sole(lhs))},
		{"non-negative division", signedDivide(x, y), divide(x, y).with(flags), where(nonNegative(x), nonNegative(y))},
		{"x / 1 = x", sdiv(x, one), x, nil},
		{"x % 1 = 0", each(urem, srem, srem)(x, number(1, 1, -1)), zero, nil},
		{"x / 2^k = x >> k", udiv(x, c), lshr(x, log2(c)).with(flags), where(power)},
		{"x % 2^k", urem(x, c), and(x, c.minus(one)), where(power)},
		{"exact x / 2^k", sdiv(x, c).with(exact), ashr(x, log2(c)).with(exact), where(power, positive)},
	}
}

// wordRules are about masks and shifts within a register.
func wordRules() []rule {
	right, merge, size := each(lshr, ashr), each(or, xor), number(8, 16, 32)
	mask, extended := unsigned(c, self), sext(trunc(x).to(size))
	signIsMasked := lowBits(width.minus(d)).covers(mask)
	halves, whole := each(or, xor, add)(shl(x, c), lshr(x, d)), c.plus(d).is(width)
	// Only with Or may the halves overlap, as they do when the amount is 0.
	amount := func(n *term) *term { return maybe(zext(maybe(and(n, width.minus(one))))) }
	rotation := or(each(shl, lshr)(x, amount(y).as(z)), each(lshr, shl)(x, amount(sub(c, amount(y)))))
	complement := where(fillsRegister(x), number(7).below(widthOf(y)), c.and(width.minus(one)).is(zero))
	return []rule{
		{"masked-off operand", and(merge(x, y), c), and(x, c), where(zerosOf(y).covers(c))},
		{"masked-off extension", and(sext(x), c), and(zext(x), c), where(lowBits(widthOf(x)).covers(mask))},
		{"masked-off sign", and(ashr(x, d), c), and(lshr(x, d), c), where(signIsMasked, sole(lhs))},
		{"rotation by a constant", halves, funnelL(x, x, c), where(whole, fillsRegister(x))},
		{"rotation", rotation, each(funnelL, funnelR)(x, x, z), complement},
		{"common mask", merge(and(x, z), and(y, z)), and(merge(x, y), z), where(sole(lhs), sole(rhs))},
		{"exact (x >> k) << k", shl(right(x, c).with(exact), c), x, nil},
		{"(x >> k) << k", shl(right(x, c), c), and(x, ones.shl(c)), nil},
		{"(x << k) >> k", lshr(shl(x, c), c), and(x, lowBits(width.minus(c))), nil},
		{"(x << k) >> k without overflow", ashr(shl(x, c).with(nsw), c), x, nil},
		{"sign extension by shifts", ashr(shl(x, c), c), extended, where(c.plus(size).is(width), zero.less(c))},
		// Two values are packed in one register, and the upper one is taken out again.
		{"shifted-out operand", lshr(or(x, y), c), lshr(x, c), where(most(y).shr(c).is(zero))},
	}
}

// addressRules keep the constant part of an address outermost, where an instruction absorbs it
// and where addresses that differ by a constant are seen to.
func addressRules() []rule {
	scale, offset := each(shl, mul), compute(each(shlOrZero, mul)(c, d))
	small := c.plus(number(math.MaxInt16)).below(number(2 * math.MaxInt16))
	bothSmall, positive := small.and(d.below(number(16, math.MaxInt16))), zero.less(c)
	signedSum, unsignedSum := sext(add(y, c).with(nsw)), zext(add(y, c).with(nuw))
	scaled := func(index *term) *term { return addPtr(x, scale(index, d)) }
	return []rule{
		{"(p + c) + d", addPtr(addPtr(x, c), d), addPtr(x, c.plus(d)).with(flagsOf(self).and(flagsOf(lhs))), nil},
		{"(p + c) + i", addPtr(addPtr(x, c), y), addPtr(addPtr(x, y), c), nil},
		{"p + (i + c)", addPtr(x, add(y, c)), addPtr(addPtr(x, y), c), where(small)},
		{"p + sext(i + c)", addPtr(x, signedSum), addPtr(addPtr(x, sext(y)), c), where(small)},
		{"p + zext(i + c)", addPtr(x, unsignedSum), addPtr(addPtr(x, zext(y)), c), where(small, positive)},
		{"p + (i + c) * s", scaled(add(y, c)), addPtr(scaled(y), offset), where(bothSmall)},
		{"p + sext(i + c) * s", scaled(signedSum), addPtr(scaled(sext(y)), offset), where(bothSmall)},
		{"p + zext(i + c) * s", scaled(unsignedSum), addPtr(scaled(zext(y)), offset), where(bothSmall, positive)},
		{"addresses a constant apart", equality(addPtr(x, c), maybe(addPtr(x, d))), compute(equality(c, d)), nil},
		{"address and its base", equality(x, addPtr(x, c)), compute(equality(c, zero)), nil},
	}
}

func comparisonRules() []rule {
	loose, strict := each(ule, sle, uge, sge), each(ult, slt, ugt, sgt)
	end := number(0, -1, 0, -1).and(leastOf(x)).xor(number(-1, -1, 0, 0)) // of the range, where the step would wrap
	narrow, shifted := widthOf(x).is(one).or(fillsRegister(x)), and(lshr(x, d).as(y), c)
	fitsUnsigned, smallMask := lowBits(widthOf(x)).covers(unsigned(c, lhs)), c.below(number(1<<31).shr(d))
	xKnown, yKnown := is(x, graph.Const), is(y, graph.Const)
	isFlag := func(t *term) *term { return is(t, graph.Zext).and(most(t).is(one)) }
	bothFold := xKnown.and(yKnown.or(isFlag(y))).or(yKnown.and(isFlag(x)))
	folds, armByArm := bothFold.or(xKnown.or(yKnown).and(sole(lhs))), choose(z, compare(x, c), compare(y, c))
	// What <=> gives is tested by testing its operands.
	tested := func(outcome *term) *term { return compute(compare(outcome, c)) }
	inner := choose(w, tested(i), tested(j))
	threeWay := sub(zext(cmp(p, x, y).as(z)), zext(cmp(q, x, y).as(w)))
	exclusive := where(isWord(x), readAlike(p, q), orders(p).and(orders(q)).is(zero))
	isZero := func(t *term) *term { return equality(t, zero) }
	return []rule{
		{"strict comparison", loose(x, c), strict(x, c.plus(number(1, 1, -1, -1))), where(c.isNot(end))},
		{"x < 1 or x > 0", each(ult, ugt)(x, number(1, 0)), equality(x, zero), nil},
		{"comparison of zero extensions", compare(zext(x), zext(y)), compareUnsigned(x, y), where(sameType(x, y))},
		{"comparison of sign extensions", compare(sext(x), sext(y)), compare(x, y), where(sameType(x, y))},
		{"comparison of a zero extension", compare(zext(x), c), compareUnsigned(x, c), where(narrow, fitsUnsigned)},
		{"comparison of a sign extension", compare(sext(x), c), compare(x, c), where(narrow, fitsSigned(c, x))},
		{"comparison of c ? d : (i or j)", compare(choose(z, d, choose(w, i, j)), c), choose(z, tested(d), inner), nil},
		{"comparison of c ? (i or j) : d", compare(choose(z, choose(w, i, j), d), c), choose(z, inner, tested(d)), nil},
		{"comparison of a select", compare(choose(z, x, y), c), armByArm, where(folds)},
		{
			"test of a three-way comparison", compare(threeWay, c),
			choose(z, tested(one), choose(w, tested(ones), tested(zero))), exclusive,
		},
		{"comparison of complements", compare(not(x), not(y)), compare(y, x), nil},
		{"x + k == c", equality(add(x, d), c), equality(x, c.minus(d)), where(sole(lhs))},
		{"x - y == 0", isZero(sub(x, y)), equality(x, y), where(sole(lhs))},
		{"x ^ y == 0", isZero(xor(x, y)), equality(x, y), where(sole(lhs))},
		{"test of one bit", equality(and(x, c), c), each(ne, eq)(lhs, zero), where(isPower(unsigned(c, x)))},
		{"test of shifted bits", isZero(shifted), isZero(and(x, c.shl(d))), where(smallMask, sole(lhs), sole(y))},
		{"x % 2^k == 0", isZero(srem(x, c)), isZero(and(x, c.minus(one))), where(isPower(c), zero.less(c))},
	}
}

func selectRules() []rule {
	order, strict := each(ult, slt, ugt, sgt, ule, sle, uge, sge), each(ult, slt, ugt, sgt)
	extreme, opposite := each(umin, smin, umax, smax), each(umax, smax, umin, smin)
	// x < 256 is also x <= 255.
	otherLimit := where(d.minus(c).is(number(-1, -1, 1, 1)), compute(strict(d, c)))
	return []rule{
		{"c ? 1 : 0", choose(z, one, zero), zext(z), nil},
		{"c ? 0 : 1", choose(z, zero, one), zext(not(z)), nil},
		// Ranges and vectors know more of a minimum or maximum than of a select.
		{"minimum or maximum", choose(order(x, y), x, y), each(extreme, extreme)(x, y), nil},
		{"maximum or minimum", choose(order(x, y), y, x), each(opposite, opposite)(x, y), nil},
		{"x < c ? x : c - 1", choose(strict(x, c), x, d), extreme(x, d), otherLimit},
		{"x < c ? c - 1 : x", choose(strict(x, c), d, x), opposite(x, d), otherLimit},
		{"clamp", choose(strict(x, c), c, extreme(x, d).as(z)), opposite(z, c), where(compute(strict(c, d)))},
		{"x == c ? c : x", choose(eq(x, c), c, x), x, nil},
		{"x != c ? x : c", choose(ne(x, c), x, c), x, nil},
		{"c ? x + 1 : x", choose(z, add(x, one), x), add(x, zext(z)), nil},
		{"c ? x : x + 1", choose(z, x, add(x, one)), add(x, zext(not(z))), nil},
	}
}

// conditionRules are about the condition of a select.
func conditionRules() []rule {
	return []rule{
		{"select on a negation", choose(not(z), x, y), choose(z, y, x), nil},
		{"same condition if true", choose(z, choose(z, x, w), y), choose(z, x, y), nil},
		{"same condition if false", choose(z, x, choose(z, w, y)), choose(z, x, y), nil},
	}
}

func wideRules() []rule {
	return []rule{
		{"sum with no carry", add(x, y), or(x, y), where(zerosOf(x).or(zerosOf(y)).is(ones))},
		{"wide (x + c) + d", add(add(x, k), l), add(x, add(k, l)), nil},
		{"shift far past the width", shift(x, k), zero, where(fact(hugeFact, k))},
		{"shift past the value", lshr(zext(x), c), zero, where(c.below(widthOf(x)).not())},
	}
}

// floatRules keep every result, signed zeros too.
func floatRules() []rule {
	magnitude := c.and(leastOf(x).not())
	noFraction := c.and(float(2).minus(float(1)).minus(one)).is(zero)
	invertible := where(isWord(x), noFraction, float(0x1p-101).below(magnitude), magnitude.below(float(0x1p99)))
	return []rule{
		{"float widened and narrowed", fconvert(fconvert(x)), x, where(sameType(x, self), width.below(widthOf(lhs)))},
		{"float x - -y = x + y", fsub(x, fneg(y)), fadd(x, y).with(flagsOf(self)), nil},
		{"float x * 1 = x", each(fmul, fdiv)(x, float(1)), x, where(isWord(x))},
		{"float x + -0 = x", fadd(x, float(math.Copysign(0, -1))), x, where(isWord(x))},
		{"float x - 0 = x", fsub(x, zero), x, where(isWord(x))},
		{"x * 2 = x + x", fmul(x, float(2)), fadd(x, x).with(flagsOf(self)), where(isWord(x))},
		{"x / 2^k = x * 2^-k", fdiv(x, c), fmul(x, float(1).shl(one).minus(c)).with(flagsOf(self)), invertible},
	}
}

// fastMathRules change results, as far as the flags allow.
func fastMathRules() []rule {
	nsz, nnan, arcp := number(graph.NoSignedZeros), number(graph.NoNaNs), number(graph.Reciprocals)
	regroups, sumOrProduct := number(graph.Reassociates|graph.NoSignedZeros), each(fadd, fmul)
	magnitude := c.and(leastOf(x).not())
	invertible := where(isWord(x), float(0x1p-100).below(magnitude), magnitude.below(float(0x1p100)))
	return []rule{
		{"float x + 0 = x", fadd(x, zero).with(nsz), x, where(isWord(x))},
		{"float x * 0 = 0", fmul(x, zero).with(nsz.or(nnan)), zero, where(isWord(x))},
		{"float x - x = 0", fsub(x, x).with(nnan), zero, where(isWord(x))},
		{"x / c = x * (1 / c)", fdiv(x, c).with(arcp), fmul(x, fdiv(float(1), c)).with(flagsOf(self)), invertible},
		{
			"float constants together", sumOrProduct(sumOrProduct(x, c).with(regroups), d).with(regroups),
			sumOrProduct(x, sumOrProduct(c, d)).with(flagsOf(self).and(flagsOf(lhs))), where(isWord(x)),
		},
	}
}

func vectorRules() []rule {
	inRange, short := c.below(lanesOf(lhs)), lanesOf(lhs).below(number(65))
	packedLane := bitcast(trunc(lshr(z, compute(mul(c, width)))).to(width))
	packed := where(inRange, isWord(z), lanesOf(z).is(zero))
	pair := insert(insert(y, extract(x, zero), zero), extract(x, one), one)
	return []rule{
		{"lane just inserted", extract(insert(x, y, c), c), y, where(inRange)},
		{"other lane inserted", extract(insert(x, y, d), c), extract(x, c), where(inRange, short, c.isNot(d))},
		{"lane of a splat", extract(splat(x), c), x, where(inRange)},
		{"lane of packed values", extract(bitcast(or(x, y).as(z)), c), packedLane, packed},
		{"lanes put back", pair, x, where(lanesOf(self).is(number(2)), sameType(x, self))},
	}
}
