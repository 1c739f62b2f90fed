package llvm

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir/asm"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// sureRegisters is how many general registers every frame leaves to a statement.
const sureRegisters = 13

// slot is the place of an output, of an input, or of both if they are tied.
type slot struct {
	choice
	place asm.Place
	early bool
	isWay bool // the extra output of an asm goto

	typ          graph.Type
	input        int        // the argument that has its value or its address, or asm.None
	pointee      graph.Type // if that is an address, what lies there
	givesAddress bool       // the input is in memory already
	address      int        // the argument that says where its output goes, or asm.None
	result       int        // or else which part of the result that is, or asm.None

	// The Call takes or gives it as so many values of this type, which are operands from first on.
	carrier      graph.Type
	count, first int
	register     mir.Reg
	// staged is a register that the allocator cannot give it. Added text moves it there and back.
	staged mir.Reg
}

func (s *slot) isOutput() bool { return s.result != asm.None || s.address != asm.None || s.isWay }

func (s *slot) carriedInMemory() bool { return s.place == asm.InMemory }

// planner decides where the operands of one statement go.
type planner struct {
	p              *parser
	pos            int32 // of the constraints
	machine        x86.Machine
	intel, hasText bool

	constraints    []constraint
	labels         int
	clobbersMemory bool
	clobbered      [namedRegisters]bool
	read, written  [namedRegisters]bool // by the operands that have a register of their own

	slots     []slot
	statement *asm.Statement
}

func (pl *planner) clobber(r mir.Reg) {
	if !pl.clobbered[r] && r < mm0 {
		pl.statement.Clobbers = append(pl.statement.Clobbers, r)
	}
	pl.clobbered[r] = true
}

// plan completes the statement, whose holes still have the numbers of constraints.
func (pl *planner) plan(text []asm.Piece) {
	alternative := pl.bestAlternative()
	for _, outputs := range [...]bool{true, false} {
		for i := range pl.constraints {
			if c := &pl.constraints[i]; c.output == outputs && !c.label {
				pl.addSlot(c, pl.choiceOf(c, alternative))
			}
		}
	}
	if pl.labels > 0 && pl.hasText {
		way := slot{isWay: true, typ: graph.I32, input: asm.None, address: asm.None, result: asm.None}
		way.registers = registersOf("r")
		pl.slots = append(pl.slots, way)
	}
	pl.relieve()
	// Those that have no choice go first.
	for _, named := range [...]bool{true, false} {
		for i := range pl.slots {
			if s := &pl.slots[i]; named == (len(s.registers.among) == 1 || s.isPair) {
				pl.settle(s)
			}
		}
	}
	pl.listOperands()
	pl.orderStack()
	if pl.hasText {
		pl.statement.Text = pl.finishText(text)
	}
}

func (pl *planner) addSlot(c *constraint, ch choice) {
	if ch.tie == asm.None && !c.output && len(ch.registers.among) == 1 {
		// To name an output's register is to be tied to it.
		ch.tie = slices.IndexFunc(pl.constraints, func(other constraint) bool {
			return other.output && slices.Equal(pl.slots[other.slot].registers.among, ch.registers.among) &&
				pl.slots[other.slot].input == asm.None && other.typ.Bits() >= c.typ.Bits()
		})
	}
	if ch.tie == asm.None {
		c.slot = len(pl.slots)
		pl.slots = append(pl.slots, pl.newSlot(c, ch))
	} else {
		c.slot = pl.constraints[ch.tie].slot
	}
	s := &pl.slots[c.slot]
	if c.namesHighByte && s.registers.class == x86.GPR {
		s.registers = registersOf("Q")
	}
	if c.output {
		return
	}
	mismatched := s.typ == graph.Void || c.typ == graph.Void || s.place == asm.OnStack && !c.typ.IsFloat()
	if ch.tie != asm.None && (s.input != asm.None || s.flag != "" || mismatched) {
		pl.p.failAt(pl.pos, "the input %q cannot share the place of that output", shorten(c.text))
	}
	if s.input, s.givesAddress = c.arg, ch.tie == asm.None && (c.indirect || ch.isAddress); c.indirect {
		s.pointee = c.typ
	}
}

func (pl *planner) newSlot(c *constraint, ch choice) slot {
	s := slot{choice: ch, early: c.early, typ: c.typ, input: asm.None, address: asm.None, result: c.result}
	if c.output {
		s.address = c.arg
	}
	switch {
	case ch.flag != "":
		s.registers = registersOf("r")
	case ch.prefersMemory(c):
		s.place, s.registers, s.constants = asm.InMemory, registerSet{}, ""
	case ch.registers.bank == x87Bank:
		s.place = asm.OnStack
	case ch.registers.bank != noBank:
	case ch.constants != "":
		s.place = asm.Immediate
	default:
		pl.p.refuseAt(pl.pos, "the constraint %q is unknown, or does not suit the type of its operand", shorten(c.text))
	}
	return s
}

// relieve sends operands that allow it to memory, until the general registers suffice for the rest.
func (pl *planner) relieve() {
	inputs, outputs, addresses := 0, 0, 0
	count := func(s *slot, n int) {
		switch {
		case s.place == asm.InMemory && (s.givesAddress || s.address != asm.None):
			inputs, addresses = inputs+n, addresses+n
		case s.registers.bank == generalBank:
			if s.input != asm.None || s.early {
				inputs += n
			}
			if s.isOutput() {
				outputs += n
			}
		}
	}
	for i := range pl.slots {
		count(&pl.slots[i], 1)
	}
	room := sureRegisters
	for _, r := range pl.statement.Clobbers {
		if bankOf(r) == generalBank {
			room--
		}
	}
	for i := range slices.Backward(pl.slots) {
		if s := &pl.slots[i]; max(inputs, outputs) > room && s.memory && s.registers.bank == generalBank {
			count(s, -1)
			s.place, s.registers, s.constants = asm.InMemory, registerSet{}, ""
			count(s, 1)
		}
	}
	pl.statement.Crowded = inputs+addresses > room
}

// vectorCarrier is the type in which a vector register holds the bits of t.
func vectorCarrier(t graph.Type) graph.Type {
	switch bits := powerOfTwoAbove(t.Bits()); {
	case t.IsVector() && (x86.Machine{Features: cpu.V4}).Holds(t):
		return t
	case bits <= 32:
		return graph.F32
	case bits == 64:
		return graph.F64
	default:
		return graph.Vector(graph.I64, int(bits/64))
	}
}

// settle gives a slot its carrier and, unless the allocator chooses that, its register.
func (pl *planner) settle(s *slot) {
	s.carrier, s.count = s.typ, 1
	set := s.registers
	switch {
	case s.flag != "":
		s.carrier = graph.I8
	case s.isPair:
		s.carrier, s.count, s.register = graph.I64, 2, pl.take(s, []mir.Reg{x86.RAX})
		pl.take(s, []mir.Reg{x86.RDX})
	case set.bank == generalBank && s.typ.Bits() > 64:
		s.carrier, s.count = graph.I64, 2
	case set.bank == generalBank:
		s.carrier, s.register = graph.Int(s.typ.Bits()), pl.take(s, set.among)
		pl.statement.AlignsStack = pl.statement.AlignsStack || s.register == x86.RSP && pl.hasText
	case set.bank == vectorBank:
		s.carrier, s.register = vectorCarrier(s.typ), pl.take(s, set.among)
		if !pl.machine.Holds(s.carrier) || s.register >= x86.XMM0+16 && !pl.machine.Has(cpu.AVX512) {
			s.place = asm.InMemory
			pl.stage(s, consecutive(x86.XMM0, 16))
		}
	case set.bank == maskBank, set.bank == mmxBank:
		s.carrier, s.registers = graph.Int(max(powerOfTwoAbove(s.typ.Bits()), 32)), registersOf("r")
		if set.bank == mmxBank {
			s.carrier = graph.I64
		}
		pl.stage(s, set.among)
	case set.bank == x87Bank && len(set.among) == 1:
		s.register = set.among[0]
	}
}

func (pl *planner) stage(s *slot, among []mir.Reg) {
	if s.staged, s.register = s.register, 0; s.staged == 0 {
		s.staged = pl.take(s, among)
	}
	pl.clobber(s.staged)
}

// take picks a register that no other operand needs at the same time. It gives zero if there are none to pick from.
func (pl *planner) take(s *slot, among []mir.Reg) mir.Reg {
	reads, writes := s.input != asm.None || s.early, s.isOutput()
	for _, r := range among {
		isBusy := reads && pl.read[r] || writes && pl.written[r] || pl.clobbered[r]
		if !isBusy || len(among) == 1 {
			pl.read[r], pl.written[r] = pl.read[r] || reads, pl.written[r] || writes
			return r
		}
	}
	if among != nil {
		pl.p.refuseAt(pl.pos, "this assembly asks for more registers of one kind than there are")
	}
	return 0
}

func (pl *planner) listOperands() {
	args, results := 0, 0
	for i := range pl.slots {
		s := &pl.slots[i]
		s.first = len(pl.statement.Operands)
		for half := range s.count {
			o := asm.Operand{Place: s.place, Arg: asm.None, Result: asm.None, Early: s.early, Constants: s.constants}
			switch {
			case s.place == asm.OnStack:
				o.Depth = int(s.register) - int(st0)
				o.Popped = s.register != 0 && (s.isOutput() || pl.clobbered[s.register])
			case s.place != asm.InRegister:
			case s.isPair:
				o.Register = [...]mir.Reg{x86.RAX, x86.RDX}[half]
			default:
				o.Class, o.Register = s.registers.class, s.register
			}
			if s.input != asm.None || s.carriedInMemory() {
				o.Arg, args = args, args+1
			}
			if s.isOutput() && !s.carriedInMemory() {
				o.Result, results = results, results+1
			}
			pl.statement.Operands = append(pl.statement.Operands, o)
		}
	}
}

// orderStack puts the x87 inputs that may be anywhere below those that name their place, and checks GCC's rules:
// the inputs, those of them that are popped, and the outputs each fill the stack from its top.
func (pl *planner) orderStack() {
	var inputs, popped, outputs uint
	depth := 0
	for _, named := range [...]bool{true, false} {
		for i := range pl.statement.Operands {
			o := &pl.statement.Operands[i]
			if o.Place != asm.OnStack || o.Depth >= 0 != named {
				continue
			}
			if !named {
				o.Depth = depth
			}
			if o.Result != asm.None {
				outputs += 1 << o.Depth
			}
			if o.Arg != asm.None {
				inputs, depth = inputs+1<<o.Depth, depth+1
			}
			if o.Arg != asm.None && o.Popped {
				popped += 1 << o.Depth
			}
			if !named && o.Result != asm.None {
				pl.p.refuseAt(pl.pos, "an output on the x87 stack must name its register, as t and u do")
			}
		}
	}
	if inputs != 1<<depth-1 || depth > 8 || popped&(popped+1) != 0 || outputs&(outputs+1) != 0 {
		pl.p.refuseAt(pl.pos, "the operands on the x87 stack must fill it from the top, those that are popped first")
	}
}
