package x86

import (
	"math/rand/v2"
	"strings"
	"testing"

	"pablo/internal/obj"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/emulate"
	"pablo/regalloc/mir"
)

// exitingFunc is a chain of tests, each of which may go to a shared return by way of its own block.
func exitingFunc(r *rand.Rand) *mir.Func {
	tests := mir.BlockID(1 + r.IntN(3))
	last := 2*tests + 1
	a := newAllocated(cpu.V3, int(last)+1)
	slot := a.newSlot(8)
	written := []mir.Reg{RDI, RSI, RDX}
	work := func(count int, slotIsSet bool) {
		for range count {
			from, to := pick(r, written...), pick(r, RBX, RBX, R12, RAX, RCX, RDI)
			switch r.IntN(8) {
			case 0:
				a.add(MOV, pick(r, 4, 8), a.r(to), Imm(pick[int64](r, 0, -1, 7)))
			case 1:
				a.add(LEA, 8, a.r(to), M(Address{Base: a.in(from, 8), Index: a.in(pick(r, written...), 8), Disp: 3}))
			case 2:
				a.add(XOR, 8, a.r(from), a.r(from), a.r(pick(r, written...)))
				continue
			case 3:
				a.spill(slot, from)
				continue
			case 4:
				if slotIsSet {
					a.reload(to, slot)
					break
				}
				fallthrough
			default:
				a.copy(to, from, 8)
			}
			written = append(written, to)
		}
	}
	a.add(ENTRY, 0, Out(a.in(RDI, 8), RDI), Out(a.in(RSI, 8), RSI), Out(a.in(RDX, 8), RDX))
	a.spill(slot, RDX)
	result := pick(r, RAX, R12)
	for b := range tests {
		a.block = b
		work(r.IntN(4), b > 0)
		a.add(TEST, 4, a.r(pick(r, written...)), Imm(1<<b))
		a.add(JCC, 0, If(pick(r, Equal, NotEqual)))
		exit := tests + 1 + b
		a.link(pick(r, []mir.BlockID{b + 1, exit}, []mir.BlockID{exit, b + 1})...)
		before := len(written)
		a.block = exit
		work(r.IntN(3), true)
		a.copy(result, pick(r, written...), 8)
		a.jump(last)
		written = written[:before]
	}
	a.block = tests
	a.reload(R13, slot)
	for _, from := range written {
		a.add(IMUL, 8, a.r(R13), a.r(R13), Imm(31))
		a.add(ADD, 8, a.r(R13), a.r(R13), a.r(from))
	}
	a.copy(result, R13, 8)
	a.jump(last)
	a.block = last
	a.copy(RAX, result, 8)
	a.add(RET, 0, In(a.in(RAX, 8), RAX))
	for b := range a.f.Blocks {
		a.f.Blocks[b].Freq = r.Float32()
	}
	a.Finish()
	return a.f
}

func TestEarlyExits(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	var e Emitter
	const count = 2000
	wrapped := 0
	for range count {
		f, file := exitingFunc(r), &obj.File{}
		addFunction(&e, file, "quick", f, Options{CPU: cpu.V3, Quick: true})
		text := instructions(file.Symbols[addFunction(&e, file, "f", f, Options{CPU: cpu.V3})].Code)
		if strings.Index(text, "test") < strings.Index(text, "push") {
			wrapped++
		}
		program := must(emulate.Load(file))
		for range 8 {
			args := []emulate.Arg{emulate.Int(r.Uint64()), emulate.Int(r.Uint64()), emulate.Int(r.Uint64())}
			if got, err := program.Call("f", args...); err != nil || got != must(program.Call("quick", args...)) {
				t.Fatal(err, "\n", text, "\n", instructions(file.Symbols[1].Code))
			}
		}
	}
	if wrapped < count/5 {
		t.Errorf("only %d of %d functions test before their prologue", wrapped, count)
	}
}
