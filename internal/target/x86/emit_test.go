package x86

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pablo/internal/obj"
	"pablo/internal/run/jit"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/emulate"
	"pablo/internal/testing/testenv"
	"pablo/regalloc/mir"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func addFunction(e *Emitter, file *obj.File, name string, f *mir.Func, options Options) obj.SymbolID {
	id := file.Add(obj.Symbol{Name: name, Kind: obj.Function, Defined: true, Visibility: obj.Hidden})
	options.File, options.Symbol, options.Bytes, options.Assembly = file, id, true, true
	file.Symbols[id].Code = must(e.Emit(f, options))
	return id
}

// randomFile holds each random function twice: as quickN with no peepholes, and as fN.
func randomFile(features cpu.Features, count int) (*obj.File, []*randomFunc) {
	var e Emitter
	file := &obj.File{}
	callee := addFunction(&e, file, "callee", stackArgumentFunc(features), Options{CPU: features})
	var funcs []*randomFunc
	for i := range count {
		g := newRandomFunc(rand.New(rand.NewPCG(3, uint64(i))), features, callee)
		addFunction(&e, file, fmt.Sprint("quick", i), g.f, Options{CPU: features, Quick: true})
		addFunction(&e, file, fmt.Sprint("f", i), g.f, Options{CPU: features})
		funcs = append(funcs, g)
	}
	return file, funcs
}

func TestRandomFunctionsRun(t *testing.T) {
	for _, features := range []cpu.Features{cpu.Baseline, cpu.V3, cpu.V4} {
		file, funcs := randomFile(features, 250)
		program := must(emulate.Load(file))
		engines := []func(string, []byte, uint64) uint64{func(name string, buffer []byte, steer uint64) uint64 {
			return must(program.Call(name, emulate.Slice(buffer), emulate.Int(steer)))
		}}
		if testenv.CanRun(features) {
			module := must(jit.Load(file))
			defer module.Close()
			engines = append(engines, func(name string, buffer []byte, steer uint64) uint64 {
				return must(must(module.Func(name)).Call(jit.Slice(buffer), jit.Int(steer))).Int()
			})
		}
		for i, g := range funcs {
			before, steer := randomBuffer(g.rand), g.rand.Uint64()
			want := slices.Clone(before)
			if engines[0](fmt.Sprint("quick", i), want, steer) != g.path(steer) {
				t.Fatalf("%s: quick%d takes the wrong path", features, i)
			}
			for _, run := range engines {
				got := slices.Clone(before)
				if run(fmt.Sprint("f", i), got, steer) != g.path(steer) || !bytes.Equal(got, want) {
					t.Fatalf("%s: f%d is wrong:\n%s", features, i, file.Symbols[3+2*i].Code.Assembly)
				}
			}
		}
	}
}

// TestBytesMatchAssembly compares whole objects: code, relocations and unwind tables.
func TestBytesMatchAssembly(t *testing.T) {
	testenv.NeedELF(t)
	file, _ := randomFile(cpu.V4, 40)
	for i := range uint64(40) {
		f := exitingFunc(rand.New(rand.NewPCG(5, i)))
		addFunction(&Emitter{}, file, fmt.Sprint("exits", i), f, Options{CPU: cpu.V4})
	}
	var text, object bytes.Buffer
	if err := obj.WriteAssembly(&text, file); err != nil {
		t.Fatal(err)
	}
	if err := obj.WriteELF(&object, file); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, data := range map[string][]byte{"theirs.s": text.Bytes(), "ours.o": object.Bytes()} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Run(t, dir, testenv.Tool(t, "as"), "theirs.s", "-o", "theirs.o")
	rows := regexp.MustCompile(`(?m)^[0-9a-f]{16} .*$`)
	unwinding := func(name string) []string {
		dump := testenv.Run(t, dir, testenv.Tool(t, "readelf"), "--debug-dump=frames-interp", name)
		return rows.FindAllString(dump, -1)
	}
	if ours := unwinding("ours.o"); len(ours) == 0 || !slices.Equal(ours, unwinding("theirs.o")) {
		t.Error("the unwind tables differ")
	}
	// Once they are linked, the distances between the code and its pools are known too.
	image := func(name string) []byte {
		testenv.Run(t, dir, testenv.Tool(t, "ld"), "-e", "0", name+".o", "-o", name)
		testenv.Run(t, dir, testenv.Tool(t, "objcopy"), "-O", "binary", "-j", ".text", "-j", ".rodata", name)
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	if ours := image("ours"); len(ours) == 0 || !bytes.Equal(ours, image("theirs")) {
		t.Error("the bytes differ")
	}
}

func TestFloatBranches(t *testing.T) {
	testenv.NeedCPU(t, cpu.Baseline)
	for _, cond := range []Cond{FloatEqual, FloatNotEqual} {
		for _, succs := range [][]mir.BlockID{{1, 2}, {2, 1}, {2, 3}} {
			a := newAllocated(cpu.Baseline, 4)
			a.add(UCOMISD, 0, a.r(XMM0), a.r(XMM0+1))
			a.add(JCC, 0, If(cond))
			a.link(succs...)
			for a.block = 1; a.block < 4; a.block++ {
				a.add(MOV, 4, a.r(RAX), Imm(int64(a.block)))
				a.add(RET, 0, In(a.in(RAX, 8), RAX))
			}
			a.Finish()
			file := &obj.File{}
			addFunction(&Emitter{}, file, "f", a.f, Options{})
			module := must(jit.Load(file))
			for _, x := range []float64{1, 2, math.NaN()} {
				want := succs[1]
				if (x == 1) == (cond == FloatEqual) {
					want = succs[0]
				}
				if got := must(must(module.Func("f")).Call(jit.Float64(x), jit.Float64(1))).Int(); got != uint64(want) {
					t.Errorf("%s of %v to %v goes to block %d", condNames[cond], x, succs, got)
				}
			}
			module.Close()
		}
	}
}

// instructions is a function's assembly on one line, with no labels or directives.
func instructions(code *obj.Code) string {
	var lines []string
	for line := range strings.Lines(string(code.Assembly)) {
		if words := strings.Fields(line); words[0][0] != '.' {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "; ")
}

func TestPeepholes(t *testing.T) {
	for want, build := range map[string]func(a *allocated){
		"xorl %eax, %eax; ret": func(a *allocated) { a.add(MOV, 8, a.r(RAX), Imm(0)) },
		"testl %edi, %edi; movl $0, %eax; sete %al; ret": func(a *allocated) {
			a.add(CMP, 4, a.r(RDI), Imm(0))
			a.add(MOV, 8, a.r(RAX), Imm(0))
			a.add(SETCC, 1, a.r(RAX), If(Equal))
			a.f.OperandsOf(&a.f.Blocks[0].Insts[2])[0].Role = mir.Use // keeps the zero alive
		},
		"leaq (%rdi,%rsi), %rax; ret": func(a *allocated) {
			a.copy(RAX, RDI, 8)
			a.add(ADD, 8, a.r(RAX), a.r(RAX), a.r(RSI))
		},
		"movq %rdi, -8(%rsp); addq $5, -8(%rsp); subq -8(%rsp), %rax; ret": func(a *allocated) {
			slot := a.newSlot(8)
			a.spill(slot, RDI)
			a.reload(RCX, slot)
			a.add(ADD, 8, a.r(RCX), a.r(RCX), Imm(5))
			a.spill(slot, RCX)
			a.reload(RCX, slot)
			a.add(SUB, 8, a.r(RAX), a.r(RAX), a.r(RCX))
		},
		"vpaddq .L1_pool(%rip){1to8}, %zmm0, %zmm0; vzeroupper; ret": func(a *allocated) {
			a.add(VPBROADCASTQ, 64, a.r(XMM0+1), M(a.Constant(make([]byte, 8))))
			a.add(PADDQ, 64, a.r(XMM0), a.r(XMM0+1), a.r(XMM0))
		},
	} {
		a := newAllocated(cpu.V4, 1)
		build(a)
		a.add(RET, 0, In(a.in(RAX, 8), RAX))
		a.Finish()
		file := &obj.File{}
		id := addFunction(&Emitter{}, file, "f", a.f, Options{CPU: cpu.V4})
		if got := instructions(file.Symbols[id].Code); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

// Each branch here reaches its target only until the next one grows.
func TestRelaxationOfAChain(t *testing.T) {
	const count = 1000
	var a assembler
	a.reset(count + 1)
	for i := range label(count) {
		a.branch(always, i)
		if i > 0 {
			a.labels[i-1] = a.here()
		}
		a.bytes = append(a.bytes, make([]byte, 125)...)
	}
	a.bytes = append(a.bytes, 0, 0, 0)
	a.labels[count-1] = a.here()
	a.relax()
	for i, g := range a.gaps {
		if g.size == shortBranch {
			t.Fatalf("branch %d is short, over %d bytes", i, a.distance(&g))
		}
	}
}

func TestHugeFrameIsRefused(t *testing.T) {
	a := newAllocated(cpu.Baseline, 1)
	a.Object(math.MaxInt64, 8)
	a.Object(math.MaxInt64, 8)
	a.Finish()
	if _, err := new(Emitter).Emit(a.f, Options{Bytes: true}); err == nil {
		t.Error("no error")
	}
}

func TestImportUndoesDescribe(t *testing.T) {
	_, funcs := randomFile(cpu.V4, 20)
	for _, g := range funcs {
		for _, block := range g.f.Blocks {
			for i, inst := range block.Insts {
				if inst.Op < mir.FirstTargetOp {
					continue
				}
				from := Imported{Symbol: func(string) obj.SymbolID { return g.callee }}
				from.Op, _ = LookupOp(OpName(inst.Op))
				from.Attributes = Describe(&inst, func(obj.SymbolID) string { return "callee" })
				for _, operand := range g.f.OperandsOf(&inst) {
					list := map[mir.Role]*[]mir.Operand{mir.Use: &from.Uses, mir.Def: &from.Defs}[operand.Role]
					*list = append(*list, operand)
				}
				if i == len(block.Insts)-1 {
					from.Successors = len(block.Succs)
				}
				got := must(g.Import(&from))
				if got.Attrs != inst.Attrs || !slices.Equal(g.f.OperandsOf(&got), g.f.OperandsOf(&inst)) {
					t.Fatalf("%s %v comes back changed", OpName(inst.Op), from.Attributes)
				}
				for _, bad := range []Attribute{
					{"args", "mmm"}, {"size", "x"}, {"scale", "3"}, {"address", "nowhere"}, {"mode", "zeroing"},
				} {
					wrong := from
					wrong.Attributes = append(slices.Clone(from.Attributes), bad)
					if _, err := g.Import(&wrong); err == nil {
						t.Fatalf("%s accepts %v", OpName(inst.Op), wrong.Attributes)
					}
				}
			}
		}
	}
}

func BenchmarkEmit(b *testing.B) {
	file, funcs := randomFile(cpu.V3, 100)
	var e Emitter
	count := 0
	for b.Loop() {
		for _, g := range funcs {
			must(e.Emit(g.f, Options{CPU: cpu.V3, File: file, Bytes: true}))
			count += len(e.insts)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(count), "ns/instruction")
}
