package llvm

import (
	"math"
	"strings"

	"pablo/graph"
	"pablo/internal/ir/asm"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
)

// maxConstraints is more than rustc writes for a statement that destroys every register.
const maxConstraints = 120

// constraint is what a statement asks for one of its numbered operands.
type constraint struct {
	text                           string
	output, indirect, early, label bool
	alternatives                   [][]string // the codes of each
	namesHighByte                  bool

	typ         graph.Type // of its value, or of what it points at; Void if that has to stay in memory
	arg, result int        // or asm.None
	slot        int        // an index of planner.slots or, of a label, its number from 1
}

func (pl *planner) readConstraints(list string) {
	if strings.Count(list, ",") >= maxConstraints {
		pl.p.refuseAt(pl.pos, "this assembly has more than the limit of %d constraints", maxConstraints)
	}
	for text := range strings.SplitSeq(list, ",") {
		if name, isClobber := strings.CutPrefix(text, "~"); isClobber {
			pl.addClobber(strings.Trim(name, "{}"))
		} else if text != "" {
			codes := strings.TrimLeft(text, "=&*%!")
			has := func(mark string) bool { return strings.Contains(text[:len(text)-len(codes)], mark) }
			c := constraint{text: text, output: has("="), indirect: has("*"), early: has("&"), label: has("!")}
			for alternative := range strings.SplitSeq(codes, "|") {
				c.early = c.early || strings.Contains(alternative, "&")
				c.alternatives = append(c.alternatives, splitCodes(alternative))
			}
			pl.constraints = append(pl.constraints, c)
		}
	}
}

// addClobber passes over the registers that hold no value of ours, such as the flags and the segments.
func (pl *planner) addClobber(name string) {
	switch r := registerNamed(name); {
	case name == "memory":
		pl.clobbersMemory = true
	case r == x86.RSP:
		pl.statement.AlignsStack = true
	case r != 0:
		pl.clobber(r)
	}
}

func splitCodes(text string) (codes []string) {
	for text != "" {
		end := 1
		switch {
		case text[0] == '{':
			end = max(strings.IndexByte(text, '}')+1, 1)
		case text[0] == '^' && len(text) > 2:
			text, end = text[1:], 2
		case isDigit(text[0]):
			end = len(text) - len(strings.TrimLeft(text, "0123456789"))
		}
		codes, text = append(codes, text[:end]), text[end:]
	}
	return codes
}

// matchValues gives each constraint its argument or its part of the result.
func (pl *planner) matchValues(in *instruction, pointees []typeID) {
	p := pl.p
	var parts []part
	if in.typ != typeVoid {
		parts = p.flatten(nil, in.typ, 0)
	}
	args, results := 0, 0
	for i := range pl.constraints {
		c := &pl.constraints[i]
		c.arg, c.result = asm.None, asm.None
		switch isResult := c.output && !c.indirect; {
		case c.label:
			pl.labels++
			c.slot = pl.labels
		case isResult && results < len(parts):
			c.result, c.typ = results, parts[results].typ
			results++
		case isResult, args == len(p.stack), c.indirect && p.stack[args].typ != typePtr:
			p.failAt(pl.pos, "these constraints do not match the arguments and the result")
		default:
			if c.arg, c.typ = args, p.types[p.stack[args].typ].value; c.indirect {
				c.typ = p.valueInMemory(pointees[args])
			}
			args++
		}
	}
	if args != len(p.stack) || results != len(parts) {
		p.failAt(pl.pos, "these constraints do not match the arguments and the result")
	}
}

// valueInMemory is a type in which an object can be loaded, or Void.
func (p *parser) valueInMemory(id typeID) graph.Type {
	t := p.types[id]
	if t.value == graph.Void && t.size > 0 && t.size <= 16 {
		return graph.Int(8 * t.size)
	}
	return t.value
}

// choice is what one alternative allows an operand of its type.
type choice struct {
	registers         registerSet
	memory, isAddress bool
	constants         string // as in asm.Operand
	flag              string // the condition of an output
	tie               int    // the output whose place an input shares, or asm.None
	isPair            bool   // the registers rax and rdx
}

func (pl *planner) choiceOf(c *constraint, alternative int) choice {
	ch := choice{tie: asm.None}
	allow := func(set registerSet) {
		isNatural := (set.bank == generalBank) == c.typ.IsWord()
		if pl.fits(c.typ, set) && (ch.registers.bank == noBank || isNatural) {
			ch.registers = set
		}
	}
	for _, code := range c.alternatives[min(alternative, len(c.alternatives)-1)] {
		tie, isTie := decimal(code)
		switch {
		case isTie && !c.output && tie < int64(len(pl.constraints)) && pl.constraints[tie].output:
			ch.tie = int(tie)
		case strings.HasPrefix(code, "{@cc") && c.output && c.typ.IsWord():
			ch.flag = strings.TrimSuffix(code[len("{@cc"):], "}")
		case code == "A" && c.typ.Bits() == 128:
			ch.registers, ch.isPair = registersOf("r"), true
		case code == "p" && c.typ.IsWord() && !c.indirect:
			ch.memory, ch.isAddress = true, true
		default:
			allow(registersOf(code))
		}
		if code == "X" {
			allow(registersOf("x"))
		}
		ch.memory = ch.memory || len(code) == 1 && strings.Contains("moV<>gX", code)
		isConstant := len(code) == 1 && strings.Contains("inseIJKLMNOZXg", code) || code == "Ws"
		if isConstant && !c.output && !c.indirect && c.typ.IsWord() {
			ch.constants += strings.NewReplacer("g", "i", "W", "").Replace(code)
		}
	}
	// With no text, nothing can tell where an operand is.
	ch.memory = ch.memory || !pl.hasText && ch.registers.bank == noBank && ch.constants == "" && ch.flag == ""
	return ch
}

func (pl *planner) fits(t graph.Type, set registerSet) bool {
	switch {
	case t == graph.Void:
		return false
	case set.bank == generalBank:
		return t.Bits() <= 64 || t.Bits() <= 128 && set.class != 0
	case set.bank == vectorBank:
		return t.Bits() <= 512 && !pl.machine.Has(cpu.NoSSE) && (pl.hasText || pl.machine.Holds(vectorCarrier(t)))
	case set.bank == x87Bank:
		return t.IsFloat()
	}
	return set.bank != noBank && t.Bits() <= 64
}

// prefersMemory reports whether an operand goes in memory even if it could be in registers.
func (ch *choice) prefersMemory(c *constraint) bool {
	isCutUp := ch.registers.bank == generalBank && c.typ.Bits() > 64
	return ch.memory && (ch.registers.bank == noBank || isCutUp || ch.isAddress || c.indirect && !c.output)
}

// bestAlternative is the first with the least in memory, of those that suit all operands.
func (pl *planner) bestAlternative() (best int) {
	const unsure, unfit = maxConstraints, maxConstraints * maxConstraints
	count, least := 0, math.MaxInt
	for _, c := range pl.constraints {
		count = max(count, min(len(c.alternatives), maxConstraints))
	}
	for alternative := range count {
		cost := 0
		for i := range pl.constraints {
			c := &pl.constraints[i]
			switch ch := pl.choiceOf(c, alternative); {
			case c.label, ch.tie != asm.None, ch.flag != "", pl.isSuitableNumber(c, ch.constants):
			case ch.prefersMemory(c):
				cost++
			case ch.registers.bank == generalBank && c.typ.Bits() > 64:
				cost += 2
			case ch.registers.bank != noBank:
			case ch.constants != "":
				cost += unsure // only the optimizer can tell
			default:
				cost += unfit
			}
		}
		if cost < least {
			best, least = alternative, cost
		}
	}
	return best
}

func (pl *planner) isSuitableNumber(c *constraint, constants string) bool {
	if constants == "" || pl.p.stack[c.arg].kind != operandInt {
		return false
	}
	v := pl.p.stack[c.arg].value
	return strings.ContainsFunc(constants, func(r rune) bool { return x86.TakesConstant(r, v, uint64(v)&c.typ.Mask()) })
}
