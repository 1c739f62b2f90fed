package parabix

// apply computes an operation that needs nothing but streams and a number.
func (b *builder) apply(op operation, operands []stream, n uint64) stream {
	var given [3]stream
	copy(given[:], operands)
	x, y, z := given[0], given[1], given[2]
	switch op {
	case opOnes:
		return ones
	case opNot:
		return b.not(x)
	case opAnd:
		return b.and(x, y)
	case opOr:
		return b.or(x, y)
	case opXor:
		return b.xor(x, y)
	case opAdvance:
		return b.advance(x, int64(n))
	case opIndexedAdvance:
		return b.indexedAdvance(x, y, n)
	case opMatchStar:
		return b.or(b.xor(b.add(b.and(x, y), y), y), x)
	case opScanThru:
		return b.and(b.add(x, y), b.not(y))
	case opAdvanceThenScanThru:
		return b.and(b.add(x, b.or(x, y)), b.not(y))
	case opScanTo:
		stops := b.xor(y, b.atEnd())
		return b.and(b.add(x, b.not(stops)), stops)
	case opAdvanceThenScanTo:
		stops := b.xor(y, b.atEnd())
		return b.and(b.add(x, b.or(x, b.not(stops))), stops)
	case opSpanUpTo:
		return b.subtract(y, x)
	case opInclusiveSpan:
		return b.or(b.subtract(y, x), y)
	case opExclusiveSpan:
		return b.and(b.subtract(y, x), b.not(x))
	case opSel:
		return b.sel(x, y, z)
	case opRepeat:
		return b.repeat(n)
	case opInFile:
		return b.and(x, b.beforeEnd())
	case opAtEOF:
		return b.and(x, b.atEnd())
	}
	return zeros
}

// indexedAdvance scans n times to the next bit of index.
func (b *builder) indexedAdvance(x, index stream, n uint64) stream {
	x, gaps := b.and(x, index), b.not(index)
	for range n {
		x = b.and(b.add(x, b.or(x, gaps)), index)
	}
	return x
}
