package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"io"
	"math/big"
)

// machine interprets steps, and compiles each loop that it finds hot.
type machine struct {
	steps    []step
	values   map[string]*big.Int
	out      io.Writer
	hotTrips int
	trips    []int               // by the step of a loop
	compiled map[int]*nativeLoop // the same
}

func newMachine(steps []step, hotTrips int, out io.Writer) *machine {
	return &machine{steps, map[string]*big.Int{}, out, hotTrips, make([]int, len(steps)), map[int]*nativeLoop{}}
}

func (m *machine) run(ctx context.Context) error {
	defer func() {
		for _, l := range m.compiled {
			_ = l.code.Close()
		}
	}()
	for at := 0; at < len(m.steps); {
		next, err := m.runIfHot(ctx, at)
		// The step at which native code gave up is interpreted, so there is always progress.
		if err == nil && next < len(m.steps) {
			at = next
			next, err = m.interpret(at)
		}
		if err != nil {
			return fmt.Errorf("%v: %w", m.steps[at].place, err)
		}
		at = next
	}
	return nil
}

// runIfHot returns the step to go on with, which is at unless native code has run.
func (m *machine) runIfHot(ctx context.Context, at int) (next int, err error) {
	if m.steps[at].action != loop {
		return at, nil
	}
	if m.trips[at]++; m.trips[at] <= m.hotTrips {
		return at, context.Cause(ctx)
	}
	if m.compiled[at] == nil {
		l, err := compileLoop(m.steps, at)
		if err != nil {
			return at, err
		}
		m.compiled[at] = l
	}
	return m.compiled[at].run(ctx, m)
}

func (m *machine) interpret(at int) (next int, err error) {
	s := m.steps[at]
	if s.action == jump {
		return s.to, nil
	}
	value, err := m.evaluate(s.value)
	switch {
	case err != nil:
	case s.action == assign:
		m.values[s.name] = value
	case s.action == output:
		_, err = fmt.Fprintln(m.out, value)
	case value.Sign() == 0:
		return s.to, nil
	}
	return at + 1, err
}

var zero = new(big.Int)

func (m *machine) get(name string) *big.Int { return cmp.Or(m.values[name], zero) }

func (m *machine) evaluate(e *expression) (*big.Int, error) {
	switch e.op {
	case token.IDENT:
		return m.get(e.name), nil
	case token.INT:
		return e.number, nil
	}
	x, err := m.evaluate(e.x)
	if err != nil {
		return nil, err
	}
	y, err := m.evaluate(e.y)
	if err != nil {
		return nil, err
	}
	if (e.op == token.QUO || e.op == token.REM) && y.Sign() == 0 {
		return nil, errors.New("division by zero")
	}
	return operators[e.op](new(big.Int), x, y), nil
}

var operators = map[token.Token]func(z, x, y *big.Int) *big.Int{
	token.ADD: (*big.Int).Add, token.SUB: (*big.Int).Sub, token.MUL: (*big.Int).Mul,
	token.QUO: (*big.Int).Quo, token.REM: (*big.Int).Rem,
	token.LSS: comparison(1, 0, 0), token.EQL: comparison(0, 1, 0), token.GTR: comparison(0, 0, 1),
	token.GEQ: comparison(0, 1, 1), token.NEQ: comparison(1, 0, 1), token.LEQ: comparison(1, 1, 0),
}

func comparison(less, equal, greater int64) func(z, x, y *big.Int) *big.Int {
	return func(z, x, y *big.Int) *big.Int { return z.SetInt64([...]int64{less, equal, greater}[1+x.Cmp(y)]) }
}
