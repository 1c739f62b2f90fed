package pablo

import (
	"bytes"
	"fmt"
	"math/big"
	"strings"

	"pablo/graph"
	"pablo/graph/cfg"
)

// maxLLVMWidth is LLVM's widest integer.
const maxLLVMWidth = 1 << 23

// LLVM returns the program's LLVM equivalent, unoptimized, with the kernel ABI.
// A variable that is assigned more than once lives in an alloca.
func (p *Program) LLVM(width int64, name string) ([]byte, error) {
	if err := CheckWidth(width); err != nil {
		return nil, err
	}
	if width > maxLLVMWidth {
		return nil, fmt.Errorf("LLVM has no integer type wider than %d bits", maxLLVMWidth)
	}
	w := llvmWriter{Program: p, width: width, padded: (width + 63) &^ 63, flow: p.flow(false), moves: p.Moves()}
	w.printf("target triple = \"x86_64-pc-linux-gnu\"\n\n@%s = constant i64 0\n\n", llvmName(name+"_scratch_size"))
	w.printf("define void @%s(ptr noalias %%in, ptr noalias %%out, ptr %%scratch) {\n", llvmName(name))
	w.prologue()
	for i := range p.Blocks {
		if w.flow.Reachable(flowBlock(i)) {
			w.block(i)
		}
	}
	w.printf("}\n")
	return w.out.Bytes(), nil
}

func llvmName(name string) string {
	if consistsOf(name, isNameChar) && name[0] > '9' {
		return name
	}
	var escaped strings.Builder
	for _, c := range []byte(name) {
		fmt.Fprintf(&escaped, `\%02X`, c)
	}
	return `"` + escaped.String() + `"`
}

type llvmWriter struct {
	*Program
	width, padded int64
	flow          *cfg.Flow
	moves         [][]Move
	assignments   []int // by variable
	temporaries   int
	out           bytes.Buffer
}

func (w *llvmWriter) printf(format string, args ...any) { fmt.Fprintf(&w.out, format, args...) }

// temporary writes an instruction and returns the name of its result.
func (w *llvmWriter) temporary(format string, args ...any) string {
	w.temporaries++
	name := fmt.Sprintf("%%t%d", w.temporaries)
	w.printf("  %s = %s\n", name, fmt.Sprintf(format, args...))
	return name
}

func (w *llvmWriter) inMemory(o Operand) bool {
	return o.Constant == nil && w.assignments[o.Variable] > 1
}

func (w *llvmWriter) assign(v Variable, format string, args ...any) {
	if w.assignments[v] > 1 {
		w.store(v, w.temporary(format, args...))
		return
	}
	w.printf("  %%v.%s = %s\n", w.Variables[v], fmt.Sprintf(format, args...))
}

func (w *llvmWriter) store(v Variable, value string) {
	w.printf("  store i%d %s, ptr %%v.%s\n", w.width, value, w.Variables[v])
}

func (w *llvmWriter) load(o Operand) string {
	return fmt.Sprintf("load i%d, ptr %%v.%s", w.width, w.Variables[o.Variable])
}

func (w *llvmWriter) value(o Operand) string {
	switch {
	case o.Constant != nil:
		return graph.WrapBig(o.Constant, w.width).String()
	case w.inMemory(o):
		return w.temporary("%s", w.load(o))
	}
	return "%v." + w.Variables[o.Variable]
}

func (w *llvmWriter) prologue() {
	w.assignments = make([]int, len(w.Variables))
	for _, v := range w.Inputs {
		w.assignments[v]++
	}
	for i := range w.Blocks {
		w.Blocks[i].walk(nil, func(*Operand) {}, func(v Variable) { w.assignments[v]++ })
	}
	for v, count := range w.assignments {
		if count > 1 {
			w.printf("  %%v.%s = alloca i%d\n", w.Variables[v], w.width)
		}
	}
	for i, v := range w.Inputs {
		load := fmt.Sprintf("load i%d, ptr %s, align 8", w.padded, w.address("in", i))
		if w.padded == w.width {
			w.assign(v, "%s", load)
		} else {
			w.assign(v, "trunc i%d %s to i%d", w.padded, w.temporary("%s", load), w.width)
		}
	}
	w.printf("  br label %%b.%s\n", w.Blocks[0].Label)
}

func (w *llvmWriter) address(buffer string, index int) string {
	return w.temporary("getelementptr i8, ptr %%%s, i64 %d", buffer, int64(index)*w.padded/8)
}

func (w *llvmWriter) block(index int) {
	b := &w.Blocks[index]
	w.printf("\nb.%s:\n", b.Label)
	w.phis(index)
	for _, in := range b.Code {
		switch x := w.value(in.Operands[0]); in.Op {
		case Copy:
			w.assign(in.Result, "or i%d %s, 0", w.width, x)
		case Shl:
			amount := w.value(in.Operands[1])
			inRange := w.temporary("icmp ult i%d %s, %v", w.width, amount, graph.WrapBig(big.NewInt(w.width), w.width))
			shifted := w.temporary("shl i%d %s, %s", w.width, x, amount)
			w.assign(in.Result, "select i1 %s, i%d %s, i%[2]d 0", inRange, w.width, shifted)
		default:
			w.assign(in.Result, "%v i%d %s, %s", in.Op, w.width, x, w.value(in.Operands[1]))
		}
	}
	for _, move := range w.moves[index] {
		if w.inMemory(move.Value) {
			w.printf("  %s = %s\n", moveName(index, move.Block, move.Phi), w.load(move.Value))
		}
	}
	w.exit(&b.Exit)
}

// moveName is the value that a predecessor loads for a phi.
func moveName(from, to, phi int) string { return fmt.Sprintf("%%m.%d.%d.%d", from, to, phi) }

func (w *llvmWriter) phis(index int) {
	results := make([]string, len(w.Blocks[index].Phis))
	for i, phi := range w.Blocks[index].Phis {
		var pairs []string
		for _, pair := range phi.Pairs {
			if !w.flow.Reachable(flowBlock(pair.From.Block)) {
				continue
			}
			value := moveName(pair.From.Block, index, i)
			if !w.inMemory(pair.Value) {
				value = w.value(pair.Value)
			}
			pairs = append(pairs, fmt.Sprintf("[%s, %%b.%s]", value, pair.From.Label))
		}
		if w.assignments[phi.Result] > 1 {
			results[i] = w.temporary("phi i%d %s", w.width, strings.Join(pairs, ", "))
		} else {
			w.assign(phi.Result, "phi i%d %s", w.width, strings.Join(pairs, ", "))
		}
	}
	for i, result := range results {
		if result != "" {
			w.store(w.Blocks[index].Phis[i].Result, result)
		}
	}
}

func (w *llvmWriter) exit(exit *Exit) {
	switch targets := exit.Successors(); len(targets) {
	case 0:
		for i, v := range w.Outputs {
			value := w.value(Operand{Variable: v})
			if w.padded != w.width {
				value = w.temporary("zext i%d %s to i%d", w.width, value, w.padded)
			}
			w.printf("  store i%d %s, ptr %s, align 8\n", w.padded, value, w.address("out", i))
		}
		w.printf("  ret void\n")
	case 1:
		w.printf("  br label %%b.%s\n", targets[0].Label)
	default:
		nonzero := w.temporary("icmp ne i%d %s, 0", w.width, w.value(exit.Condition))
		w.printf("  br i1 %s, label %%b.%s, label %%b.%s\n", nonzero, targets[0].Label, targets[1].Label)
	}
}
