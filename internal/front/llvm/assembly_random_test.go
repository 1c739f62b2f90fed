package llvm_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pablo/internal/testing/testenv"
)

var statements = flag.Int("statements", 60, "how many random statements TestRandomAssembly tries")

// randomStatement writes a function that gives zero if its statement, which uses up to all 14 registers that a frame
// always leaves, gets each input, delivers each output, and spoils nothing else.
func randomStatement(r *rand.Rand, name string) string {
	free := strings.Fields("rax rbx rcx rdx rsi rdi r8 r9 r10 r11 r12 r13 r14 r15")
	r.Shuffle(len(free), func(i, j int) { free[i], free[j] = free[j], free[i] })
	var body strings.Builder
	var outputs, inputs, args, clobbers []string
	var early, reads, late []string // the lines of the text; input i is @i@ until the outputs are counted
	var want []int                  // by output
	const values = 6
	wantSum := 0
	addInput := func(constraint string) (value int) {
		value = r.IntN(values)
		inputs, args = append(inputs, constraint), append(args, fmt.Sprintf("i64 %%v%d", value))
		return 100 + value
	}
	for _, register := range free[:len(free)-r.IntN(3)*r.IntN(6)] {
		place, out := "r", len(outputs)
		if r.IntN(3) == 0 {
			place = "{" + register + "}"
		}
		switch kind := r.IntN(7); kind {
		case 0:
			clobbers, early = append(clobbers, "~{"+register+"}"), append(early, "movq $$-1, %"+register)
		case 1:
			outputs, want = append(outputs, "=&"+place), append(want, out)
			early = append(early, fmt.Sprintf("movq $$%d, $%d", out, out))
		case 2:
			outputs, want = append(outputs, "=&"+place), append(want, addInput(fmt.Sprint(out))+1)
			early = append(early, fmt.Sprintf("incq $%d", out))
		case 3:
			outputs, want = append(outputs, "="+place), append(want, addInput(fmt.Sprint(out))+2)
			late = append(late, fmt.Sprintf("addq $$2, $%d", out))
		default:
			// An input that is read in time, and perhaps an output that may take its register.
			reads = append(reads, fmt.Sprintf("addq @%d@, sum(%%rip)", len(inputs)))
			if wantSum += addInput(place); kind > 4 {
				outputs, want = append(outputs, "="+place), append(want, -out)
				late = append(late, fmt.Sprintf("movq $$%d, $%d", -out, out))
			}
		}
	}
	text := strings.Join(slices.Concat([]string{"movq $$0, sum(%rip)"}, early, reads, late), `\0A`)
	for i := range inputs {
		text = strings.ReplaceAll(text, fmt.Sprintf("@%d@", i), fmt.Sprint("$", len(outputs)+i))
	}
	attrs := [...]string{"", `"frame-pointer"="all"`}[r.IntN(2)]
	fmt.Fprintf(&body, "define internal i64 @%s() noinline %s {\n", name, attrs)
	for i := range values {
		fmt.Fprintf(&body, "%%at%d = getelementptr i64, ptr @values, i64 %[1]d\n", i)
		fmt.Fprintf(&body, "%%v%d = load volatile i64, ptr %%at%[1]d\n", i)
	}
	result := "{" + strings.Join(slices.Repeat([]string{"i64"}, len(outputs)), ", ") + "}"
	fmt.Fprintf(&body, "%%r = call %s asm sideeffect \"%s\", \"%s\"(%s)\n", result, text,
		strings.Join(slices.Concat(outputs, inputs, clobbers, []string{"~{memory}"}), ","), strings.Join(args, ", "))
	fmt.Fprintf(&body, "%%sum = load i64, ptr @sum\n%%wrong0 = xor i64 %%sum, %d\n", wantSum)
	checks := 0
	check := func(value string, want int) {
		checks++
		fmt.Fprintf(&body, "%%x%d = xor i64 %s, %d\n", checks, value, want)
		fmt.Fprintf(&body, "%%wrong%d = or i64 %%wrong%d, %%x%[1]d\n", checks, checks-1)
	}
	for i, value := range want {
		fmt.Fprintf(&body, "%%r%d = extractvalue %s %%r, %[1]d\n", i, result)
		if r.IntN(4) > 0 {
			check(fmt.Sprintf("%%r%d", i), value)
		}
	}
	for i := range r.IntN(values) {
		check(fmt.Sprintf("%%v%d", i), 100+i)
	}
	fmt.Fprintf(&body, "ret i64 %%wrong%d\n}\n", checks)
	return body.String()
}

func TestRandomAssembly(t *testing.T) {
	testenv.NeedELF(t)
	t.Parallel()
	source := "@sum = hidden global i64 0\n" +
		"@values = global [6 x i64] [i64 100, i64 101, i64 102, i64 103, i64 104, i64 105]\n"
	main := "define i32 @main() {\n%all0 = add i64 0, 0\n"
	for i := range *statements {
		source += randomStatement(rand.New(rand.NewPCG(uint64(i), 0)), fmt.Sprint("f", i))
		main += fmt.Sprintf("%%r%d = call i64 @f%[1]d()\n%%all%d = or i64 %%all%[1]d, %%r%[1]d\n", i, i+1)
	}
	main += fmt.Sprintf("%%wrong = icmp ne i64 %%all%d, 0\n", *statements)
	main += "%status = zext i1 %wrong to i32\nret i32 %status\n}\n"
	directives{}.run(t, []byte(source+main))
}
