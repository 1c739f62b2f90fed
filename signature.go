package pablo

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/front/record"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/run/outside"
)

// signature is the type of a function.
type signature struct {
	result  Type
	params  []Type
	several []Type // the results, if there is more than one; result is then Void
	apart   []int  // the parameters that overlap nothing
	// signless is set for LLVM IR, whose integers have no sign and whose pointers are I64.
	signless bool
}

func newSignature(params, results []Type) *signature {
	switch len(results) {
	case 0:
		return &signature{params: params}
	case 1:
		return &signature{params: params, result: results[0]}
	}
	return &signature{params: params, several: results}
}

// signatureOf is nil if the function passes what Go cannot.
func signatureOf(from *graph.Signature) *signature {
	params, results := mapped(from.Params, typeOf), mapped(from.Results, typeOf)
	if from.Variadic || from.ResultAlign != 0 || slices.Contains(params, Void) || slices.Contains(results, Void) {
		return nil
	}
	s := newSignature(params, results)
	s.signless = true
	return s
}

// typeOf is Void for what is not a scalar in a register of its own.
func typeOf(p graph.Param) Type {
	first := I1
	if p.Extend == graph.Zext && p.Type != graph.I1 {
		first = U8
	}
	for t := first; t <= F64 && p.Align == 0 && !p.Pair; t++ {
		if t.inGraph() == p.Type {
			return t
		}
	}
	return Void
}

func signatureOfShape(shape *outside.Shape) *signature {
	typeOfWord := func(w outside.Word) Type {
		if w.Kind == reflect.Uintptr {
			return Ptr
		}
		return typesOfKinds[w.Kind]
	}
	return newSignature(mapped(shape.Params, typeOfWord), mapped(shape.Results, typeOfWord))
}

func (m *Module) signatures() map[string]*signature {
	signatures := make(map[string]*signature, len(m.members))
	for _, it := range m.members {
		if it.body != nil {
			s := *it.signature // a copy, so that loaded code does not keep the builder alive
			if signatures[it.name] = &s; s.hasVectors() {
				signatures[it.name] = nil
			}
		}
	}
	return signatures
}

// signaturesOf describes the functions that LLVM IR exports, under their aliases too.
func signaturesOf(unit *pipeline.Unit) map[string]*signature {
	m := unit.Module
	isDefined := make([]bool, len(m.Symbols))
	for _, f := range m.Functions {
		isDefined[f.Symbol] = true
	}
	signatures := map[string]*signature{}
	for id := range m.Symbols {
		s, body := &m.Symbols[id], obj.SymbolID(id)
		if s.Kind == obj.Alias && s.Offset == 0 {
			body = s.Target
		}
		if isDefined[body] && s.Defined && !s.IsLocal() {
			declared, _ := unit.SignatureOf(m.Symbols[body].Name)
			if signatures[s.Name] = nil; declared != nil && len(declared.Results) <= 1 {
				signatures[s.Name] = signatureOf(declared)
			}
		}
	}
	return signatures
}

const notForGo = "it is variadic, is not called as System V says, or passes a value that is not a scalar of at most 64 bits"

// results lists the types of the results, however many they are.
func (s *signature) results() []Type {
	if s.result != Void {
		return []Type{s.result}
	}
	return s.several
}

func (s *signature) hasVectors() bool {
	return slices.ContainsFunc(s.params, Type.isVector) || slices.ContainsFunc(s.results(), Type.isVector)
}

func (s *signature) inGraph() *graph.Signature {
	out := &graph.Signature{Params: make([]graph.Param, len(s.params))}
	for i, t := range s.params {
		out.Params[i] = t.asParam()
	}
	for _, i := range s.apart {
		out.Params[i].NoAlias = true
	}
	inVectorRegisters := 0
	for _, t := range s.results() {
		if out.Results = append(out.Results, t.asParam()); t.is(floats) || t.isVector() {
			inVectorRegisters++
		}
	}
	if inVectorRegisters > 2 {
		out.ResultAlign = record.Align // or a float could go by the x87 stack, which changes a signalling NaN
	}
	return out
}

// matches ignores signs, and the difference between pointers and integers, if either signature does.
func (s *signature) matches(other *signature) bool {
	same := func(t, u Type) bool { return t == u || (s.signless || other.signless) && t.inGraph() == u.inGraph() }
	return slices.EqualFunc(s.params, other.params, same) && slices.EqualFunc(s.results(), other.results(), same)
}

// text is as "func(Ptr, I64) F64".
func (s *signature) text() string {
	list := func(types []Type) string { return strings.Join(mapped(types, Type.String), ", ") }
	text := "func(" + list(s.params) + ")"
	switch {
	case s.several != nil:
		return text + " (" + list(s.several) + ")"
	case s.result != Void:
		return text + " " + s.result.String()
	}
	return text
}

// spell names a function's type as its Go source does, and then as compiled code sees it.
func spell(s *signature, shape *outside.Shape) string {
	if shape == nil {
		return s.text()
	}
	return fmt.Sprintf("%v, which is a %s", shape.Type, s.text())
}

func mapped[T, U any](list []T, f func(T) U) []U {
	out := make([]U, len(list))
	for i, it := range list {
		out[i] = f(it)
	}
	return out
}
