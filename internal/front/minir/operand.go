package minir

import (
	"iter"
	"strconv"
	"strings"

	"pablo/regalloc/mir"
)

const (
	maxSlots = 1 << 24
	maxBytes = 128
	deadMark = "<dead>"
)

// listKind is the sort of list that an operand stands in.
type listKind uint8

const (
	defs listKind = iota
	uses
	phiUses
)

// declareDef declares the variable of a def that has a suffix, in case vars does not.
func (r *functionReader) declareDef(v *Value) {
	text := strings.TrimSuffix(v.Text, deadMark)
	if _, ok := r.resolve(text); ok {
		return
	}
	for name, suffix := range splits(text) {
		if r.suffix(new(Operand), suffix) {
			r.declare(name, v.Pos)
			return
		}
	}
}

// operands reads a list. Quotes mark a constant only if they are telling: in JSON everything has them.
func (r *functionReader) operands(v *Value, what string, kind listKind, quotesTell bool) []Operand {
	items := r.List(v, what)
	list := make([]Operand, len(items))
	for i := range items {
		list[i] = r.operand(&items[i], kind, quotesTell)
		list[i].Pos = items[i].Pos
	}
	return list
}

func (r *functionReader) operand(v *Value, kind listKind, quotesTell bool) Operand {
	text, dead, from := r.Text(v, "an operand"), false, mir.BlockID(0)
	switch kind {
	case defs:
		text, dead = strings.CutSuffix(text, deadMark)
	case phiUses:
		text, from = r.cutBlock(v)
	}
	o, ok := r.resolve(text)
	o.Dead, o.From = dead, from
	hasSuffix := o.Var != 0 && r.vars[text] == 0
	switch {
	case kind == uses && v.Kind == Quoted && (!ok || quotesTell && !hasSuffix && isFlowSafe(text)):
		return Operand{Constant: v}
	case kind == uses && !ok && isNumber(text):
		return Operand{Constant: v}
	case kind == phiUses && !ok && (v.Kind == Quoted || isNumber(text)) && !strings.Contains(text, "."):
		return Operand{Constant: &Value{Kind: Quoted, Text: text}, From: from}
	case !ok:
		r.explain(text, v.Pos)
	}
	return o
}

func isNumber(text string) bool {
	_, notInt := strconv.ParseInt(text, 0, 64)
	_, notFloat := strconv.ParseFloat(text, 64)
	return (notInt == nil || notFloat == nil) && strings.ContainsAny(text, "0123456789")
}

// cutBlock takes the block off a phi's operand. Labels may themselves hold angle brackets.
func (r *functionReader) cutBlock(v *Value) (string, mir.BlockID) {
	text, closed := strings.CutSuffix(v.Text, ">")
	operand, label, opened := strings.Cut(text, "<")
	if !closed || !opened {
		r.Failf(v.Pos, "a phi's operand must end in the <block> that it comes from")
		return "", 0
	}
	return operand, r.blockNamed(label, v.Pos)
}

// splits cuts an operand at each of its last few dots.
func splits(text string) iter.Seq2[string, string] {
	const most = 8
	return func(yield func(name, suffix string) bool) {
		dot := len(text)
		for range most {
			if dot = strings.LastIndexByte(text[:dot], '.'); dot <= 0 || !yield(text[:dot], text[dot+1:]) {
				return
			}
		}
	}
}

// resolve finds what an operand names. Names may hold dots, so the longest variable wins.
func (r *functionReader) resolve(text string) (o Operand, ok bool) {
	if o.Var = r.vars[text]; o.Var != 0 {
		return o, true
	}
	if o.Reg = r.target.Register(text); o.Reg != 0 {
		return o, true
	}
	for name, suffix := range splits(text) {
		if o.Var = r.vars[name]; o.Var != 0 && r.suffix(&o, suffix) {
			return o, true
		}
	}
	return Operand{}, false
}

func (r *functionReader) suffix(o *Operand, name string) bool {
	if o.Reg = r.target.Register(name); o.Reg != 0 {
		return true
	}
	if o.Class = r.target.Class(name); o.Class != 0 {
		return true
	}
	digits, isSlot := strings.CutPrefix(name, "slot")
	number, err := strconv.ParseUint(digits, 10, 32)
	if !isSlot || err != nil || number >= maxSlots {
		return false
	}
	o.Slot = int32(number) + 1
	return true
}

// explain says why an operand names nothing.
func (r *functionReader) explain(text string, at Pos) {
	switch dot := strings.LastIndexByte(text, '.'); {
	case strings.HasSuffix(text, ">"):
		r.Failf(at, "%s: only a phi's use may end in <block>, and only a def in %s", text, deadMark)
	case dot <= 0:
		r.Failf(at, "unknown variable or register %q: a constant needs quotes", text)
	case r.suffix(new(Operand), text[dot+1:]):
		r.Failf(at, "%s is used, but has no definition", text[:dot])
	default:
		r.Failf(at, "unknown class or register %s", text[dot+1:])
	}
}

// findClasses gives a class to each variable whose entry in vars names none. It is the one that
// its def names, else a use, else one that has its registers, else that of a phi or copy partner.
func (r *functionReader) findClasses() {
	vars := r.fn.Vars
	for _, wanted := range [...]mir.Role{mir.Def, mir.ImplicitDef, mir.Use} {
		r.fn.EachOperand(func(_ *Op, role mir.Role, o *Operand) {
			if role == wanted && vars[o.Var].Class == 0 {
				vars[o.Var].Class = o.Class
			}
		})
	}
	registers, related := map[mir.Var][]mir.Reg{}, map[mir.Var][]mir.Var{}
	r.fn.EachOperand(func(_ *Op, _ mir.Role, o *Operand) {
		if vars[o.Var].Class == 0 && o.Reg != 0 {
			registers[o.Var] = append(registers[o.Var], o.Reg)
		}
	})
	relate := func(op *Op) {
		if op.Name != OpPhi && !op.isMove() {
			return
		}
		for _, use := range op.Uses {
			if def := op.Defs[0].Var; use.Var != 0 && (vars[def].Class == 0 || vars[use.Var].Class == 0) {
				related[def], related[use.Var] = append(related[def], use.Var), append(related[use.Var], def)
			}
		}
	}
	r.fn.eachOp(relate)
	for _, block := range r.fn.Blocks {
		for i := range block.Joins {
			relate(&block.Joins[i])
		}
	}
	for v := range vars {
		if list := registers[mir.Var(v)]; list != nil {
			vars[v].Class = r.target.classFor(list)
		}
	}
	spreadClasses(vars, related)
	r.fn.EachOperand(func(_ *Op, _ mir.Role, o *Operand) {
		if info := &vars[o.Var]; info.Class == 0 && o.Slot == 0 {
			r.Failf(o.Pos, "%s has no class: neither vars nor any of its operands names a class or a register",
				info.Name)
		}
	})
}

func spreadClasses(vars []Variable, related map[mir.Var][]mir.Var) {
	var known []mir.Var
	for v := range vars {
		if vars[v].Class != 0 {
			known = append(known, mir.Var(v))
		}
	}
	for i := 0; i < len(known); i++ {
		for _, other := range related[known[i]] {
			if vars[other].Class == 0 {
				vars[other].Class, known = vars[known[i]].Class, append(known, other)
			}
		}
	}
}
