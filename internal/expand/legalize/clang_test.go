package legalize_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/graph"
	"pablo/internal/expand/legalize"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/testing/testenv"
)

var rounds = flag.Uint64("rounds", 3, "how many modules of random operations to hold against clang")

// randomBody gives the body of a function of %a and %b, which have the type T and lanes of the given width.
// In it B is the type of a comparison, and K(n) is the constant n in every lane.
func randomBody(r *rand.Rand, width int) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	switch r.IntN(10) {
	case 0:
		return "%s = urem T %b, K(W)\n%r = " + pick("shl", "lshr", "ashr") + " T %a, %s"
	case 1:
		return fmt.Sprintf("%%r = %s T %%a, K(%d)", pick("shl", "lshr", "ashr"), r.IntN(width))
	case 2:
		return "%h = lshr T %a, K(1)\n%x = sub T %h, K(9)\n%d = or T %b, K(1)\n%r = " +
			pick("udiv", "urem", "sdiv", "srem") + " T %x, %d"
	case 3:
		op := pick("udiv", "urem", "sdiv", "srem")
		return fmt.Sprintf("%%r = %s T %%a, K(%d)", op, 2+r.Int64N(1<<r.IntN(min(width-2, 62))))
	case 4:
		return "%c = icmp " + pick("eq", "ne", "ult", "ule", "sgt", "sge") +
			" T %a, %b\n%n = xor T %b, K(5)\n%r = select B %c, T %a, T %n"
	case 5:
		return "%r = call T @llvm." + pick("umin", "smax", "uadd.sat", "ssub.sat") + ".S(T %a, T %b)"
	case 6:
		funnel := "fshl.S(T %a, T %b, T %b)"
		if width > 128 && width&(width-1) != 0 {
			funnel = "fshl.S(T %a, T %b, T K(3))" // LLVM cannot compile the other
		}
		return "%r = call T @llvm." + pick("ctlz.S(T %a, i1 false)", "cttz.S(T %a, i1 false)",
			"ctpop.S(T %a)", funnel, "fshr.S(T %a, T %b, T K(3))")
	case 7:
		return "%p = alloca T\nstore volatile T %a, ptr %p\n%v = load volatile T, ptr %p\n%r = sub T %v, %b"
	}
	return "%r = " + pick("add", "sub", "mul", "mul", "and", "xor") + " T %a, %b"
}

// shape is an integer type, or a vector type if it has lanes.
type shape struct{ width, lanes int }

func (s shape) of(width int) string {
	return graph.Vector(graph.Int(int64(width)), s.lanes).String()
}

func (s shape) constant(lane func() string) string {
	if s.lanes == 0 {
		return lane()
	}
	lanes := make([]string, s.lanes)
	for i := range lanes {
		lanes[i] = fmt.Sprintf("i%d %s", s.width, lane())
	}
	return "<" + strings.Join(lanes, ", ") + ">"
}

func (s shape) spell(text string) string {
	suffix := fmt.Sprint("i", s.width)
	if s.lanes > 0 {
		suffix = fmt.Sprint("v", s.lanes, suffix)
	}
	text = strings.NewReplacer("T", s.of(s.width), "B", s.of(1), "W", fmt.Sprint(s.width), "S", suffix).Replace(text)
	for {
		before, rest, found := strings.Cut(text, "K(")
		if !found {
			return text
		}
		value, after, _ := strings.Cut(rest, ")")
		text = before + s.constant(func() string { return value }) + after
	}
}

// randomModules writes functions for us to compile, and a program that holds them against its own copies.
// The calls cross from one compiler to the other, so they test how the values are passed too.
func randomModules(r *rand.Rand) (ours, theirs string) {
	shapes := []shape{
		{5, 0}, {24, 0}, {48, 0}, {63, 0}, {65, 0}, {128, 0}, {128, 0}, {129, 0},
		{192, 0}, {256, 0}, {320, 0}, {600, 0},
		{8, 4}, {8, 16}, {8, 32}, {16, 2}, {16, 8}, {32, 2}, {32, 3}, {32, 4}, {32, 16}, {64, 1}, {64, 2}, {64, 4},
	}
	var functions, copies, checks strings.Builder
	declared := map[string]bool{}
	for i := range 60 {
		s := shapes[r.IntN(len(shapes))]
		body := s.spell(randomBody(r, s.width))
		if _, call, found := strings.Cut(body, "call "); found {
			name, _, _ := strings.Cut(call, "(")
			if !declared[name] {
				declared[name] = true
				values := strings.NewReplacer(" %a", "", " %b", "", " false", "", " "+s.spell("K(3)")+")", ")")
				declaration := values.Replace(call)
				fmt.Fprintf(&functions, "declare %s\n", declaration)
			}
		}
		fmt.Fprintf(&functions, s.spell("define T @NAME%d(T %%a, T %%b) {\n%s\nret T %%r\n}\n"), i, body)
		fmt.Fprintf(&copies, s.spell("declare T @ours%d(T, T)\n"), i)
		for k := range 6 {
			lane := func() string { return legalize.Awkward(r, int64(s.width)).String() }
			args := s.spell("(T " + s.constant(lane) + ", T " + s.constant(lane) + ")")
			fmt.Fprintf(&checks, s.spell("%%x%[1]d.%[2]d = call T @ours%[1]d%[3]s\n"+
				"%%y%[1]d.%[2]d = call T @theirs%[1]d%[3]s\n"+
				"%%c%[1]d.%[2]d = icmp ne T %%x%[1]d.%[2]d, %%y%[1]d.%[2]d\n"+
				"%%m%[1]d.%[2]d = bitcast B %%c%[1]d.%[2]d to i%[4]d\n"+
				"%%w%[1]d.%[2]d = zext i%[4]d %%m%[1]d.%[2]d to i64\n"+
				"call void @report(i32 %[1]d, i64 %%w%[1]d.%[2]d)\n"), i, k, args, max(s.lanes, 1))
		}
	}
	const target = "target triple = \"x86_64-pc-linux-gnu\"\n"
	return target + strings.ReplaceAll(functions.String(), "@NAME", "@ours"),
		target + strings.ReplaceAll(functions.String(), "@NAME", "@theirs") + copies.String() +
			"define i32 @main() {\n" + checks.String() + "ret i32 0\n}\n" + reporter
}

const reporter = `@format = constant [8 x i8] c"ours%d\0A\00"
declare i32 @printf(ptr, ...)
define void @report(i32 %index, i64 %differs) {
  %wrong = icmp ne i64 %differs, 0
  br i1 %wrong, label %say, label %done
say:
  call i32 (ptr, ...) @printf(ptr @format, i32 %index)
  br label %done
done:
  ret void
}
`

func TestAgainstClang(t *testing.T) {
	testenv.NeedELF(t)
	// No ABI says how integers beyond 128 bits are passed, and earlier versions differ.
	clang, levels := testenv.Tool(t, "clang-22"), testenv.Levels()
	for seed := range *rounds {
		r, dir := rand.New(rand.NewPCG(seed, 9)), t.TempDir()
		ours, theirs := randomModules(r)
		options := pipeline.Options{
			Level: 2 * r.IntN(2), CPU: levels[r.IntN(len(levels))], Bytes: true, Verify: true, Stress: seed % 2 * seed,
		}
		unit, err := pipeline.ReadLLVM("ours.ll", []byte(ours), options)
		if err == nil {
			err = unit.Compile()
		}
		var object bytes.Buffer
		if err == nil {
			err = obj.WriteELF(&object, &unit.Module.File)
		}
		if err != nil {
			t.Fatalf("seed %d: %v in\n%s", seed, err, ours)
		}
		for name, data := range map[string][]byte{"ours.o": object.Bytes(), "theirs.ll": []byte(theirs)} {
			if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		march := strings.TrimSuffix(options.CPU.String(), "+vbmi")
		testenv.Run(t, dir, clang, "-w", "-march="+march, "theirs.ll", "ours.o", "-o", "check")
		if name, _, found := strings.Cut(testenv.Run(t, dir, filepath.Join(dir, "check")), "\n"); found {
			_, body, _ := strings.Cut(ours, "@"+name+"(")
			body, _, _ = strings.Cut(body, "}")
			t.Errorf("seed %d, -O%d, %v: clang differs on %s(%s}", seed, options.Level, options.CPU, name, body)
		}
	}
}
