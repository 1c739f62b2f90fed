package ssi_test

import (
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
)

var programs = flag.Uint64("programs", 400, "how many random programs to check")

const variables = 4

// generator writes a function of narrow variables, in which tests often decide one another.
// Control may go anywhere, and each jump back uses up fuel.
type generator struct {
	*rand.Rand
	body     *strings.Builder
	values   []string // the variables, then the fuel
	temps    int
	incoming [][][]string // by block and variable: a phi's pairs
}

func (g *generator) emit(format string, args ...any) string {
	g.temps++
	fmt.Fprintf(g.body, "  %%t%d = %s\n", g.temps, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%t%d", g.temps)
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }
func (g *generator) variable() string              { return g.values[g.IntN(variables)] }
func (g *generator) constant() string {
	return g.pick("0", "0", "1", "1", "-1", "2", "3", "7", "15", "100", "127", "-128", "-5")
}
func (g *generator) operand() string { return g.pick(g.variable(), g.constant()) }

func (g *generator) comparison() string {
	x := g.variable()
	if g.IntN(4) == 0 {
		x = g.emit("add i8 %s, %s", x, g.pick("1", "-1", g.constant()))
	}
	cond, y := g.pick("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"), g.operand()
	if g.IntN(6) == 0 {
		extend := func(v string) string { return g.emit("%s i8 %s to i32", g.pick("zext", "sext"), v) }
		return g.emit("icmp %s i32 %s, %s", cond, extend(x), extend(y))
	}
	return g.emit("icmp %s i8 %s, %s", cond, x, y)
}

func (g *generator) condition() string {
	if g.IntN(5) == 0 {
		return g.emit("%s i1 %s, %s", g.pick("and", "or"), g.comparison(), g.comparison())
	}
	return g.comparison()
}

func (g *generator) value(old string) string {
	switch g.IntN(12) {
	case 0:
		return g.constant()
	case 1:
		return g.emit("%s i8 %s, %s", g.pick("sdiv", "srem", "udiv", "urem", "ashr", "lshr", "shl"), g.variable(), g.pick("2", "3", "7"))
	case 2:
		return g.emit("%s i8 %s, %s", g.pick("udiv", "urem"), g.variable(), g.emit("or i8 %s, 1", g.variable()))
	case 3:
		return g.emit("select i1 %s, i8 %s, i8 %s", g.condition(), g.operand(), g.operand())
	case 4:
		return g.emit("call i8 @llvm.%s.i8(i8 %s, i8 %s)", g.pick("smin", "smax", "umin", "umax"), g.variable(), g.operand())
	case 5:
		return g.emit("trunc i32 %s to i8", g.emit("lshr i32 %s, 4", g.emit("sext i8 %s to i32", g.variable())))
	case 6:
		fmt.Fprintf(g.body, "  store i8 %s, ptr %s\n", g.variable(), g.pick("@a", "@b"))
		return g.emit("load i8, ptr %s", g.pick("@a", "@b"))
	case 7, 8:
		return g.emit("add i8 %s, %s", old, g.pick("1", "-1"))
	}
	return g.emit("%s i8 %s, %s", g.pick("add", "sub", "mul", "and", "and", "or", "xor"), g.variable(), g.operand())
}

// edge records what flows from one block to another, and returns the label.
func (g *generator) edge(from string, to int) string {
	for i, v := range g.values {
		g.incoming[to][i] = append(g.incoming[to][i], fmt.Sprintf("[%s, %%%s]", v, from))
	}
	return fmt.Sprintf("label %%b%d", to)
}

func (g *generator) block(b, last int) {
	for range g.IntN(3) {
		i := g.IntN(variables)
		g.values[i] = g.value(g.values[i])
	}
	label, other := fmt.Sprint("b", b), min(b+2+g.IntN(3), last)
	switch cond := g.condition(); {
	case g.IntN(4) == 0:
		g.values[variables] = g.emit("add i8 %s, -1", g.values[variables])
		cond = g.emit("and i1 %s, %s", cond, g.emit("icmp sgt i8 %s, 0", g.values[variables]))
		g.values[variables] = g.emit("call i8 @llvm.smax.i8(i8 %s, i8 0)", g.values[variables])
		fmt.Fprintf(g.body, "  br i1 %s, %s, %s\n", cond, g.edge(label, max(0, b-g.IntN(4))), g.edge(label, b+1))
	case other == b+1 || g.IntN(6) == 0:
		fmt.Fprintf(g.body, "  br %s\n", g.edge(label, b+1))
	case g.IntN(8) == 0:
		fmt.Fprintf(g.body, "  switch i8 %s, %s [i8 %s, %s]\n", g.variable(), g.edge(label, other), g.constant(), g.edge(label, b+1))
	default:
		fmt.Fprintf(g.body, "  br i1 %s, %s, %s\n", cond, g.edge(label, b+1), g.edge(label, other))
	}
}

func randomProgram(r *rand.Rand) string {
	last := 2 + r.IntN(14)
	g := &generator{Rand: r, values: []string{"%x", "%y", "%z", "0", "20"}}
	for range last + 1 {
		g.incoming = append(g.incoming, make([][]string, variables+1))
	}
	var out strings.Builder
	out.WriteString("@a = global i8 0\n@b = global i8 0\n")
	for _, name := range []string{"smin", "smax", "umin", "umax"} {
		fmt.Fprintf(&out, "declare i8 @llvm.%s.i8(i8, i8)\n", name)
	}
	fmt.Fprintf(&out, "define i64 @f(i8 %%x, i8 %%y, i8 %%z) {\nentry:\n  br %s\n", g.edge("entry", 0))
	bodies := make([]strings.Builder, last+1)
	for b := range bodies {
		for i := range g.values {
			g.values[i] = fmt.Sprintf("%%v%d.%d", i, b)
		}
		if g.body = &bodies[b]; b < last {
			g.block(b, last)
		}
	}
	sum := "0"
	for _, v := range slices.Concat(g.values, []string{g.emit("load i8, ptr @a"), g.emit("load i8, ptr @b")}) {
		sum = g.emit("add i64 %s, %s", g.emit("mul i64 %s, 257", sum), g.emit("sext i8 %s to i64", v))
	}
	fmt.Fprintf(g.body, "  ret i64 %s\n}\n", sum)
	for b := range bodies {
		fmt.Fprintf(&out, "b%d:\n", b)
		for i, pairs := range g.incoming[b] {
			fmt.Fprintf(&out, "  %%v%d.%d = phi i8 %s\n", i, b, strings.Join(pairs, ", "))
		}
		out.WriteString(bodies[b].String())
	}
	return out.String()
}

func results(t *testing.T, source string, level int, seed uint64) (all []int64) {
	unit, err := pipeline.ReadLLVM("random.ll", []byte(source), pipeline.Options{Level: level, Verify: true, StopAfter: "optimize"})
	if err == nil {
		err = unit.Compile()
	}
	if err != nil {
		t.Fatalf("seed %d: %v in\n%s", seed, err, source)
	}
	machine, err := interp.New(unit.Module)
	if err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(seed, 1))
	argument := func() *big.Int {
		return big.NewInt(int64(int8([]int{0, 0, 127, r.IntN(256)}[r.IntN(4)] + r.IntN(7) - 3)))
	}
	for range 60 {
		got, err := machine.Call(t.Context(), unit.Module.Functions[0], argument(), argument(), argument())
		if err != nil {
			t.Fatalf("seed %d: %v in\n%s", seed, err, source)
		}
		all = append(all, got[0].Int64())
	}
	return all
}

func TestRandomControlFlowKeepsItsResults(t *testing.T) {
	for seed := range *programs {
		source := randomProgram(rand.New(rand.NewPCG(seed, 0)))
		if !slices.Equal(results(t, source, 0, seed), results(t, source, 2, seed)) {
			t.Fatalf("seed %d: -O2 changes the results of\n%s", seed, source)
		}
	}
}
