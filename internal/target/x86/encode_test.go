package x86

import (
	"bytes"
	"debug/elf"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pablo/internal/obj"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/testenv"
	"pablo/regalloc/mir"
)

var levels = []cpu.Features{cpu.Baseline, cpu.V2, cpu.V3, cpu.V4, cpu.V4 | cpu.VBMI}

// extended have extensions that no level includes, or only a part of a level.
var extended = []cpu.Features{
	cpu.Baseline.With(cpu.ParseList("+ssse3,+aes,+pclmul,+sha,+gfni")),
	cpu.Baseline.With(cpu.ParseList("+fma,+f16c,+vpclmulqdq,+gfni")),
	cpu.V3.With(cpu.ParseList("+vaes,+avxvnni,+avxifma")),
	cpu.V4.With(cpu.ParseList("+avx512vbmi2,+avx512vpopcntdq,+avx512bitalg,+avx512vnni,+avx512ifma,+vaes,+vpclmulqdq")),
}

var gnuNames = strings.NewReplacer(",", "", "+crc32", "", "vbmi2", "_vbmi2", "vpopcntdq", "_vpopcntdq", "bitalg", "_bitalg",
	"vnni", "_vnni", "avxifma", "avx_ifma")

// assemble runs the GNU assembler, which must reject whatever the CPU lacks.
func assemble(t *testing.T, features cpu.Features, text []byte) *elf.File {
	t.Helper()
	testenv.NeedELF(t)
	// A function may ask for these at any level, and ibt is a no-op where there is no tracking.
	arch := "-march=generic64+ibt+cx16+xsave+xsaveopt+xsavec+rdtscp+rdrnd+rdseed+clflushopt+clwb" +
		gnuNames.Replace(features.Beyond(cpu.Baseline))
	if features.Has(cpu.SSE4) {
		arch = strings.Replace(arch, "generic64", "corei7", 1)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "x.s"), text, 0o644); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, dir, testenv.Tool(t, "as"), "--fatal-warnings", arch, "x.s", "-o", "x.o")
	object, err := os.ReadFile(filepath.Join(dir, "x.o"))
	if err != nil {
		t.Fatal(err)
	}
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func sectionData(t *testing.T, file *elf.File, name string) []byte {
	t.Helper()
	data, err := file.Section(name).Data()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomAddress(r *rand.Rand) memory {
	if r.IntN(10) == 0 {
		return memory{space: pick(r, Symbol, GOT), ref: 1}
	}
	m := memory{
		base: reg(r.IntN(17)),
		disp: pick[int32](r, 0, 0, 1, 8, 64, 127, 128, -128, -129,
			508, 1016, 2032, 8128, 8192, -8192, -8256, -1<<31, 1<<31-1),
		space: pick(r, Plain, Plain, Plain, Thread),
	}
	if index := RAX + mir.Reg(r.IntN(16)); index != RSP && r.IntN(2) == 0 {
		m.index, m.scale = reg(index), pick[uint8](r, 1, 2, 4, 8)
	}
	return m
}

// randomInst is an instruction of form f with random arguments. It reports false if the CPU lacks it.
func randomInst(r *rand.Rand, features cpu.Features, f *form, size int) (inst, bool) {
	in := inst{form: f, size: f.size(size), cond: Cond(r.IntN(16))}
	in.ref = 1
	takesMemory := f.at[inRM] >= 0 && f.params[f.at[inRM]].kinds&kindMemory != 0
	if takesMemory && (f.params[f.at[inRM]].kinds == kindMemory || r.IntN(2) == 0) {
		in.memory, in.inMemory = randomAddress(r), true
		in.mode = pick[uint8](r, 0, 0, modeLocked, modeBroadcast)
		if f.op == LEA && in.space == Thread {
			in.space = Plain
		}
	}
	if !in.inMemory || f.at[inRM] != 0 {
		in.mode |= pick[uint8](r, 0, 0, 0, modeMasked|modeZeroing)
	}
	in.mode |= pick[uint8](r, 0, 0, 0, modeMasked)
	if f.quirks&(rounds|silences) != 0 && !in.inMemory && r.IntN(3) == 0 {
		in.mode, in.cond = in.mode|modeRounded, Cond(r.IntN(4))
		if f.quirks&rounds == 0 {
			in.cond = Cond(ToNearest)
		}
	}
	if f.quirks&vectorIndex != 0 {
		in.mode = modeMasked
	}
	if f.encodingsIn(features, size, in.mode) == 0 {
		in.mode = 0
	}
	usable := f.encodingsIn(features, size, in.mode)
	if in.mode&modeMasked != 0 {
		in.mask = reg(K0) + reg(1+r.IntN(7))
	}
	vectors := 16
	if usable&evex != 0 {
		vectors = pick(r, 16, 32)
	}
	for i := range f.params {
		p := &f.params[i]
		switch {
		case p.place == inRM && in.inMemory:
		case f.tied(p, usable):
			in.regs[p.place] = in.result()
		case p.kinds&kindGPR != 0:
			in.regs[p.place] = pick(r, reg(RAX), reg(RAX)+reg(r.IntN(8)), reg(RAX)+reg(r.IntN(16)))
		case p.kinds&kindVec != 0:
			in.regs[p.place] = reg(XMM0) + reg(r.IntN(vectors))
		case p.kinds&kindMask != 0:
			in.regs[p.place] = reg(K0) + reg(r.IntN(8))
		}
	}
	if f.quirks&vectorIndex != 0 {
		distinct := r.Perm(vectors)
		in.space, in.index, in.scale = Plain, reg(XMM0)+reg(distinct[0]), pick[uint8](r, 1, 2, 4, 8)
		in.regs[inReg] = reg(XMM0) + reg(distinct[1])
		if f.at[inV] >= 0 {
			in.regs[inV] = reg(XMM0) + reg(distinct[2])
		}
	}
	for first := true; first || !f.fits(in.imm, size); first = false {
		in.imm = pick[int64](r, 0, 1, 5, -1, 127, 128, -128, -129, 255, 0xFFFF, 0x8000,
			1<<31-1, -1<<31, 1<<31, 1<<32-1, 1<<32, -1<<63)
	}
	return in, usable != 0
}

func isPseudo(f *form) bool { return f.opcode == 0 && f.escape == 0 }

func TestEveryFormMatchesTheAssembler(t *testing.T) {
	file := &obj.File{}
	file.Add(obj.Symbol{Name: "outside"})
	covered := map[*form]bool{}
	defineExtensions()
	for _, features := range slices.Concat(levels, extended) {
		r := rand.New(rand.NewPCG(1, uint64(features)))
		e := Emitter{options: Options{CPU: features, File: file, Bytes: true, Assembly: true}}
		var ends []int
		e.options.Listing = func([]byte, int32, int32) { ends = append(ends, len(e.code.bytes)) }
		for op := range table {
			for i := range formsOf(mir.Op(op)) {
				f := &formsOf(mir.Op(op))[i]
				for n := range 7 * 20 {
					if in, ok := randomInst(r, features, f, 1<<(n%7)); ok && !isPseudo(f) {
						e.putSelected(&in)
						covered[f] = true
					}
				}
			}
		}
		compareLines(t, features, e.text, e.code.bytes, ends)
	}
	for op := range table {
		for i := range formsOf(mir.Op(op)) {
			if f := &formsOf(mir.Op(op))[i]; !covered[f] && !isPseudo(f) {
				t.Errorf("no CPU has form %d of %s", i, f.name)
			}
		}
	}
}

// compareLines assembles each line into 16 bytes of its own, so that one fault hides no other.
func compareLines(t *testing.T, features cpu.Features, text, ours []byte, ends []int) {
	const room = 16
	padded := bytes.ReplaceAll(text, []byte("\n"), []byte("; .balign 16, 0xCC\n"))
	theirs := sectionData(t, assemble(t, features, padded), ".text")
	reported := map[string]bool{}
	start := 0
	for i, line := range strings.Split(strings.TrimSuffix(string(text), "\n"), "\n") {
		got, want := ours[start:ends[i]], theirs[room*i:room*(i+1)]
		start = ends[i]
		mnemonic := strings.Fields(line)[0]
		padded := append(bytes.Clone(got), bytes.Repeat([]byte{0xCC}, room-len(got))...)
		if !bytes.Equal(padded, want) && !reported[mnemonic] {
			reported[mnemonic] = true
			t.Errorf("%s: %s: got % x, want % x", features, line, got, want)
		}
	}
}
