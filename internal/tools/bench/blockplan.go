package bench

import (
	"errors"
	"maps"
	"math/big"
	"slices"

	"pablo/internal/front/pablo"
)

// stream is a value of a block loop's program. Equal expressions are one stream.
type stream struct {
	id       int
	op       pablo.Op // Copy for an input, a constant or a phi
	x, y     *stream
	constant *big.Int
	input    int // its index plus one
	isPhi    bool
	incoming map[int]*stream // of a phi, by predecessor
	home     int             // the block whose pass computes it
	counter  bool            // it is a shift amount, and so one word
	needed   bool
	stored   bool // it outlives its pass
}

type expression struct {
	op       pablo.Op
	x, y     *stream
	constant string
	home     int
}

// blockPlan is what an expert settles before writing the loops: common expressions are shared,
// what depends on the inputs alone moves to the first pass, and shift amounts become scalars.
type blockPlan struct {
	*pablo.Program
	streams     []*stream
	byVariable  []*stream
	shared      map[expression]*stream
	phis        [][]*stream        // by block
	conditions  []*stream          // by block
	liveOut     []map[*stream]bool // by block
	unsupported error
}

func planBlockLoop(p *pablo.Program) (*blockPlan, error) {
	b := &blockPlan{
		Program: p, byVariable: make([]*stream, len(p.Variables)), shared: map[expression]*stream{},
		phis: make([][]*stream, len(p.Blocks)), conditions: make([]*stream, len(p.Blocks)),
	}
	for i, v := range p.Inputs {
		b.assign(v, b.add(stream{input: i + 1}))
	}
	for i := range p.Blocks {
		b.readBlock(i)
	}
	for i, block := range p.Blocks {
		for k, phi := range block.Phis {
			for _, pair := range phi.Pairs {
				b.phis[i][k].incoming[pair.From.Block] = b.operand(pair.Value)
			}
		}
	}
	for _, s := range b.streams {
		if s.op == pablo.Shl {
			b.markCounter(s.y)
		}
	}
	if b.unsupported == nil {
		b.findLifetimes()
	}
	return b, b.unsupported
}

func (b *blockPlan) refuse(what string) {
	b.unsupported = errors.New("no block loop is written for " + what)
}

func (b *blockPlan) add(s stream) *stream {
	s.id = len(b.streams)
	b.streams = append(b.streams, &s)
	return &s
}

func (b *blockPlan) share(key expression, s stream) *stream {
	if b.shared[key] == nil {
		b.shared[key] = b.add(s)
	}
	return b.shared[key]
}

func (b *blockPlan) assign(v pablo.Variable, s *stream) {
	if b.byVariable[v] != nil {
		b.refuse("a program that assigns a variable twice")
	}
	b.byVariable[v] = s
}

func (b *blockPlan) operand(o pablo.Operand) *stream {
	switch {
	case o.Constant != nil && o.Constant.IsInt64():
		return b.share(expression{constant: o.Constant.String()}, stream{constant: o.Constant})
	case o.Constant != nil:
		b.refuse("constants of more than 64 bits")
	case b.byVariable[o.Variable] == nil:
		b.refuse("a use above its assignment")
	default:
		return b.byVariable[o.Variable]
	}
	return b.add(stream{})
}

func (s *stream) is(v int64) bool { return s.constant != nil && s.constant.Int64() == v }

func (b *blockPlan) readBlock(index int) {
	block := &b.Blocks[index]
	for _, phi := range block.Phis {
		s := b.add(stream{isPhi: true, home: index, incoming: map[int]*stream{}})
		b.phis[index] = append(b.phis[index], s)
		b.assign(phi.Result, s)
	}
	for _, in := range block.Code {
		x, y := b.operand(in.Operands[0]), b.operand(in.Operands[len(in.Operands)-1])
		switch {
		case in.Op == pablo.Copy || in.Op == pablo.And && y.is(-1) || in.Op != pablo.And && y.is(0):
			b.assign(in.Result, x)
		case in.Op == pablo.And && x.is(-1) || in.Op == pablo.Or && x.is(0):
			b.assign(in.Result, y)
		default:
			home := index
			if x.home == 0 && y.home == 0 {
				home = 0
			}
			key := expression{op: in.Op, x: x, y: y, home: home}
			b.assign(in.Result, b.share(key, stream{op: in.Op, x: x, y: y, home: home}))
		}
	}
	if block.Exit.Op == pablo.Cb {
		b.conditions[index] = b.operand(block.Exit.Condition)
	}
}

func (b *blockPlan) markCounter(amount *stream) {
	for todo := []*stream{amount}; len(todo) > 0; todo = todo[1:] {
		switch s := todo[0]; {
		case s == nil || s.constant != nil || s.counter:
		case s.input > 0:
			b.refuse("a shift by an input")
		default:
			s.counter = true
			todo = slices.AppendSeq(append(todo, s.x, s.y), maps.Values(s.incoming))
		}
	}
}

// isBoundTest reports whether s is 1 shifted by a counter, which is nonzero if that is below N.
func (s *stream) isBoundTest() bool { return s.op == pablo.Shl && s.x.is(1) && s.y.counter }

// shiftsInMemory reports whether s is a shift that must load its operand at an offset.
func (s *stream) shiftsInMemory() bool {
	return s.op == pablo.Shl && (s.y.constant == nil || s.y.constant.Sign() < 0 || s.y.constant.Int64() > 63)
}

// inMemory reports whether the pass over a block loads s.
func (s *stream) inMemory(block int) bool {
	return s.constant == nil && (s.input > 0 || s.isPhi || s.home != block)
}

// need notes that the pass over a block reads s.
func (b *blockPlan) need(s *stream, block int, reads []map[*stream]bool) {
	if s.counter {
		b.refuse("a shift amount that is also a stream")
		return
	}
	if s.inMemory(block) {
		s.stored, reads[block][s] = true, true
	}
	if s.needed || s.constant != nil {
		return
	}
	s.needed = true
	switch {
	case s.isPhi:
		for from, in := range s.incoming {
			b.need(in, from, reads)
			if in.stored = true; in.constant != nil {
				b.refuse("a phi of a constant stream")
			}
		}
	case s.op == pablo.Shl:
		b.need(s.x, s.home, reads)
		if s.shiftsInMemory() && !s.x.inMemory(s.home) {
			b.refuse("a long shift of a value from the same block")
		}
	case s.op != pablo.Copy:
		b.need(s.x, s.home, reads)
		b.need(s.y, s.home, reads)
	}
}

func (b *blockPlan) findLifetimes() {
	liveIn := make([]map[*stream]bool, len(b.Blocks))
	b.liveOut = make([]map[*stream]bool, len(b.Blocks))
	for i := range b.Blocks {
		liveIn[i], b.liveOut[i] = map[*stream]bool{}, map[*stream]bool{}
	}
	for i, block := range b.Blocks {
		if s := b.conditions[i]; s != nil && !s.counter && !s.isBoundTest() {
			b.need(s, i, liveIn)
		}
		if block.Exit.Op == pablo.Ret {
			for _, v := range b.Outputs {
				b.need(b.byVariable[v], i, liveIn)
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for i, block := range b.Blocks {
			for _, target := range block.Exit.Targets {
				for s := range liveIn[target.Block] {
					if s.isPhi && s.home == target.Block {
						s = s.incoming[i]
					}
					changed = changed || !b.liveOut[i][s]
					if b.liveOut[i][s] = true; s.inMemory(i) {
						liveIn[i][s] = true
					}
				}
			}
		}
	}
}
