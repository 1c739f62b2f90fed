package obj

import (
	"iter"
	"slices"
)

// Catching is how a function deals with exceptions.
type Catching struct {
	Personality SymbolID // the language's routine that reads the function's table for the unwinder
	Handlers    []Handler
	Types       []SymbolID // all that the handlers name; a landing pad's selector is 1 + a position here
}

// Handler says which exceptions stop at a landing pad.
type Handler struct {
	Clauses []Clause // the first that matches gives the selector
	Cleanup bool     // all others stop there too, with the selector 0
}

// Clause catches the exceptions of one type or, as a Filter, those of none of its types.
// A type is the symbol that describes it, or zero for any type.
type Clause struct {
	Types  []SymbolID
	Filter bool
}

// StopsAll reports whether every exception matches c.
func (c Clause) StopsAll() bool {
	if c.Filter {
		return len(c.Types) == 0
	}
	return c.Types[0] == 0
}

// Types yields those of h's clauses.
func (h Handler) Types() iter.Seq[SymbolID] {
	return func(yield func(SymbolID) bool) {
		for _, clause := range h.Clauses {
			for _, t := range clause.Types {
				if !yield(t) {
					return
				}
			}
		}
	}
}

// Within is h once its code lies in a call that outer handles.
func (h Handler) Within(outer Handler) Handler {
	if slices.ContainsFunc(h.Clauses, Clause.StopsAll) {
		return h
	}
	joined := Handler{Clauses: slices.Clip(h.Clauses), Cleanup: h.Cleanup || outer.Cleanup}
	for _, clause := range outer.Clauses {
		same := func(c Clause) bool { return c.Filter == clause.Filter && slices.Equal(c.Types, clause.Types) }
		if !slices.ContainsFunc(h.Clauses, same) {
			joined.Clauses = append(joined.Clauses, clause)
		}
	}
	return joined
}

// ExceptionTable is what a personality needs to know of a compiled function.
type ExceptionTable struct {
	Catching
	Entry  CodePlace
	Ranges []CallRange // in the order of the code
}

// CallRange is a stretch of code whose calls unwind alike.
type CallRange struct {
	Start, End CodePlace
	Pad        CodePlace // the function's entry if there is no handler
	Handler    int32     // 1 + an index of Handlers, or zero
}

// CodePlace is a place in a function, in each form that its Code has.
type CodePlace struct {
	Offset int64
	Label  string
}
