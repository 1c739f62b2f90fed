package llvm_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/testenv"
)

// TestVectorsPassAsInLLVM has our code and LLVM's, with the same attributes, call each other.
func TestVectorsPassAsInLLVM(t *testing.T) {
	clang := testenv.Tool(t, "clang-22")
	const source = `
declare <16 x i32> @THEIRS(<16 x i32>, <8 x i32>) #0
define <16 x i32> @MINE(<16 x i32> %a, <8 x i32> %b) noinline #0 {
  %long = shufflevector <8 x i32> %b, <8 x i32> %b, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7,
    i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  %r = sub <16 x i32> %a, %long
  ret <16 x i32> %r
}
define void @call_THEIRS(ptr %p, ptr %q) #0 {
  %a = load <16 x i32>, ptr %p, align 4
  %b = load <8 x i32>, ptr %q, align 4
  %r = call <16 x i32> @THEIRS(<16 x i32> %a, <8 x i32> %b)
  store <16 x i32> %r, ptr %p, align 4
  ret void
}
`
	const driver = `void call_ours(int *, int *), call_theirs(int *, int *); int printf(const char *, ...);
int main(void) {
  int a[16], b[8];
  for (int i = 0; i < 16; i++) a[i] = 1000 * i, b[i % 8] = i % 8 + 1;
  call_ours(a, b), call_theirs(a, b);
  for (int i = 0; i < 16; i++) if (a[i] != 1000 * i - 2 * b[i < 8 ? i : 15 - i]) printf("lane %d is %d\n", i, a[i]);
}`
	for _, c := range []struct {
		module, needs cpu.Features
		attributes    string
	}{
		{cpu.V3, cpu.V3, `"target-cpu"="x86-64-v3" "target-features"="-fma,-bmi2,-movbe,-popcnt"`},
		{cpu.Baseline, cpu.V3, `"target-cpu"="x86-64" "target-features"="+avx2"`},
		{cpu.Baseline, cpu.V3, `"target-cpu"="haswell"`},
		{cpu.V3, cpu.V3, `"target-cpu"="x86-64"`},
		{cpu.V3, cpu.V3, `"target-cpu"="sandybridge"`},
		{cpu.Baseline, cpu.V3, `"target-cpu"="sandybridge"`},
		{cpu.V4, cpu.V4, `"target-cpu"="haswell"`},
		{cpu.V4, cpu.V4, `"target-cpu"="x86-64-v4" "min-legal-vector-width"="0"`},
	} {
		t.Run(c.attributes, func(t *testing.T) {
			testenv.NeedCPU(t, c.needs)
			dir, text := t.TempDir(), source+"attributes #0 = { "+c.attributes+" }"
			ours := strings.NewReplacer("MINE", "ours", "THEIRS", "theirs").Replace(text)
			theirs := strings.NewReplacer("MINE", "theirs", "THEIRS", "ours").Replace(text)
			testenv.Run(t, dir, clang, "-w", "-c", writeFile(t, filepath.Join(dir, "theirs.ll"), []byte(theirs)))
			main := writeFile(t, filepath.Join(dir, "main.c"), []byte(driver))
			options := pipeline.Options{CPU: c.module, Level: 2, Assembly: true}
			if out := compileAndRun(t, []byte(ours), options, main, filepath.Join(dir, "theirs.o")); out != "" {
				t.Error(out)
			}
		})
	}
}

func TestFeaturesChooseInstructions(t *testing.T) {
	const (
		double = "define <16 x float> @f(<16 x float> %a) #0 { %r = fadd <16 x float> %a, %a\n ret <16 x float> %r }"
		shift  = "define i64 @f(i64 %a, i64 %b) #0 { %r = shl i64 %a, %b\n ret i64 %r }"
		atomic = "define i128 @f(ptr %p) #0 { %v = load atomic i128, ptr %p seq_cst, align 16\n ret i128 %v }"
		varied = "define void @f(ptr %p, ...) #0 { call void @llvm.va_start(ptr %p)\n ret void }"
		copied = `define internal void @copy(ptr %a, ptr %b) #0 {
			call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 32, i1 false)
			ret void }
			define void @f(ptr %a, ptr %b) { call void @copy(ptr %a, ptr %b)
			ret void }`
		v4 = `"target-cpu"="x86-64-v4" "min-legal-vector-width"=`
	)
	for _, c := range []struct {
		module                         cpu.Features
		source, attributes, has, lacks string
	}{
		{cpu.Baseline, double, v4 + `"0"`, "%ymm1", "call"},
		{cpu.Baseline, double, v4 + `"512"`, "%zmm0", "%ymm"},
		{cpu.Baseline, double, v4 + `"0" "prefer-vector-width"="512"`, "%zmm0", "%ymm"},
		{cpu.Baseline, double, v4 + `"0" "tune-cpu"="generic"`, "%zmm0", "%ymm"},
		{cpu.Baseline, shift, `"target-features"="+bmi2"`, "shlx", "%cl"},
		{cpu.Baseline, shift, `"target-features"="+avx2"`, "%cl", "shlx"},
		{cpu.V3, shift, `"target-features"="-popcnt,-avx"`, "shlx", "%cl"},
		{cpu.V3, atomic, `noimplicitfloat`, "cmpxchg16b", "xmm"},
		{cpu.Baseline, varied, `"target-features"="-sse2"`, "%xmm7", "call"},
		{cpu.Baseline, varied, `noimplicitfloat`, "%xmm7", "call"},
		{cpu.Baseline, varied, `"target-features"="-sse"`, "%r9", "xmm"},
		{cpu.Baseline, copied, `noimplicitfloat`, "24(%rsi)", "xmm"},
		{cpu.Baseline, copied, `noimplicitfloat alwaysinline`, "24(%rsi)", "xmm"},
	} {
		source := c.source + "\nattributes #0 = { " + c.attributes + " }"
		got := assemblyOf(t, []byte(source), pipeline.Options{CPU: c.module, Level: 2, Assembly: true})
		if !strings.Contains(got, c.has) || strings.Contains(got, c.lacks) {
			t.Errorf("%s\nshould have %q and no %q:\n%s", source, c.has, c.lacks, got)
		}
	}
}

func TestVectorsThatCannotPassAreRefused(t *testing.T) {
	const (
		local  = "define internal void @f(<16 x float>) noinline #0 { ret void }\n"
		caller = "define void @g(ptr %%p) #%d { call void %s(<16 x float> zeroinitializer)\n ret void }"
	)
	for source, want := range map[string]string{
		"define void @f(<16 x float>) #0 { ret void }":                   "test.ll:1:",
		"declare void @f(<16 x float>)\n" + fmt.Sprintf(caller, 0, "@f"): "test.ll:2:",
		fmt.Sprintf(caller, 0, "%p"):                                     "test.ll:1:",
		local + fmt.Sprintf(caller, 1, "@f"):                             "test.ll:2:",
		local + "define ptr @g() { ret ptr @f }":                         "test.ll:2:",
		local + "@p = global ptr @f":                                     "test.ll:1:",
		local + fmt.Sprintf(caller, 0, "@f"):                             "",
		"declare void @f(<16 x float>) #0":                               "",
	} {
		const groups = `attributes #0 = { "target-features"="+avx512f,-avx512vl" }
			attributes #1 = { "target-cpu"="x86-64-v4" }`
		unit, err := pipeline.ReadLLVM("test.ll", []byte(source+"\n"+groups), pipeline.Options{Assembly: true})
		if err == nil {
			err = unit.Compile()
		}
		got := fmt.Sprint(err)
		isRefused := strings.HasPrefix(got, want) && strings.Contains(got, "all of F, BW")
		if want == "" && err != nil || want != "" && !isRefused {
			t.Errorf("%s\ngot %v, want %q", source, err, want)
		}
	}
}
