package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/big"
	"strings"
)

// step is the unit of work: the interpreter can take over from native code before any of them.
type step struct {
	action action
	place  token.Position
	name   string // that an assign writes
	value  *expression
	to     int // the step after a jump, or after a test or loop whose value is 0
}

type action int

const (
	assign action = iota
	output
	test
	loop // a test, whose body ends in a jump back to it
	jump
)

// expression is a name, a number, or an operator with two operands.
type expression struct {
	op     token.Token
	name   string
	number *big.Int
	x, y   *expression
}

// flattener turns statements into steps. It keeps its first error.
type flattener struct {
	files *token.FileSet
	steps []step
	err   error
}

func parse(file, text string) ([]step, error) {
	f := flattener{files: token.NewFileSet()}
	tree, err := parser.ParseExprFrom(f.files, file, "func() {\n//line :1:1\n"+strings.TrimPrefix(text, "\uFEFF")+"\n}",
		0)
	if err != nil {
		return nil, err
	}
	if function, ok := tree.(*ast.FuncLit); ok {
		f.statement(function.Body)
		return f.steps, f.err
	}
	return nil, fmt.Errorf("%s: a } has no {", file)
}

func (f *flattener) refuse(n ast.Node) {
	if f.err == nil {
		f.err = fmt.Errorf("%v: the language does not have this", f.files.Position(n.Pos()))
	}
}

func (f *flattener) add(n ast.Node, s step) int {
	s.place = f.files.Position(n.Pos())
	f.steps = append(f.steps, s)
	return len(f.steps) - 1
}

func (f *flattener) statement(s ast.Stmt) {
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
		return
	case *ast.BlockStmt:
		for _, inner := range s.List {
			f.statement(inner)
		}
		return
	case *ast.AssignStmt:
		if to, ok := s.Lhs[0].(*ast.Ident); ok && s.Tok == token.ASSIGN && len(s.Lhs)+len(s.Rhs) == 2 {
			f.add(s, step{action: assign, name: to.Name, value: f.expression(s.Rhs[0])})
			return
		}
	case *ast.ExprStmt:
		if call, ok := s.X.(*ast.CallExpr); ok && len(call.Args) == 1 && f.expression(call.Fun).name == "print" {
			f.add(s, step{action: output, value: f.expression(call.Args[0])})
			return
		}
	case *ast.IfStmt:
		f.statement(s.Init)
		head := f.add(s, step{action: test, value: f.expression(s.Cond)})
		f.statement(s.Body)
		skip := f.add(s, step{action: jump})
		f.statement(s.Else)
		f.steps[head].to, f.steps[skip].to = skip+1, len(f.steps)
		return
	case *ast.ForStmt:
		if s.Cond != nil {
			f.statement(s.Init)
			head := f.add(s, step{action: loop, value: f.expression(s.Cond)})
			f.statement(s.Body)
			f.statement(s.Post)
			back := f.add(s, step{action: jump, to: head})
			f.steps[head].to = back + 1
			return
		}
	}
	f.refuse(s)
}

func (f *flattener) expression(e ast.Expr) *expression {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return &expression{op: token.IDENT, name: e.Name}
	case *ast.BasicLit:
		if number, ok := new(big.Int).SetString(e.Value, 0); ok {
			return &expression{op: token.INT, number: number}
		}
	case *ast.UnaryExpr:
		if e.Op == token.SUB {
			return &expression{op: e.Op, x: &expression{op: token.INT, number: new(big.Int)}, y: f.expression(e.X)}
		}
	case *ast.BinaryExpr:
		if operators[e.Op] != nil {
			return &expression{op: e.Op, x: f.expression(e.X), y: f.expression(e.Y)}
		}
	}
	f.refuse(e)
	return &expression{}
}
