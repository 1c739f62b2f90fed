package pablo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/base/diag"
	"pablo/internal/ir/ssa"
)

// findInterface settles the inputs and outputs, and checks that nothing else is read unassigned.
func (p *parser) findInterface(overrides Overrides) error {
	var err error
	if p.inputs, err = p.chooseList("input", p.inputs, overrides.Inputs); err != nil {
		return err
	}
	if p.outputs, err = p.chooseList("output", p.outputs, overrides.Outputs); err != nil {
		return err
	}
	p.InputLines = map[Variable]int32{}
	for _, in := range p.inputs {
		p.Inputs, p.InputLines[in.Variable] = append(p.Inputs, in.Variable), in.Line
	}
	facts := p.variableFacts()
	for _, out := range p.outputs {
		if err := p.checkOutput(out, facts); err != nil {
			return err
		}
		p.Outputs = append(p.Outputs, out.Variable)
	}
	for i, f := range facts {
		v := Variable(i)
		if p.outputs == nil && f.assigned && !f.read && !f.unsetAtEnd {
			p.Outputs = append(p.Outputs, v)
		}
		if f.unsetRead != nil {
			if p.inputs != nil {
				return p.unsetError(*f.unsetRead, facts)
			}
			p.InputLines[v] = f.unsetRead.Line
		}
		if p.inputs == nil && (f.unsetRead != nil || f.unsetAtEnd && f.listedOutput) {
			p.Inputs = append(p.Inputs, v)
		}
	}
	byName := func(a, b Variable) int { return cmp.Compare(p.Variables[a], p.Variables[b]) }
	if p.inputs == nil {
		slices.SortFunc(p.Inputs, byName)
	}
	if p.outputs == nil {
		slices.SortFunc(p.Outputs, byName)
	}
	if len(p.Outputs) == 0 {
		p.warnAt(p.Blocks[0].Position, "the program has no output: name one with --output or .output")
	}
	return nil
}

// chooseList gives the list of the flag, if there is one, or else the file's.
func (p *parser) chooseList(kind string, list []Operand, override []string) ([]Operand, error) {
	if override != nil {
		list = []Operand{}
	}
	for _, word := range override {
		name := strings.TrimPrefix(strings.TrimSpace(word), "%")
		if !consistsOf(name, isNameChar) {
			return nil, fmt.Errorf("--%s: %q is not a variable's name", kind, word)
		}
		list = append(list, Operand{Variable: p.intern(name)})
	}
	seen := make([]bool, len(p.Variables))
	for _, item := range list {
		if seen[item.Variable] {
			return nil, p.listError(kind, item, "is listed twice")
		}
		seen[item.Variable] = true
	}
	return list, nil
}

// listError blames a variable in a directive or, if it has no position, in the matching flag.
func (p *parser) listError(kind string, item Operand, fault string) error {
	if item.Line == 0 {
		return fmt.Errorf("--%s: %s %s", kind, p.spell(item.Variable), fault)
	}
	return p.errorAt(item.Position, "the %s %s %s", kind, p.spell(item.Variable), fault)
}

func (p *parser) checkOutput(out Operand, facts []variableFact) error {
	f := &facts[out.Variable]
	f.listedOutput = true
	switch {
	case !f.assigned && !f.read && !f.listedInput:
		return p.listError("output", out, "is not a variable of the program"+p.similarVariable(out.Variable, facts))
	case f.unsetAtEnd && !f.listedInput && p.inputs != nil:
		return p.listError("output", out, "is not assigned on every path to a ret, and is not an input")
	}
	return nil
}

func (p *parser) unsetError(read Operand, facts []variableFact) error {
	v, at, name := read.Variable, read.Position, p.spell(read.Variable)
	if facts[v].assigned {
		return p.errorAt(at, "%s is read here on a path that has not assigned it, and is not an input", name)
	}
	hint := p.similarVariable(v, facts)
	return p.errorAt(at, "unknown variable %s%s: it is never assigned, and is not an input", name, hint)
}

func (p *parser) similarVariable(v Variable, facts []variableFact) string {
	var known []string
	for i, f := range facts {
		if f.assigned || f.listedInput {
			known = append(known, p.Variables[i])
		}
	}
	return diag.Suggest(p.Variables[v], "%", known)
}

type variableFact struct {
	assigned, read            bool // anywhere in the text
	listedInput, listedOutput bool
	unsetAtEnd                bool     // some path to a ret does not assign it
	unsetRead                 *Operand // unless it is a listed input: the first read that some path reaches unassigned
}

func (p *parser) variableFacts() []variableFact {
	facts := make([]variableFact, len(p.Variables))
	for _, v := range p.Inputs {
		facts[v].listedInput = true
	}
	moves := p.Moves()
	for i := range p.Blocks {
		p.Blocks[i].walk(moves[i],
			func(o *Operand) { facts[o.Variable].read = true },
			func(v Variable) { facts[v].assigned = true })
	}
	p.findUnset(facts, moves)
	return facts
}

// walk reports the variables that a block reads and writes, in the order in which it does so.
func (b *Block) walk(moves []Move, read func(*Operand), write func(Variable)) {
	use := func(o *Operand) {
		if o.Constant == nil {
			read(o)
		}
	}
	for _, phi := range b.Phis {
		write(phi.Result)
	}
	for _, in := range b.Code {
		for i := range in.Operands {
			use(&in.Operands[i])
		}
		write(in.Result)
	}
	if b.Exit.Op == Cb {
		use(&b.Exit.Condition)
	}
	for i := range moves {
		use(&moves[i].Value)
	}
}

// findUnset builds SSA form for one flag a variable, which its assignments set. A read may be
// unassigned if the initial false flows to it. Unlike bit sets by block, that takes linear time.
func (p *parser) findUnset(facts []variableFact, moves [][]Move) {
	g := graph.New(nil, len(p.Blocks))
	flow := p.flow(true)
	var b ssa.Builder
	b.Start(g, flow)
	flags := p.declare(&b, flow, graph.I1)
	set, unset := g.Bool(true), g.Bool(false)

	var reads []*Operand // that may be unassigned, and the flag at each
	var flagAt []graph.Node
	atEnd := make([]graph.Node, len(flags))
	for block := range b.Blocks() {
		if index := int(block) - 1; index == len(p.Blocks) {
			for v := range flags {
				atEnd[v] = b.Get(flags[v])
			}
		} else if index >= 0 && index < len(p.Blocks) {
			p.Blocks[index].walk(moves[index], func(o *Operand) {
				if flag := b.Get(flags[o.Variable]); flag != set && !facts[o.Variable].listedInput {
					reads, flagAt = append(reads, o), append(flagAt, flag)
				}
			}, func(v Variable) { b.Set(flags[v], set) })
		}
		switch len(flow.Succs(block)) {
		case 1:
			b.Jump()
		case 2:
			b.Branch(set, 0)
		}
	}

	reached := flowsTo(g, unset)
	for v, flag := range atEnd {
		facts[v].unsetAtEnd = reached[flag]
	}
	for i, read := range reads {
		if f := &facts[read.Variable]; reached[flagAt[i]] && (f.unsetRead == nil || read.Line < f.unsetRead.Line) {
			f.unsetRead = read
		}
	}
}

// flowsTo marks source and all that uses it, at any remove.
func flowsTo(g *graph.Graph, source graph.Node) []bool {
	reached := make([]bool, g.Len())
	reached[source] = true
	for todo := []graph.Node{source}; len(todo) > 0; {
		for user := range g.Uses(dense.Pop(&todo)) {
			if !reached[user] {
				reached[user] = true
				todo = append(todo, user)
			}
		}
	}
	return reached
}
