package lower_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// shape is a scalar or vector type of LLVM IR.
type shape struct {
	bits, lanes int
	float       bool
}

func integer(bits int) shape { return shape{bits: bits} }

func (t shape) elem() shape { return shape{bits: t.bits, float: t.float} }

// of is a type with t's lanes and elem's elements.
func (t shape) of(elem shape) shape { return shape{elem.bits, t.lanes, elem.float} }

func (t shape) String() string {
	switch {
	case t.lanes != 0:
		return fmt.Sprintf("<%d x %v>", t.lanes, t.elem())
	case t.float:
		return map[int]string{32: "float", 64: "double", 80: "x86_fp80"}[t.bits]
	}
	return fmt.Sprintf("i%d", t.bits)
}

// suffix spells t in an intrinsic's name.
func (t shape) suffix() string {
	name := map[bool]string{false: "i", true: "f"}[t.float] + fmt.Sprint(t.bits)
	if t.lanes != 0 {
		return fmt.Sprintf("v%d%s", t.lanes, name)
	}
	return name
}

// program writes functions of three words that compute a random expression, free of poison,
// and return a hash of it. They are trees with some sharing, as the selector's patterns are.
type program struct {
	*rand.Rand
	text     strings.Builder
	declared map[string]string
	made     map[shape][]string
	count    int
	counters []string // of the loops so far, with their types; none is above 12
	block    string
	floats   bool
}

const memoryBytes = 256

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (p *program) line(format string, args ...any) { fmt.Fprintf(&p.text, "  "+format+"\n", args...) }

func (p *program) value(format string, args ...any) string {
	p.count++
	p.line("%%v%d = %s", p.count, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", p.count)
}

func (p *program) intrinsic(name string, result string, t shape, args ...string) string {
	name = "@llvm." + name + "." + t.suffix()
	var types []string
	for i, arg := range args {
		if !strings.HasPrefix(arg, "i1 ") || t == integer(1) && i == 0 {
			args[i] = t.String() + " " + arg
		}
		types = append(types, map[bool]string{true: "i1", false: t.String()}[strings.HasPrefix(args[i], "i1 ")])
	}
	p.declared[name] = fmt.Sprintf("declare %s %s(%s)\n", result, name, strings.Join(types, ", "))
	return p.value("call %s %s(%s)", result, name, strings.Join(args, ", "))
}

func (p *program) function(name string, vectors bool) {
	p.made, p.block = map[shape][]string{}, "%entry"
	fmt.Fprintf(&p.text, "define i64 @%s(i64 %%a, i64 %%b, i64 %%c) {\nentry:\n", name)
	p.line("%%m = alloca [%d x i8], align 16", memoryBytes)
	p.line("call void @fill(ptr %%m, i64 %%a, i64 %%b, i64 %%c)")
	t := p.scalarType()
	if vectors {
		t = p.vectorType()
	}
	result := p.expression(t, 1+p.IntN(4))
	if t.float {
		result = p.value("select %v %s, %v zeroinitializer, %v %s", t.of(integer(1)), p.value("fcmp uno %v %s, %[2]s", t, result), t, t, result)
	}
	if t.lanes == 0 && !t.float {
		result = p.convert(result, t, integer(64), p.IntN(2) == 0)
	} else {
		p.line("store %v %s, ptr %%m, align 16", t, result)
		result = "0"
	}
	p.line("ret i64 %s\n}", p.value("call i64 @hash(ptr %%m, i64 %s)", result))
}

func (p *program) integerType() shape {
	return integer(pick(p.Rand, 1, 8, 8, 16, 16, 32, 32, 32, 64, 64, 64, 1+p.IntN(64)))
}

func (p *program) scalarType() shape {
	if p.floats && p.IntN(4) == 0 {
		return shape{bits: pick(p.Rand, 32, 64, 80), float: true}
	}
	return p.integerType()
}

func (p *program) vectorType() shape {
	t := p.laneType()
	t.lanes = max(2, pick(p.Rand, 32, 64, 128, 128, 128, 256, 256, 512)/t.bits)
	return t
}

func (p *program) laneType() shape {
	if p.floats && p.IntN(3) == 0 {
		return shape{bits: pick(p.Rand, 32, 64), float: true}
	}
	return integer(8 << p.IntN(4))
}

// relative is a random type with as many lanes as t.
func (p *program) relative(t shape) shape {
	if t.lanes == 0 {
		return p.scalarType()
	}
	if elem := p.laneType(); elem.bits*t.lanes <= 8*memoryBytes/2 {
		return t.of(elem)
	}
	return t.of(integer(8))
}

func word(r *rand.Rand) int64 {
	bit := int64(1) << r.IntN(64)
	return pick(r, 0, 1, -1, int64(r.IntN(50)), int64(r.IntN(9)), bit, bit-1, -bit, 0xff, 0xffff, 1<<31, 1<<32-1, 1<<63-1, int64(r.Uint64()), int64(r.Uint64()))
}

func (p *program) splat(t shape, k int64) string {
	return p.constantOf(t, func() int64 { return k })
}

func (p *program) constantOf(t shape, next func() int64) string {
	if t.lanes == 0 {
		spare := max(64-t.bits, 0)
		return fmt.Sprint(next() << spare >> spare)
	}
	lanes := make([]string, t.lanes)
	for i := range lanes {
		lanes[i] = t.elem().String() + " " + p.constantOf(t.elem(), next)
	}
	return "<" + strings.Join(lanes, ", ") + ">"
}

func (p *program) constant(t shape) string {
	switch {
	case t.float:
		return p.convert(p.constant(t.of(integer(32))), t.of(integer(32)), t, true)
	case p.IntN(2) == 0:
		return p.splat(t, word(p.Rand))
	}
	return p.constantOf(t, func() int64 { return word(p.Rand) })
}

func (p *program) address(depth int) string {
	address := "%m"
	if len(p.counters) > 0 && p.IntN(2) == 0 {
		address = p.value("getelementptr i%d, ptr %%m, %s", 8<<p.IntN(3), pick(p.Rand, p.counters...))
	} else if p.IntN(2) == 0 {
		t := integer(pick(p.Rand, 32, 64))
		index := p.value("and %v %s, 7", t, p.expression(t, depth))
		address = p.value("getelementptr i%d, ptr %%m, %v %s", 8<<p.IntN(4), t, index)
	}
	return p.value("getelementptr i8, ptr %s, i64 %d", address, p.IntN(40))
}

func (p *program) leaf(t shape) string {
	switch choice := p.IntN(8); {
	case choice < 2 && len(p.made[t]) > 0:
		return pick(p.Rand, p.made[t]...)
	case choice == 2:
		return p.constant(t)
	case t.bits == 80:
		return p.convert(p.leaf(integer(64)), integer(64), t, p.IntN(2) == 0)
	case t.bits%8 == 0 && (choice < 5 || t.lanes != 0 || t.float):
		return p.value("load %v, ptr %s, align 1", t, p.address(0))
	}
	return p.convert(pick(p.Rand, "%a", "%b", "%c"), integer(64), t, false)
}

func (p *program) convert(v string, from, to shape, signed bool) string {
	var op string
	switch {
	case from == to:
		return v
	case from.float && to.float:
		op = map[bool]string{true: "fpext", false: "fptrunc"}[from.bits < to.bits]
	case to.float:
		op = map[bool]string{true: "sitofp", false: "uitofp"}[signed]
	case from.float:
		return p.floatToInt(v, from, to, signed)
	case from.bits > to.bits:
		op = "trunc"
	default:
		op = map[bool]string{true: "sext", false: "zext"}[signed]
	}
	return p.value("%s %v %s to %v", op, from, v, to)
}

// floatToInt replaces a value that is out of range by zero first.
func (p *program) floatToInt(v string, from, to shape, signed bool) string {
	words, flags := from.of(integer(64)), from.of(integer(1))
	op, low, high := "fptoui", int64(0), int64(uint64(1)<<(to.bits-1)/2*3)
	if signed {
		op, low, high = "fptosi", -1<<(to.bits-1), 1<<(to.bits-1)
	}
	above := p.value("fcmp ogt %v %s, %s", from, v, p.convert(p.splat(words, low), words, from, true))
	below := p.value("fcmp olt %v %s, %s", from, v, p.convert(p.splat(words, high), words, from, false))
	safe := p.value("select %v %s, %v %s, %[3]v zeroinitializer", flags, p.value("and %v %s, %s", flags, above, below), from, v)
	return p.value("%s %v %s to %v", op, from, safe, to)
}
