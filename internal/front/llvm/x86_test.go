package llvm_test

import (
	"fmt"
	"strings"
	"testing"

	"pablo/graph"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/testenv"
)

// x86Operations has a line for each intrinsic: the lanes of its operands, its result, its arguments,
// then its names for each size of register. H is T with lanes of half the width, and L of twice.
const x86Operations = `
i8  | T   | T %a, T %b       | sse2.pavg.b avx2.pavg.b avx512.pavg.b.512
i8  | Q   | T %a, T %b       | sse2.psad.bw avx2.psad.bw avx512.psad.bw.512
i8  | L   | T %a, T %b       | ssse3.pmadd.ub.sw.128 avx2.pmadd.ub.sw avx512.pmaddubs.w.512
i8  | T   | T %a, T %b       | ssse3.pshuf.b.128 avx2.pshuf.b avx512.pshuf.b.512
i8  | T   | T %c, T %b, T %a | sse41.pblendvb avx2.pblendvb
i8  | i32 | T %a             | sse2.pmovmskb.128 avx2.pmovmskb
i16 | T   | T %a, T %b       | sse2.pavg.w avx2.pavg.w avx512.pavg.w.512
i16 | T   | T %a, T %b       | sse2.pmulh.w avx2.pmulh.w avx512.pmulh.w.512
i16 | T   | T %a, T %b       | sse2.pmulhu.w avx2.pmulhu.w avx512.pmulhu.w.512
i16 | T   | T %a, T %b       | ssse3.pmul.hr.sw.128 avx2.pmul.hr.sw avx512.pmul.hr.sw.512
i16 | L   | T %a, T %b       | sse2.pmadd.wd avx2.pmadd.wd avx512.pmaddw.d.512
i16 | H   | T %a, T %b       | sse2.packsswb.128 avx2.packsswb avx512.packsswb.512
i16 | H   | T %a, T %b       | sse2.packuswb.128 avx2.packuswb avx512.packuswb.512
i32 | H   | T %a, T %b       | sse2.packssdw.128 avx2.packssdw avx512.packssdw.512
i32 | H   | T %a, T %b       | sse41.packusdw avx2.packusdw avx512.packusdw.512
i32 | T   | T %a, T %b       | - avx2.permd avx512.permvar.si.512
i64 | i32 | T %a, T %b       | sse41.ptestz avx.ptestz.256
i64 | i32 | T %a, T %b       | sse41.ptestc avx.ptestc.256
f32 | T   | T %a, W MASK     | - avx2.permps avx512.permvar.sf.512
f32 | T   | T %c, T %b, T %a | sse41.blendvps avx.blendv.ps.256
f32 | T   | T %a, T %b       | sse.min.ps avx.min.ps.256
f32 | T   | T %a, T %b       | sse.max.ps avx.max.ps.256
f32 | T   | T %a, T %b       | sse.min.ss
f32 | i32 | T %a             | sse.movmsk.ps avx.movmsk.ps.256
f32 | W   | T %a             | sse2.cvttps2dq avx.cvtt.ps2dq.256
f32 | W   | T %a             | sse2.cvtps2dq avx.cvt.ps2dq.256
f32 | i32 | T %a             | sse.cvtss2si
f32 | i64 | T %a             | sse.cvttss2si64
f64 | T   | T %c, T %b, T %a | sse41.blendvpd avx.blendv.pd.256
f64 | T   | T %a, T %b       | sse2.min.pd avx.min.pd.256
f64 | T   | T %a, T %b       | sse2.max.pd avx.max.pd.256
f64 | T   | T %a, T %b       | sse2.max.sd
f64 | i32 | T %a             | sse2.movmsk.pd avx.movmsk.pd.256
f64 | i32 | T %a             | sse2.cvtsd2si
f64 | i32 | T %a             | sse2.cvttsd2si
f64 | i64 | T %a             | sse2.cvtsd2si64`

func x86Call(result, name, args string) string {
	return fmt.Sprintf("%s: %%r = call %[1]s @llvm.x86.%s(%s)", result, name, args)
}

// after puts steps before an operation's code.
func after(steps, operation string) string {
	return strings.Replace(operation, ": ", ": "+steps+"; ", 1)
}

func registerOperations(t graph.Type) (list []string) {
	size := map[int64]int{128: 0, 256: 1, 512: 2}[t.Bits()]
	lanesOf := func(width int64) string { return spell(graph.Vector(graph.Int(width), int(t.Bits()/width))) }
	width := t.Elem().Bits()
	results := strings.NewReplacer("H", lanesOf(width/2), "L", lanesOf(width*2), "Q", lanesOf(64))
	for line := range strings.Lines(x86Operations[1:]) {
		cells := strings.Split(line, "|")
		elem, result, args := strings.TrimSpace(cells[0]), strings.TrimSpace(cells[1]), strings.TrimSpace(cells[2])
		if names := strings.Fields(cells[3]); elem == t.Elem().String() && size < len(names) && names[size] != "-" {
			list = append(list, x86Call(results.Replace(result), names[size], args))
		}
	}
	if suffix := map[graph.Type]string{graph.F32: "ps", graph.F64: "pd"}[t.Elem()]; suffix != "" && size == 1 {
		for predicate := range 32 {
			list = append(list, fmt.Sprintf("i32: %%m = call T @llvm.x86.avx.cmp.%s.256(T %%a, T %%b, i8 %d); "+
				"%%r = call i32 @llvm.x86.avx.movmsk.%[1]s.256(T %%m)", suffix, predicate))
		}
	}
	return append(list, shiftOperations(t, size)...)
}

func shiftOperations(t graph.Type, size int) (list []string) {
	suffix := map[graph.Type]string{graph.I16: ".w", graph.I32: ".d", graph.I64: ".q"}[t.Elem()]
	count := spell(graph.Vector(t.Elem(), int(128/t.Elem().Bits())))
	for _, name := range []string{"psll", "psrl", "psra"} {
		if suffix == "" || name+suffix == "psra.q" && size < 2 {
			continue
		}
		regular := []string{"sse2.%s", "avx2.%s", "avx512.%s.512"}[size]
		list = append(list,
			after("%w = mul i64 %j, 5; %n = trunc i64 %w to i32",
				x86Call("T", fmt.Sprintf(regular, name+"i"+suffix), "T %a, i32 %n")),
			after("%w = mul i64 %j, 5; %x = zext i64 %w to i128; %n = bitcast i128 %x to "+count,
				x86Call("T", fmt.Sprintf(regular, name+suffix), "T %a, "+count+" %n")))
		if suffix != ".w" || size == 2 {
			each := []string{"avx2.%s", "avx2.%s.256", "avx512.%s.512"}[size]
			list = append(list, x86Call("T", fmt.Sprintf(each, name+"v"+suffix), "T %a, T %b"))
		}
	}
	return list
}

func wordOperations(t graph.Type) (list []string) {
	bits := fmt.Sprint(".", t.Bits())
	for _, name := range []string{"bzhi", "bextr", "pdep", "pext"} {
		list = append(list, x86Call("T", "bmi."+name+bits, "T %a, T %b"))
	}
	list = append(list, x86Call("T", "sse42.crc32"+bits+bits, "T %a, T %b"))
	if t == graph.I32 {
		list = append(list, after("%n = trunc T %b to i8", x86Call("T", "sse42.crc32.32.8", "T %a, i8 %n")),
			after("%n = trunc T %b to i16", x86Call("T", "sse42.crc32.32.16", "T %a, i16 %n")))
	}
	for _, name := range []string{"addcarry", "subborrow"} {
		call := "%n = trunc T %c to i8; %p = call {i8, T} @llvm.x86." + name + bits + "(i8 %n, T %a, T %b); "
		list = append(list, "i8: "+call+"%r = extractvalue {i8, T} %p, 0", "T: "+call+"%r = extractvalue {i8, T} %p, 1")
	}
	return list
}

// TestX86Operations compares our generic operations with the processor's instructions.
func TestX86Operations(t *testing.T) {
	t.Run("words", func(t *testing.T) {
		testenv.NeedCPU(t, cpu.V3)
		compareWithClang(t, generate([]graph.Type{graph.I32, graph.I64}, wordOperations), cpu.V3)
	})
	for bits, features := range map[int64]cpu.Features{128: cpu.V3, 256: cpu.V3, 512: cpu.V4} {
		t.Run(fmt.Sprint(bits), func(t *testing.T) {
			testenv.NeedCPU(t, features)
			var types []graph.Type
			for _, lane := range []graph.Type{graph.I8, graph.I16, graph.I32, graph.I64, graph.F32, graph.F64} {
				types = append(types, graph.Vector(lane, int(bits/lane.Bits())))
			}
			compareWithClang(t, generate(types, registerOperations), features)
		})
	}
}
