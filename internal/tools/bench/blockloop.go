package bench

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"pablo/internal/front/pablo"
	"pablo/internal/target/cpu"
)

//go:embed c/blockloop.h
var blockLoopHeader string

// vectors are the instructions that a block loop is written with.
type vectors struct {
	name  string
	lanes int // of 64 bits
}

// widestVectors needs at least x86-64-v3.
func widestVectors(level cpu.Features) vectors {
	if level.Has(cpu.V4) {
		return vectors{"AVX-512", 8}
	}
	return vectors{"AVX2", 4}
}

// blockLoop writes a program in C as an expert would, with the kernel ABI and the name kernel.
// Each block is one pass over the streams, with its carries in registers and its branch's test
// fused in. Only what outlives a pass is stored, in place if it can be, and a phi moves a pointer.
func blockLoop(p *pablo.Program, width int64, v vectors) (string, error) {
	if width%512 != 0 {
		return "", errors.New("a block loop needs a multiple of 512 bits")
	}
	plan, err := planBlockLoop(p)
	if err != nil {
		return "", err
	}
	w := loopWriter{blockPlan: plan, words: width / 64}
	w.printf("#define LANES %d", v.lanes)
	w.printf("%s\nvoid kernel(const word *restrict in, word *restrict out, void *scratch) {", blockLoopHeader)
	buffers := int64(0)
	for _, s := range plan.streams {
		switch {
		case s.input > 0:
			w.printf("const word *m%d = in + %d;", s.id, int64(s.input-1)*w.words)
		case s.counter:
			w.printf("word m%d;", s.id)
		case s.stored:
			w.printf("const word *m%d = 0; word *to%[1]d = 0;", s.id)
			buffers++
		}
	}
	for i := range p.Blocks {
		w.printf("block%d: {", i)
		w.pass(i)
		w.exit(i)
		w.printf("}")
	}
	w.printf("}\nconst word kernel_scratch_size = %d;", 8*buffers*w.words)
	return w.text.String(), nil
}

type loopWriter struct {
	*blockPlan
	words int64
	text  strings.Builder
}

func (w *loopWriter) printf(format string, args ...any) { fmt.Fprintf(&w.text, format+"\n", args...) }

var cOperators = [...]string{pablo.Add: "+", pablo.And: "&", pablo.Or: "|", pablo.Xor: "^", pablo.Shl: "<<"}

// scalar is a counter's value, or the address of a stream in memory.
func (s *stream) scalar() string {
	if s.constant != nil {
		return fmt.Sprintf("%dULL", uint64(s.constant.Int64()))
	}
	return fmt.Sprintf("m%d", s.id)
}

// vector is the part of a stream that a step of a pass works on.
func (s *stream) vector(block int) string {
	switch {
	case s.is(0):
		return "Z"
	case s.is(-1):
		return "~Z"
	case s.constant != nil && s.constant.Sign() < 0:
		return fmt.Sprintf("~(i ? Z : (V){~%s})", s.scalar())
	case s.constant != nil:
		return fmt.Sprintf("(i ? Z : (V){%s})", s.scalar())
	case s.inMemory(block):
		return fmt.Sprintf("load(m%d + i)", s.id)
	}
	return fmt.Sprintf("v%d", s.id)
}

func (w *loopWriter) pass(block int) {
	var body, stores []string
	var stored []*stream
	inUse := []string{"0"}
	for _, s := range w.streams {
		if w.liveOut[block][s] && s.inMemory(block) {
			inUse = append(inUse, s.scalar())
		}
		switch {
		case s.home != block || s.op == pablo.Copy:
		case s.counter:
			w.printf("m%d = %s %s %s;", s.id, s.x.scalar(), cOperators[s.op], s.y.scalar())
		case s.needed:
			body = append(body, fmt.Sprintf("V v%d = %s;", s.id, w.step(s)))
			if s.shiftsInMemory() {
				inUse = append(inUse, s.x.scalar())
			}
			if s.stored {
				stored = append(stored, s)
			}
		}
	}
	if s := w.conditions[block]; s != nil && !s.counter && !s.isBoundTest() {
		w.printf("V seen = Z;")
		body = append(body, fmt.Sprintf("seen |= %s;", s.vector(block)))
	}
	for i, v := range w.Outputs {
		if w.Blocks[block].Exit.Op == pablo.Ret {
			value := w.byVariable[v].vector(block)
			body = append(body, fmt.Sprintf("store(out + %d + i, %s);", int64(i)*w.words, value))
		}
	}
	// A step stores last of all, so it may use the buffer of a stream that it has just loaded.
	for _, s := range stored {
		busy := strings.Join(inUse, ", ")
		w.printf("to%d = unused(to%[1]d, scratch, %d, (const word *[]){%s}, %d);", s.id, w.words, busy, len(inUse))
		inUse = append(inUse, fmt.Sprintf("to%d", s.id))
		stores = append(stores, fmt.Sprintf("store(to%d + i, v%[1]d);", s.id))
	}
	w.printf("for (long i = 0; i < %d; i += LANES) {\n%s\n}", w.words, strings.Join(append(body, stores...), "\n"))
	for _, s := range stored {
		w.printf("m%d = to%[1]d;", s.id)
	}
}

// step declares what s carries from step to step, and returns its expression.
func (w *loopWriter) step(s *stream) string {
	x := s.x.vector(s.home)
	switch {
	case s.shiftsInMemory():
		return fmt.Sprintf("load_shifted(%s, i, %s)", s.x.scalar(), s.y.scalar())
	case s.op == pablo.Shl:
		w.printf("V previous%d = Z;", s.id)
		return fmt.Sprintf("advance(%s, %v, &previous%d)", x, s.y.constant, s.id)
	case s.op == pablo.Add:
		w.printf("unsigned carry%d = 0;", s.id)
		return fmt.Sprintf("add(%s, %s, &carry%d)", x, s.y.vector(s.home), s.id)
	}
	return fmt.Sprintf("%s %s %s", x, cOperators[s.op], s.y.vector(s.home))
}

func (w *loopWriter) exit(block int) {
	targets := w.Blocks[block].Exit.Targets
	switch s := w.conditions[block]; {
	case len(targets) == 0:
		w.printf("return;")
	case s == nil:
	case s.counter:
		w.printf("if (%s)", s.scalar())
	case s.isBoundTest():
		w.printf("if (%s < %d)", s.y.scalar(), 64*w.words)
	default:
		w.printf("if (any(seen))")
	}
	for _, target := range targets {
		var reads, writes strings.Builder
		for _, phi := range w.phis[target.Block] {
			if phi.needed || phi.counter {
				fmt.Fprintf(&reads, "__auto_type next%d = %s; ", phi.id, phi.incoming[block].scalar())
				fmt.Fprintf(&writes, "m%d = next%[1]d; ", phi.id)
			}
		}
		w.printf("{ %s%sgoto block%d; }", &reads, &writes, target.Block)
	}
}
