package gvn

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pablo/graph"
	"pablo/internal/testing/testenv"
)

// Wherever a rule's pattern is defined and its conditions hold, its result is defined and the same.
func TestIntegerRulesAreProved(t *testing.T) {
	for name, verdict := range prove(t, sections()) {
		if verdict != proved {
			t.Errorf("%q is %s", name, verdict)
		}
	}
}

func TestProverCatchesWrongRules(t *testing.T) {
	wrong := []rule{
		{"wrong result", sub(x, sub(x, y)), neg(y), nil},
		{"flag kept wrongly", add(add(x, c), d), add(x, c.plus(d)).with(flagsOf(self).and(flagsOf(lhs))), nil},
		{"flag not asked for", ashr(shl(x, c), c), x, nil},
		{"missing condition", ashr(x, y), lshr(x, y), nil},
		{"wrong only at 64 bits", shl(x, c), zero, where(number(7).below(c))},
		{"wrong for one pair", shl(shl(x, c), d), zero, where(c.is(number(40)), d.is(number(23)))},
		{"poison let through", choose(z, x, zero), and(sext(z), x), where(width.isNot(one))},
		{"new trap", mul(x, zero), urem(x, x), nil},
		{"use count as a fact", add(x, y), x, where(sole(y))},
	}
	vacuous := rule{"vacuous", add(x, c), x, where(c.less(zero), zero.less(c))}
	verdicts := prove(t, []section{{words, append(wrong, vacuous)}})
	for _, r := range wrong {
		if !strings.HasPrefix(verdicts[r.name], refuted) {
			t.Errorf("%q is %s", r.name, verdicts[r.name])
		}
	}
	if verdicts[vacuous.name] != neverApplies {
		t.Errorf("%q is %s", vacuous.name, verdicts[vacuous.name])
	}
}

const (
	proved       = "proved"
	refuted      = "refuted"
	neverApplies = "never applicable"
)

// prove gives a verdict on each rule about integers.
func prove(t *testing.T, sections []section) map[string]string {
	z3 := testenv.Tool(t, "z3")
	var script strings.Builder
	var asked []question
	verdicts := map[string]string{}
	for _, s := range sections {
		for _, r := range s.rules {
			isForeign := func(op graph.Op) bool { return op >= graph.FAdd } // floats, vectors and IsConstant
			if s.domain&integers == 0 || uses(r.pattern, 0, isForeign) {
				continue
			}
			verdicts[r.name] = neverApplies
			for pick := range choices {
				asked = append(asked, ask(&script, &r, s.domain, pick)...)
			}
		}
	}
	file := filepath.Join(t.TempDir(), "rules.smt2")
	if err := os.WriteFile(file, []byte(prelude+script.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	answers := strings.Fields(testenv.Run(t, "", z3, file))
	if len(answers) != len(asked) {
		t.Fatalf("%d answers to %d questions", len(answers), len(asked))
	}
	for n, q := range asked {
		switch answer := answers[n]; {
		case q.isPremise:
			if answer == "sat" && verdicts[q.rule] == neverApplies {
				verdicts[q.rule] = proved
			}
		case answer == "sat":
			verdicts[q.rule] = refuted + " for " + q.instance
		case answer != "unsat":
			verdicts[q.rule] = answer + " for " + q.instance
		}
	}
	t.Logf("%d rules, %d questions", len(verdicts), len(asked))
	return verdicts
}

type question struct {
	rule, instance string
	isPremise      bool // whether the rule can apply, rather than whether it can be wrong
}

// ask writes the questions about the instance of r that pick chooses, if there is one.
func ask(script *strings.Builder, r *rule, within domain, pick func(int) int) []question {
	g := graph.New(nil, 0)
	defer g.Release()
	q := &query{
		values: map[graph.Node]symbolic{}, numbers: map[*term]string{},
		flags: map[graph.Node]string{}, conds: map[graph.Node]string{},
	}
	q.instance = instance{match: match{g: g}, pick: pick, leaf: q.unknown, node: q.patternNode}
	q.variant = &variant{rule: r, member: pick(r.members())}
	q.types = proofTypes(q.variant, within)
	root := q.root(within)
	if root == graph.None || g.Op(root) >= graph.FAdd {
		return nil
	}
	for _, condition := range r.where {
		if isAboutTypes(condition) && q.number(condition) == 0 {
			return nil
		}
		q.assume(isSet(q.numberOf(condition), 64))
	}
	want := q.values[root]
	q.assume(sexp("not", sexp(append([]string{"or", "false"}, q.traps...)...)))
	q.traps = nil
	got := q.resultOf(r.result, g.Type(root))
	differs := sexp("and", sexp("not", want.poison), sexp("or", got.poison, sexp("distinct", got.bits, want.bits)))
	if got.width != want.width {
		differs = "true"
	}
	const solve = "simplify propagate-values solve-eqs simplify bit-blast sat"
	fmt.Fprintf(script, "(push) ; %s\n%s(check-sat-using (then %s))\n", r.name, &q.text, solve)
	fmt.Fprintln(script, sexp("assert", sexp(append([]string{"or", differs}, q.traps...)...)))
	tactic := solve
	if len(q.amounts) > 1 {
		// A solver is slow to compose two shifts, unless it takes their amounts one by one.
		for _, amount := range q.amounts {
			fmt.Fprintln(script, sexp("assert", eachAmount(amount)))
			tactic = "(or-else split-clause skip) simplify solve-eqs simplify " + tactic
		}
	}
	fmt.Fprintf(script, "(check-sat-using (then %s))\n(pop)\n", tactic)
	where := fmt.Sprintf("member %d, from %v to %v", q.member, g.Type(g.Left(root)), g.Type(root))
	return []question{{r.name, where, true}, {r.name, where, false}}
}

// eachAmount is a clause that is always true.
func eachAmount(v symbolic) string {
	cases := []string{"or", sexp("bvuge", v.bits, bitVector(v.width, v.width))}
	for amount := range v.width {
		cases = append(cases, sexp("=", v.bits, bitVector(amount, v.width)))
	}
	return sexp(cases...)
}

func isAboutTypes(t *term) bool {
	if t.kind == computed {
		return !slices.ContainsFunc(t.args, func(arg *term) bool { return !isAboutTypes(arg) })
	}
	return t.kind == literal || t.kind == typeFact || t.kind == widthFact
}

// proofTypes are the types that a rule is proved for. At 64 bits, products and quotients are beyond
// a solver. Two arithmetic shifts take it too long, as do two comparisons of any condition even at 8.
func proofTypes(v *variant, within domain) []graph.Type {
	isAShr := func(t *term) bool { return t.kind == operation && t.head(v.member).op == graph.AShr }
	isAnyComparison := func(t *term) bool { return t.cond != nil }
	switch args := v.pattern.args; {
	case uses(v.pattern, v.member, func(op graph.Op) bool { return op >= graph.Mul && op <= graph.SRem }):
		return []graph.Type{graph.I1, graph.Int(4), graph.Int(6)}
	case len(args) > 1 && isAnyComparison(args[0]) && isAnyComparison(args[1]):
		return []graph.Type{graph.I1, graph.Int(4)}
	case isAShr(v.pattern) && isAShr(args[0]):
		return []graph.Type{graph.I1, graph.I8, graph.I16}
	case within == wides:
		return []graph.Type{graph.I1, graph.I8, graph.I64, graph.I128}
	}
	return []graph.Type{graph.I1, graph.I8, graph.I64}
}

// uses reports whether some operation in t is of the given kind.
func uses(t *term, member int, kind func(graph.Op) bool) bool {
	return t.kind == operation && kind(t.head(member).op) ||
		slices.ContainsFunc(t.args, func(arg *term) bool { return uses(arg, member, kind) })
}

// choices yields a pick function once for every sequence of answers that it can give.
func choices(yield func(pick func(count int) int) bool) {
	type choice struct{ taken, count int }
	var path []choice
	for {
		depth := 0
		more := yield(func(count int) int {
			if depth++; depth > len(path) {
				path = append(path, choice{0, count})
			}
			return path[depth-1].taken
		})
		for len(path) > 0 && path[len(path)-1].taken == path[len(path)-1].count-1 {
			path = path[:len(path)-1]
		}
		if !more || len(path) == 0 {
			return
		}
		path[len(path)-1].taken++
	}
}
