package parabix

import (
	"context"
	"encoding/binary"
	"math/big"
	"slices"

	"pablo/internal/base/diag"
	"pablo/internal/front/pablo"
	"pablo/internal/ir/module"
)

// spareRounds bounds a run that the program itself does not ask for, and so need not end.
const spareRounds = 1000

// CheckPromise runs the program on a text, and warns of each body that breaks the promise there.
//
// A body is idle at a position where its condition is zero and no sum or shift in it brings a bit
// from below. One that changes a variable where it is idle is run again as compiled code might run
// it. Only if an output then differs is it blamed.
func (p *Program) CheckPromise(ctx context.Context, text []byte) (warnings []*diag.Error) {
	if len(p.Blocks) == 1 {
		return nil
	}
	length := int64(len(text))
	width := length + p.Text.Tail()
	var inputs []*big.Int
	for _, in := range p.Text.Inputs {
		inputs = append(inputs, inputBits(in, text, width))
	}
	exact := trial{ctx: ctx, code: p.code, length: length, ones: lowBits(width), rounds: -1, suspects: map[*body]bool{}}
	want, ok := exact.run(inputs)
	if !ok {
		return nil
	}
	for _, s := range exact.suspected {
		other := trial{ctx: ctx, code: p.code, length: length, ones: exact.ones, deviant: s.body}
		other.rounds = 2*exact.roundsRun + spareRounds
		got, ended := other.run(inputs)
		same := ended && slices.EqualFunc(got, want, func(a, b *big.Int) bool { return a.Cmp(b) == 0 })
		if !same && ctx.Err() == nil {
			p.warnAt(&warnings, s.at, "on this text the body changes a result where its condition is zero: "+
				"compiled code may run or skip it there, and so give other results")
		}
	}
	slices.SortStableFunc(warnings, func(a, b *diag.Error) int { return a.Line - b.Line })
	return warnings
}

func inputBits(in module.TextInput, text []byte, width int64) *big.Int {
	if in.Kind != module.BasisBit {
		var words []byte
		for at := width &^ 63; at >= 0; at -= 64 {
			words = binary.BigEndian.AppendUint64(words, in.Filling().Word(int64(len(text))-at))
		}
		return new(big.Int).SetBytes(words)
	}
	bits := make([]byte, len(text)/8+1)
	for i, c := range text {
		bits[len(bits)-1-i/8] |= c << in.Basis >> 7 << (i % 8)
	}
	return new(big.Int).SetBytes(bits)
}

func lowBits(n int64) *big.Int {
	one := big.NewInt(1)
	return new(big.Int).Sub(new(big.Int).Lsh(one, uint(n)), one)
}

// trial is one run on whole streams.
type trial struct {
	ctx    context.Context
	code   *code
	length int64
	ones   *big.Int

	// A trial either looks for suspects, or lets one deviate: that is run where its whole condition
	// is zero, and otherwise skipped wherever it is idle.
	suspects  map[*body]bool
	suspected []step
	deviant   *body

	values            []*big.Int // each round writes over those of the last
	spare             big.Int
	carried           *big.Int // where the body at hand has brought a bit from below; nil outside all
	rounds, roundsRun int      // how many more may be run, unless it is negative, and how many were
}

// run gives the outputs, unless it has to give up.
func (t *trial) run(inputs []*big.Int) (outputs []*big.Int, ended bool) {
	t.values = make([]*big.Int, len(t.code.names))
	for v := range t.values {
		t.values[v] = new(big.Int)
	}
	t.values[minusOne] = t.ones
	for i, in := range t.code.inputs {
		t.values[in.value].And(inputs[i], t.ones)
	}
	if !t.steps(t.code.steps) {
		return nil, false
	}
	for _, out := range t.code.outputs {
		outputs = append(outputs, new(big.Int).And(t.values[out.value], t.positions(out.Delay)))
	}
	return outputs, true
}

func (t *trial) positions(delay int64) *big.Int {
	bits := lowBits(t.length + 1)
	return bits.Lsh(bits, uint(delay))
}

func (t *trial) steps(steps []step) (ended bool) {
	for _, s := range steps {
		if s.body == nil {
			t.operate(t.values[s.result], s.operator)
		} else if !t.body(s) {
			return false
		}
	}
	return t.ctx.Err() == nil
}

func (t *trial) operate(result *big.Int, o operator) {
	switch x, y := t.values[o.x], t.values[o.y]; o.op {
	case pablo.And:
		result.And(x, y)
	case pablo.Or:
		result.Or(x, y)
	case pablo.Xor:
		result.Xor(x, y)
	case pablo.Add:
		if result.And(result.Add(x, y), t.ones); t.carried != nil {
			t.carried.Or(t.carried, t.spare.Xor(t.spare.Xor(x, y), result))
		}
	case pablo.Shl:
		by := min(o.by, int64(t.ones.BitLen()))
		if result.And(result.Lsh(x, uint(by)), t.ones); t.carried != nil {
			t.carried.Or(t.carried, passedOver(x, by))
		}
	}
}

// passedOver has the n positions above each bit of x.
func passedOver(x *big.Int, n int64) *big.Int {
	bits := new(big.Int).Lsh(x, 1)
	for covered := int64(1); covered < n; covered *= 2 {
		bits.Or(bits, new(big.Int).Lsh(bits, uint(min(covered, n-covered))))
	}
	return bits
}

func (t *trial) body(s step) (ended bool) {
	b, outer := s.body, t.carried
	defer func() { t.carried = outer }()
	state := make([]*big.Int, len(b.phis))
	for i, p := range b.phis {
		state[i] = t.values[p.before]
	}
	lastCarried := new(big.Int) // a round may also take back what the one before it carried
	for first, again := true, true; ; first = false {
		for i, p := range b.phis {
			t.values[p.result] = state[i]
		}
		if !again || !first && !b.loop {
			return true
		}
		t.carried = new(big.Int)
		if t.rounds == 0 || !t.steps(b.test) {
			return false
		}
		condition := t.values[b.condition]
		if again = condition.Sign() != 0; again {
			t.rounds, t.roundsRun = t.rounds-1, t.roundsRun+1
			if !t.steps(b.steps) {
				return false
			}
			t.finishRound(s, state, lastCarried.Or(lastCarried, condition))
		} else {
			t.tryIdle(s, state)
		}
		if lastCarried = t.carried; outer != nil {
			outer.Or(outer, t.carried)
		}
	}
}

// watches reports whether the trial has yet to learn something of a body.
func (t *trial) watches(b *body) bool { return b == t.deviant || t.suspects != nil && !t.suspects[b] }

// finishRound takes the variables' new values into state. The body is busy at the given bits, and where it carries.
func (t *trial) finishRound(s step, state []*big.Int, busy *big.Int) {
	if !t.watches(s.body) {
		t.update(s, state, new(big.Int), false)
		return
	}
	idle := t.positions(s.body.delay)
	t.update(s, state, idle.AndNot(idle, t.spare.Or(busy, t.carried)), s.body == t.deviant)
}

// update takes the variables' new values into state, and suspects the body if any differs where it
// is idle. If skip is set, those bits stay as they were.
func (t *trial) update(s step, state []*big.Int, idle *big.Int, skip bool) {
	for i, p := range s.body.phis {
		after := new(big.Int).Set(t.values[p.after])
		if changed := t.spare.And(t.spare.Xor(state[i], after), idle); changed.Sign() != 0 {
			if t.suspect(s); skip {
				after.Xor(after, changed)
			}
		}
		state[i] = after
	}
}

// tryIdle runs a body whose whole condition is zero. Only the deviant's results count.
func (t *trial) tryIdle(s step, state []*big.Int) {
	if !t.watches(s.body) {
		return
	}
	aside := trial{ctx: t.ctx, code: t.code, length: t.length, ones: t.ones, values: t.values, rounds: spareRounds}
	if !aside.steps(s.body.steps) {
		t.suspect(s) // so as not to try again
		return
	}
	t.update(s, state, t.positions(s.body.delay), s.body != t.deviant)
}

func (t *trial) suspect(s step) {
	if t.suspects != nil && !t.suspects[s.body] {
		t.suspects[s.body], t.suspected = true, append(t.suspected, s)
	}
}
