package vectorize_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// scalar is a type of C.
type scalar struct {
	name string
	size int
	kind byte // i, f or d
}

var scalars = []scalar{
	{"uint8_t", 1, 'i'}, {"int8_t", 1, 'i'}, {"uint16_t", 2, 'i'}, {"int16_t", 2, 'i'}, {"uint32_t", 4, 'i'},
	{"int32_t", 4, 'i'}, {"uint64_t", 8, 'i'}, {"int64_t", 8, 'i'}, {"float", 4, 'f'}, {"double", 8, 'd'},
}

// array is one of the three that a loop takes. The first is written.
type array struct {
	scalar
	name          string
	stride, extra int
	backward      bool
	wraps         bool // its index is a byte that starts at k
}

// touched describes the array to the driver. One whose index wraps has the same size at any trip count.
func (a array) touched() array {
	if a.wraps {
		a.stride, a.extra = 0, 255*a.stride+a.extra
	}
	return a
}

// loop writes one random function. Its floats stay small multiples of a quarter, so sums are exact in any order.
type loop struct {
	*rand.Rand
	arrays             [3]array
	belowM, mayOverlap int
	guarded            bool // the statement at hand runs only if i < m
	locals             []string
	declarations, body strings.Builder
	results            []string

	// While fields are written alike, each loads its own neighbour, and strays picks where it differs from the others.
	field  int
	strays *rand.Rand
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomLoops gives a file of C, which names its table TABLE.
func randomLoops(r *rand.Rand, count int) string {
	var functions, table strings.Builder
	for i := range count {
		l := loop{Rand: r, belowM: pick(r, -1, -1, 0, 1)}
		functions.WriteString(l.function(fmt.Sprint("loop", i)))
		a, b, c := l.arrays[0].touched(), l.arrays[1].touched(), l.arrays[2].touched()
		fmt.Fprintf(&table, `{"loop%d", loop%[1]d, "%c%c%c", {%d, %d, %d}, {%d, %d, %d}, {%d, %d, %d}, %d, %d},`+"\n",
			i, a.kind, b.kind, c.kind, a.size, b.size, c.size, a.stride, b.stride, c.stride,
			a.extra, b.extra, c.extra, l.belowM, l.mayOverlap)
	}
	return `#include <stdint.h>
#define MIN(x, y) ({ __auto_type p = (x); __auto_type q = (y); p < q ? p : q; })
#define MAX(x, y) ({ __auto_type p = (x); __auto_type q = (y); p > q ? p : q; })
struct Test { const char *name; void *loop; char kinds[4]; int size[3], stride[3], extra[3], below_m, may_overlap; };
` + functions.String() + "const struct Test TABLE[] = {\n" + table.String() + "{0}};\n"
}

func (l *loop) function(name string) string {
	qualifier, common := pick(l.Rand, "", "restrict"), pick(l.Rand, scalars...)
	var params []string
	for i := range l.arrays {
		a := &l.arrays[i]
		*a = array{scalar: pick(l.Rand, common, common, pick(l.Rand, scalars...)), name: "abc"[i:][:1]}
		a.stride, a.backward = pick(l.Rand, 1, 1, 1, 1, 1, 2, 2, 3, 4, 5, 6, 9), l.IntN(6) == 0 && i != l.belowM
		a.wraps = l.IntN(6) == 0
		if a.size == 8 {
			a.stride = min(a.stride, 6)
		}
		// Arrays overlap only where strict aliasing allows it, and floats do not grow from one iteration to the next.
		if first := l.arrays[0]; i > 0 && qualifier == "" && a.kind == 'i' && first.kind == 'i' && a.size == first.size {
			l.mayOverlap = i
		}
		params = append(params, fmt.Sprintf("%s *%s %s", a.scalar.name, qualifier, a.name))
	}
	for range 1 + l.IntN(3) {
		l.statement(2)
	}
	head := pick(l.Rand, "for (int i = 0; i < n; i++)", "for (long i = 0; i != n; i++)", "for (int i = n - 1; i >= 0; i--)",
		"for (unsigned i = 0; i < n; i++)", "for (uint8_t j = k, i = 0; i < MIN(n, 255); i++, k = j++)")
	exit := pick(l.Rand, "", "", "", "", "if (i >= m) return 7;\n", "if (k == 3) break;\n")
	return fmt.Sprintf("static uint64_t %s(%s, int n, int m, uint8_t k) {\nuint8_t start = k;\n%s%s {\n%s%s}\nreturn %s;\n}\n", name,
		strings.Join(params, ", "), &l.declarations, head, exit, &l.body, strings.Join(append(l.results, "0"), " + 31 * "))
}

// element is one of an array's that this iteration may touch.
func (l *loop) element(a *array, field int) string {
	a.extra = max(a.extra, field+1)
	if a.wraps {
		return fmt.Sprintf("%s[%dL * (uint8_t)(i + start) + %d]", a.name, a.stride, field)
	}
	if a.backward {
		return fmt.Sprintf("%s[%d * (n - 1 - i) + %d]", a.name, a.stride, field)
	}
	return fmt.Sprintf("%s[%d * i + %d]", a.name, a.stride, field)
}

func (l *loop) load() string {
	i := l.IntN(len(l.arrays))
	if a := &l.arrays[i]; (i != l.belowM || l.guarded) && (i > 0 || a.kind == 'i') {
		element := l.element(a, l.field+l.IntN(a.stride+l.IntN(2)*l.IntN(4)))
		if a.kind != 'i' {
			return "(int)" + element
		}
		return element
	}
	return l.load()
}

func (l *loop) integer(depth int) string {
	usual := l.expression(depth)
	if l.strays == nil || l.strays.IntN(16) != 0 {
		return usual
	}
	alike := l.Rand
	defer func() { l.Rand = alike }()
	l.Rand = l.strays
	return l.expression(l.IntN(2))
}

func (l *loop) expression(depth int) string {
	if depth == 0 {
		leaves := append([]string{l.load(), l.load(), l.load(), l.load(), "i", "k", "3", "255"}, l.locals...)
		return pick(l.Rand, leaves...)
	}
	x, y := l.integer(depth-1), l.integer(l.IntN(depth))
	switch l.IntN(14) {
	case 0:
		return fmt.Sprintf("(%s %s %d)", x, pick(l.Rand, "/", "%"), pick(l.Rand, 2, 3, 7, 10, 16, 255, 1000))
	case 1:
		return fmt.Sprintf("(%s %s %s)", x, pick(l.Rand, ">>", ">>", "<<"), pick(l.Rand, "1", "4", "8", "16", "("+y+" & 7)"))
	case 2:
		return fmt.Sprintf("(%s ? %s : %s)", l.condition(), x, y)
	case 3:
		return fmt.Sprintf("(%s)%s", pick(l.Rand, scalars[:8]...).name, x)
	case 4:
		limits := pick(l.Rand, "255), 0", "127), -128", "65535), 0", "32767), -32768", "200), 3")
		return fmt.Sprintf("MAX(MIN(%s %s %s, %s)", x, pick(l.Rand, "+", "-"), y, limits)
	case 5:
		return fmt.Sprintf(pick(l.Rand, "((%s + %s + 1) >> 1)", "(%s * %s >> 16)", "MAX(%s - %s, -(%[1]s - %[2]s))"), x, y)
	case 6:
		if table := &l.arrays[2]; table.kind == 'i' {
			table.extra = max(table.extra, 16)
			return fmt.Sprintf("c[%s & 15]", x)
		}
	case 7:
		return fmt.Sprintf(pick(l.Rand, "__builtin_popcountl(%s)", "(int)((float)(int16_t)%s * .5f)"), x)
	case 8:
		const blend = "({ int w = (%s)%s; (%s)%s * w + (%[3]s)%[5]s * (%d - w); })"
		weight, value := pick(l.Rand, scalars[:3]...).name, pick(l.Rand, scalars[:4]...).name
		mixed := fmt.Sprintf(blend, weight, l.load(), value, x, y, pick(l.Rand, 127, 255, 256))
		return "(" + mixed + pick(l.Rand, " / 255)", " >> 8)")
	case 9:
		return fmt.Sprintf(pick(l.Rand, "__builtin_bswap16(%s)", "__builtin_bswap32(%s)",
			"(int)((float)(uint32_t)%s * .25f)", "(int)((double)(uint32_t)%s * .25)"), x)
	}
	return fmt.Sprintf("(%s %s %s)", x, pick(l.Rand, "+", "+", "-", "*", "&", "|", "^"), y)
}

func (l *loop) real() string {
	if i := 1 + l.IntN(2); l.arrays[i].kind != 'i' && (i != l.belowM || l.guarded) {
		x := l.element(&l.arrays[i], l.IntN(l.arrays[i].stride))
		return fmt.Sprintf(pick(l.Rand, "%s", "%s * %[1]s", "__builtin_floor(%s)", "__builtin_fabs(%s) + 1", "%s - k"), x)
	}
	return fmt.Sprintf("(float)(int8_t)%s", l.integer(1))
}

func (l *loop) condition() string {
	test := fmt.Sprintf("%s %s %s", l.integer(l.IntN(2)), pick(l.Rand, "<", ">=", "==", "!=", "&"), l.integer(0))
	switch l.IntN(6) {
	case 0:
		return fmt.Sprintf("(%s %s %s)", test, pick(l.Rand, "&&", "||"), l.condition())
	case 1:
		return fmt.Sprintf("(%s > 1)", l.real())
	}
	return "(" + test + ")"
}

func (l *loop) statement(depth int) {
	out, variable := &l.body, fmt.Sprint("v", len(l.results))
	declare := func(t, start string) {
		fmt.Fprintf(&l.declarations, "%s %s = %s;\n", t, variable, start)
		l.results = append(l.results, "(uint64_t)(int64_t)"+variable)
	}
	switch kind := l.IntN(12); {
	case kind == 10 && depth > 0:
		l.cases(depth)
	case kind == 11:
		test := l.condition()
		declare("_Bool", pick(l.Rand, "0", "1"))
		fmt.Fprintf(out, "%s %s= !%s;\n", variable, pick(l.Rand, "&", "|", "^"), test)
	case kind < 3 && depth > 0:
		locals, guarded := l.locals, l.guarded
		if l.belowM >= 0 && !guarded {
			out.WriteString("if (i < m) {\n")
			l.guarded = true
		} else {
			fmt.Fprintf(out, "if %s {\n", l.condition())
		}
		l.statement(depth - 1)
		if l.locals, l.guarded = locals, guarded; l.IntN(2) == 0 {
			out.WriteString("} else {\n")
			l.statement(depth - 1)
		}
		l.locals = locals
		out.WriteString("}\n")
	case kind < 7 && (l.belowM != 0 || l.guarded):
		l.stores()
	case kind == 7:
		value := l.real()
		declare(pick(l.Rand, "float", "double"), "k")
		fmt.Fprintf(out, pick(l.Rand, "%s += %s;\n", "%s -= %s;\n", "%s = MAX(%[1]s, %s);\n", "%s = MIN(%s, %[1]s);\n"), variable, value)
	case kind == 8:
		value := l.integer(1)
		declare(pick(l.Rand, scalars[:8]...).name, "k")
		fmt.Fprintf(out, "int before%s = %[1]s; %[1]s = %s;\n", variable, pick(l.Rand, value, "i", "1"))
		l.locals = append(l.locals, "before"+variable)
	default:
		value := l.integer(l.IntN(3))
		declare(pick(l.Rand, scalars[:8]...).name, "k")
		update := pick(l.Rand, "%s += %s", "%s += %s", "%s -= %s", "%s *= %s | 1", "%s ^= %s", "%s |= %s", "%s = MIN(%[1]s, %s)")
		fmt.Fprintf(out, update+";\n", variable, value)
	}
}

// cases writes a switch, in which some labels share a statement and some fall through.
func (l *loop) cases(depth int) {
	labels, locals := []string{"case 0", "case 1", "case 3", "case -1", "case 255", "case 257", "default"}, l.locals
	l.Shuffle(len(labels), func(i, j int) { labels[i], labels[j] = labels[j], labels[i] })
	fmt.Fprintf(&l.body, "switch (%s%s) {\n", l.integer(l.IntN(2)), pick(l.Rand, "", " & 3", " % 4"))
	for _, label := range labels[:2+l.IntN(3)] {
		l.body.WriteString(label + ": {\n")
		if l.IntN(4) > 0 {
			l.statement(depth - 1)
		}
		l.locals = locals
		l.body.WriteString(pick(l.Rand, "}\n", "} break;\n", "} break;\n"))
	}
	l.body.WriteString("}\n")
}

// stores writes some fields of the first array, often alike, so that straight code is packed too.
func (l *loop) stores() {
	a, alike, seed := &l.arrays[0], l.IntN(2) == 0, l.Uint64()
	outer := l.Rand
	for field := range a.stride {
		if !alike && outer.IntN(4) == 0 && a.stride > 1 {
			continue
		}
		if alike {
			l.Rand, l.field, l.strays = rand.New(rand.NewPCG(seed, 0)), field, outer
		}
		value := l.real()
		if a.kind == 'i' {
			value = l.integer(l.IntN(3))
		}
		if b := &l.arrays[1]; alike && b.kind == a.kind && (l.belowM != 1 || l.guarded) {
			value = l.element(b, field^int(seed&1)) + pick(l.Rand, " + ", " - ") + value
		}
		fmt.Fprintf(&l.body, "%s = %s;\n", l.element(a, field), value)
	}
	l.Rand, l.field, l.strays = outer, 0, nil
}
