package interp

import (
	"context"
	"errors"
	"math/big"
	"strings"
	"testing"
	"time"

	"pablo/graph"
	"pablo/internal/front/pablo"
	"pablo/internal/ir/eval"
	"pablo/internal/ir/module"
)

const sum = `.input %n
.output %total
entry:
  %two = add %n, %n
test:
  %i = phi [%n, entry], [%i1, body]
  %sum = phi [0, entry], [%sum1, body]
  cb %i, body, done
body:
  %square = and %i, %i
  %sum1 = add %sum, %square
  %i1 = add %i, -1
  br test
done:
  %total = add %sum, %two
`

func build(t *testing.T, source string, width int64) (*Machine, *module.Function) {
	t.Helper()
	p, err := pablo.Parse("f", []byte(source), pablo.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	module, err := p.Build(width, "kernel", pablo.Options{Debug: module.Debug{Names: true}})
	if err != nil {
		t.Fatal(err)
	}
	m, err := New(module)
	if err != nil {
		t.Fatal(err)
	}
	return m, module.Functions[0]
}

func TestNamesTheBlockOfAnEndlessLoop(t *testing.T) {
	m, f := build(t, "entry:\nspin:\n br spin", 64)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := m.Call(ctx, f)
	if stop, ok := errors.AsType[*Error](err); !ok || stop.Block != "spin" ||
		!errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestRefusesWhatMemoryCannotHold(t *testing.T) {
	m, f := build(t, sum, pablo.MaxWidth)
	if _, err := m.Call(t.Context(), f, big.NewInt(1)); err == nil || !strings.Contains(err.Error(), "of memory") {
		t.Errorf("got %v", err)
	}
}

func TestExtendedFloats(t *testing.T) {
	const (
		one, three, half = "3fff8000000000000000", "4000c000000000000000", "3ffe8000000000000000"
		largest, inf     = "7ffeffffffffffffffff", "7fff8000000000000000"
	)
	for _, c := range []struct {
		op         graph.Op
		x, y, want string
	}{
		{graph.FDiv, one, three, "3ffdaaaaaaaaaaaaaaab"},
		{graph.FSub, one, three, "c0008000000000000000"},
		{graph.FSqrt, "40008000000000000000", "0", "3fffb504f333f9de6484"},
		{graph.FAdd, largest, largest, inf},
		{graph.FSub, inf, inf, "ffffc000000000000000"},
		{graph.FMul, "3", half, "2"},
		{graph.FMul, "1", half, "0"},
		{graph.FMul, "1ffffffffffffffff", half, "18000000000000000"},
		{graph.FNeg, "0", "0", "80000000000000000000"},
	} {
		read := func(text string) value {
			v, _ := new(big.Int).SetString(text, 16)
			return fromBig(v).wrap(graph.F80)
		}
		got, err := evaluateScalar(eval.Operation{Op: c.op, Result: graph.F80, Operand: graph.F80}, read(c.x),
			read(c.y), value{})
		if err != nil || got.unsigned(graph.F80).Text(16) != c.want {
			t.Errorf("%v %s %s: got %x, %v, want %s", c.op, c.x, c.y, got.unsigned(graph.F80), err, c.want)
		}
	}
}
