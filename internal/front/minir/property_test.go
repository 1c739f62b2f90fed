package minir_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pablo/internal/base/diag"
	"pablo/internal/front/minir"
	"pablo/regalloc"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed of the property tests")
	seedCount = flag.Uint64("seeds", 150, "how many seeds the property tests try")
)

// maxSize is more than any function needs whose constraints can be met at all.
const maxSize = 6

// smallestCase is a random function on the smallest target of a random family that has room for
// it, and on the one before that. Either may be nil.
func smallestCase(r *rand.Rand) (fitting, tooSmall *document, larger target) {
	banks := randomBanks(r)
	fn := randomFunction(r, banks)
	for size := 1; size <= maxSize; size++ {
		d := &document{Target: targetOf(banks, size), Functions: []function{fn}}
		if d.Target.suffices(&fn) {
			return d, tooSmall, targetOf(banks, size+1+r.IntN(3))
		}
		tooSmall = d
	}
	return nil, tooSmall, larger
}

func eachSeed(t *testing.T, test func(*testing.T, *rand.Rand)) {
	for seed := *firstSeed; seed < *firstSeed+*seedCount && !t.Failed(); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

// In these, only one order of a commuting instruction's operands meets its constraints.
func TestEitherOrderOfOperandsIsTried(t *testing.T) {
	for _, seed := range []uint64{1489, 1689} {
		fitting, _, _ := smallestCase(rand.New(rand.NewPCG(seed, 0)))
		checkAllocation(t, fitting, minir.Options{})
	}
}

func TestRandomFunctionsOnRandomTargets(t *testing.T) {
	var allocated, refused int
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		fitting, tooSmall, larger := smallestCase(r)
		if tooSmall != nil {
			refused++
			_, err := allocate(marshal(t, tooSmall), nil, minir.Options{})
			if fault, ok := errors.AsType[*diag.Error](err); !ok || fault.Line < 2 ||
				!strings.Contains(fault.Message, "constraints") {
				t.Fatalf("too few registers give %v for\n%s", err, marshal(t, tooSmall))
			}
		}
		if fitting == nil {
			return
		}
		allocated++
		checkAllocation(t, fitting, minir.Options{})
		checkSpilling(t, fitting)
		options := regalloc.Options{Stress: r.Uint64N(2) * r.Uint64(), Fast: r.IntN(4) == 0}
		checkAllocation(t, &document{larger, fitting.Functions}, minir.Options{Options: options, Remat: true})
	})
	t.Logf("%d functions were allocated with the fewest registers, and %d refused with fewer", allocated, refused)
	if *seedCount >= 100 && min(allocated, refused) < int(*seedCount/2) {
		t.Error("the generator makes too few of one kind")
	}
}

func mustAllocate(t *testing.T, text, original []byte, options minir.Options) []byte {
	t.Helper()
	options.Verify, options.Report = true, func(minir.Stats) {}
	result, err := allocate(text, original, options)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return result
}

func checkAllocation(t *testing.T, original *document, options minir.Options) {
	t.Helper()
	source := marshal(t, original)
	text := mustAllocate(t, source, nil, options)
	result := unmarshal(t, text)
	if err := errors.Join(differ(original, result), breaksConstraint(original, result)); err != nil {
		t.Fatalf("%v in\n%s\nmade of\n%s", err, text, source)
	}
	for _, against := range [][]byte{nil, source} {
		if again := mustAllocate(t, text, against, minir.Options{}); string(again) != string(text) {
			t.Fatalf("a proof changes\n%s\ninto\n%s", text, again)
		}
	}
}

func checkSpilling(t *testing.T, original *document) {
	t.Helper()
	text := mustAllocate(t, marshal(t, original), nil, minir.Options{OnlySpill: true})
	spilled := unmarshal(t, text)
	if err := differ(original, spilled); err != nil {
		t.Fatalf("%v after spilling, in\n%s", err, text)
	}
	if live := spilled.Target.findExcess(&spilled.Functions[0]); live != nil {
		t.Fatalf("%v do not fit at once after spilling, in\n%s", live, text)
	}
	text = mustAllocate(t, text, nil, minir.Options{})
	result := unmarshal(t, text)
	if err := errors.Join(differ(original, result), breaksConstraint(original, result)); err != nil {
		t.Fatalf("%v after spilling and then assigning, in\n%s", err, text)
	}
	mustAllocate(t, text, nil, minir.Options{})
}

// damage moves an operand, drops a move, or exchanges a move with the operation after it.
func damage(r *rand.Rand, d *document) {
	for range 100 {
		block := &d.Functions[0].Blocks[r.IntN(len(d.Functions[0].Blocks))]
		i := r.IntN(len(block.Ops))
		o := &block.Ops[i]
		switch list := pick(r, [][]string{o.Defs, o.Uses, o.ImplicitDefs}); {
		case o.isMove() && r.IntN(3) == 0 && i+1 < len(block.Ops):
			block.Ops = slices.Delete(block.Ops, i, i+1)
			return
		case o.isMove() && r.IntN(3) == 0 && i+2 < len(block.Ops):
			block.Ops[i], block.Ops[i+1] = block.Ops[i+1], block.Ops[i]
			return
		case len(list) > 0:
			text := &list[r.IntN(len(list))]
			if old := parseOperand(*text); old.variable != "" {
				place := pick(r, d.Target.registers(pick(r, []string{"all", d.Functions[0].Vars[old.variable]})))
				if strings.HasPrefix(old.place, "slot") {
					place = fmt.Sprint("slot", r.IntN(4))
				}
				*text = strings.Replace(*text, "."+old.place, "."+place, 1)
				return
			}
		}
	}
}

func TestCheckerRejectsBrokenAllocations(t *testing.T) {
	var broken, harmless, accepted int
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		original, _, _ := smallestCase(r)
		if original == nil {
			return
		}
		source := marshal(t, original)
		good := mustAllocate(t, source, nil, minir.Options{})
		for range 4 {
			result := unmarshal(t, good)
			damage(r, result)
			text, wrongValue := marshal(t, result), differ(original, result)
			_, alone := allocate(text, nil, minir.Options{})
			_, compared := allocate(text, source, minir.Options{})
			switch harm := errors.Join(wrongValue, breaksConstraint(original, result)); {
			case harm != nil && compared == nil, wrongValue != nil && alone == nil:
				t.Fatalf("%v, but the checker says %v, and with the original %v, of\n%s\nmade of\n%s",
					harm, alone, compared, text, good)
			case harm != nil:
				broken++
			case compared == nil:
				accepted++
				fallthrough
			default:
				harmless++
			}
		}
	})
	t.Logf("all %d broken allocations were rejected; of %d that showed no harm, %d were accepted", broken, harmless,
		accepted)
	if *seedCount >= 100 && (broken < int(*seedCount) || accepted == 0) {
		t.Error("the damage is too mild, or the checker rejects everything")
	}
}
