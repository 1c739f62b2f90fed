package llvm_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/testenv"
)

const (
	integerUpdates = "xchg add sub and or xor nand max min umax umin uinc_wrap udec_wrap usub_cond usub_sat"
	floatUpdates   = "fadd fsub fmax fmin fmaximum fminimum"
)

// atomicCases lists instructions on the object %p, with the operands %x and %y and perhaps the result %r.
func atomicCases() (types, instructions []string) {
	for _, c := range []struct {
		typ, updates string
		size         int
	}{
		{"i8", integerUpdates, 1}, {"i16", "xchg add nand", 2}, {"i64", integerUpdates, 8},
		{"i128", integerUpdates, 16}, {"i256", "xchg add umax", 32}, {"ptr", "xchg", 8},
		{"float", "xchg " + floatUpdates, 4}, {"double", "xchg fadd", 8},
		{"<2 x float>", floatUpdates, 8}, {"<2 x double>", "fadd fmin", 16}, {"<8 x float>", "fsub", 32},
	} {
		list := []string{
			"%r = load atomic T, ptr %p acquire",
			"store atomic T %x, ptr %p release",
			"store atomic T %x, ptr %p seq_cst",
		}
		if c.typ[0] == '<' {
			list = nil // clang crashes on atomic loads of vectors
		}
		for update := range strings.FieldsSeq(c.updates) {
			list = append(list, "%r = atomicrmw "+update+" ptr %p, T %x seq_cst")
		}
		if c.typ[0] == 'i' || c.typ == "ptr" {
			list = append(list, "%pair = cmpxchg ptr %p, T %x, T %y acq_rel monotonic")
		}
		for _, align := range slices.Compact([]int{c.size, (c.size + 1) / 2}) {
			for _, instruction := range list {
				types = append(types, c.typ)
				instructions = append(instructions, fmt.Sprintf("%s, align %d", instruction, align))
			}
		}
	}
	return types, instructions
}

func atomicModule(table, attributes string) []byte {
	var text strings.Builder
	var names []string
	types, instructions := atomicCases()
	for i, instruction := range instructions {
		body := "%x = load T, ptr %a, align 1\n%y = load T, ptr %b, align 1\n" + instruction + "\n"
		if strings.HasPrefix(instruction, "%pair") {
			body += "%r = extractvalue {T, i1} %pair, 0\n%ok = extractvalue {T, i1} %pair, 1\n" +
				"%flag = zext i1 %ok to i8\nstore i8 %flag, ptr %b\n"
		}
		if instruction[0] == '%' {
			body += "store T %r, ptr %a, align 1\n"
		}
		fmt.Fprintf(&text, "define internal void @case%d(ptr %%p, ptr %%a, ptr %%b) %s {\n%sret void\n}\n",
			i, attributes, strings.ReplaceAll(body, "T", types[i]))
		names = append(names, fmt.Sprintf("ptr @case%d", i))
	}
	fmt.Fprintf(&text, "@%s = constant [%d x ptr] [%s, ptr null]\n", table, len(names)+1, strings.Join(names, ", "))
	return []byte(text.String())
}

// The bytes make no NaN, whose payload a compiler may choose.
const atomicDriver = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
extern void (*const ours[])(void *, void *, void *), (*const theirs[])(void *, void *, void *);
int main(void) {
  for (int i = 0; ours[i]; i++)
    for (int round = 0; round < 20; round++) {
      _Alignas(64) unsigned char a[3][64], b[3][64];
      for (int k = 0; k < sizeof a; k++) a[k / 64][k % 64] = rand() & 0xef;
      if (round % 2) memcpy(a[1], a[0], 64);
      memcpy(b, a, sizeof a);
      ours[i](a[0], a[1], a[2]), theirs[i](b[0], b[1], b[2]);
      if (memcmp(a, b, sizeof a)) { printf("case%d differs\n", i); break; }
    }
}
`

var caseOrAtomicCall = regexp.MustCompile(`(?m)^case\d+:|__atomic_\w+`)

// libatomicCalls maps each function of an assembly file to the last function of libatomic that it names.
func libatomicCalls(assembly string) map[string]string {
	calls, function := map[string]string{}, ""
	for _, word := range caseOrAtomicCall.FindAllString(assembly, -1) {
		if strings.HasPrefix(word, "case") {
			function = word
		} else {
			calls[function] = word
		}
	}
	return calls
}

// TestAtomics holds results against LLVM's, and calls too: code that takes libatomic's locks
// is not atomic beside code that does not.
func TestAtomics(t *testing.T) {
	clang := testenv.Tool(t, "clang-22")
	for _, c := range []struct {
		cpu      cpu.Features
		features string
	}{{cpu.Baseline, ""}, {cpu.Baseline, "+cx16"}, {cpu.V2, ""}, {cpu.V2, "-cx16"}, {cpu.V3, ""}} {
		t.Run(c.cpu.String()+c.features, func(t *testing.T) {
			t.Parallel()
			testenv.NeedCPU(t, c.cpu|cpu.V2)
			dir, attributes := t.TempDir(), fmt.Sprintf(`"target-cpu"="%v" "target-features"=%q`, c.cpu, c.features)
			theirs := writeFile(t, filepath.Join(dir, "theirs.ll"), atomicModule("theirs", attributes))
			testenv.Run(t, dir, clang, "-w", "-S", "-O1", "-fno-addrsig", theirs)
			source, options := atomicModule("ours", attributes), pipeline.Options{CPU: c.cpu, Level: 2, Assembly: true}
			driver := writeFile(t, filepath.Join(dir, "main.c"), []byte(atomicDriver))
			if out := compileAndRun(t, source, options, driver, filepath.Join(dir, "theirs.s"), "-latomic"); out != "" {
				t.Error(out)
			}
			got := libatomicCalls(assemblyOf(t, source, options))
			want := libatomicCalls(string(testenv.ReadFile(t, filepath.Join(dir, "theirs.s"))))
			types, instructions := atomicCases()
			for i, instruction := range instructions {
				if name := fmt.Sprintf("case%d:", i); got[name] != want[name] {
					t.Errorf("%s of %s calls %q, not %q", instruction, types[i], got[name], want[name])
				}
			}
		})
	}
}

func assemblyOf(t *testing.T, source []byte, options pipeline.Options) string {
	t.Helper()
	unit, err := pipeline.ReadLLVM("test.ll", source, options)
	if err == nil {
		err = unit.Compile()
	}
	var out bytes.Buffer
	if err == nil {
		err = obj.WriteAssembly(&out, &unit.Module.File)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var accessThroughArgument = regexp.MustCompile(`(?m)^\t(\w+)\s.*?(\d*)\(%rdi\)`)

// A volatile access takes the fewest instructions, in the order of its bytes, whether or not its value is used.
func TestVolatileAccessesStayWhole(t *testing.T) {
	for typ, want := range map[string]string{
		"i16": "movzwl movw", "i32": "movl movl", "i64": "movq movq", "double": "movsd movsd",
		"x86_fp80": "fldt fstpt", "<4 x float>": "movups movups", "<2 x i8>": "movzwl movw",
		"i24": "movzwl movzbl+2 movw movb+2", "i128": "movq movq+8 movq movq+8",
		"<8 x i32>": "movups movups+16 movups movups+16", "{i32, i64}": "movl movq+8 movl movq+8",
	} {
		source := strings.ReplaceAll("define void @f(ptr %p, ptr %q) {\n%unused = load volatile T, ptr %p\n"+
			"%x = load T, ptr %q\nstore volatile T %x, ptr %p\nret void\n}\n", "T", typ)
		var got []string
		assembly := assemblyOf(t, []byte(source), pipeline.Options{Level: 2, Assembly: true})
		for _, access := range accessThroughArgument.FindAllStringSubmatch(assembly, -1) {
			got = append(got, strings.TrimSuffix(access[1]+"+"+access[2], "+"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s is accessed by %v, not %s", typ, got, want)
		}
	}
}
