package regalloc

import (
	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// phases is a set of the three points of an instruction.
type phases uint8

const (
	reading phases = 1 << iota
	clobbering
	writing
	throughout = reading | clobbering | writing
)

const noOperand = -1

// A demand is for a register during some phases of an instruction. Demands that carry the same
// value into it may share one.
type demand struct {
	value    mir.Var   // what it holds as the instruction starts, if anything
	segment  segmentID // whose preferences it follows
	use, def int32     // the operands that get its register
	class    mir.Class
	also     mir.Class // a second class that must hold, if set
	phases   phases
	fixed    mir.Reg
	want     mir.Reg // the register that costs no move
	reg      mir.Reg
}

// survives reports whether p stands for a value that outlives the instruction. Only such a
// demand can be given up.
func (p *demand) survives() bool { return p.use == noOperand && p.def == noOperand }

// taken is what is taken in each phase.
type taken struct{ read, clobbered, written units }

type solver struct {
	demands []demand
	base    taken // before any demand is placed
	taken   taken
	holder  []mir.Var // by register: the value in it as the instruction starts
	steps   int
}

// The search gives up early while evicting a value is still an option.
const (
	quickSteps = 300
	finalSteps = 200_000
	// A step among many demands counts as several, so that the time is bounded too.
	trialsPerStep = 256
)

// solve places the demands, and reports whether it could.
func (a *Allocator) solve(steps int) bool {
	defer a.forgetHolders()
	if len(a.holder) < len(a.m.units) {
		a.holder = dense.Zeroed(a.holder, len(a.m.units))
	}
	if a.placeFixed() && a.placeGreedily() {
		return true
	}
	a.forgetHolders()
	a.steps = steps
	return a.placeFixed() && a.search()
}

func (a *Allocator) forgetHolders() {
	for i := range a.demands {
		a.holder[a.demands[i].reg] = 0
	}
}

func (a *Allocator) placeFixed() bool {
	a.taken = a.base
	for i := range a.demands {
		a.demands[i].reg = 0
	}
	for i := range a.demands {
		if p := &a.demands[i]; p.fixed != 0 {
			if !a.fits(p, p.fixed) {
				return false
			}
			a.place(p, p.fixed)
		}
	}
	return true
}

// obstacles is what p must avoid, unless it shares a register.
func (a *Allocator) obstacles(p *demand, sharing bool) (busy units) {
	if p.phases&reading != 0 && !sharing {
		busy = a.taken.read
	}
	if p.phases&clobbering != 0 && p.fixed == 0 {
		busy.add(a.taken.clobbered)
	}
	if p.phases&writing != 0 {
		busy.add(a.taken.written)
	}
	return busy
}

func (a *Allocator) fits(p *demand, r mir.Reg) bool {
	if p.fixed == 0 && !a.m.classes[p.class].has[r] || p.also != 0 && !a.m.classes[p.also].has[r] {
		return false
	}
	return !a.m.units[r].overlaps(a.obstacles(p, p.value != 0 && a.holder[r] == p.value))
}

func (a *Allocator) place(p *demand, r mir.Reg) {
	p.reg = r
	if p.phases&reading != 0 {
		a.taken.read.add(a.m.units[r])
		a.holder[r] = p.value
	}
	if p.phases&clobbering != 0 {
		a.taken.clobbered.add(a.m.units[r])
	}
	if p.phases&writing != 0 {
		a.taken.written.add(a.m.units[r])
	}
}

// placeGreedily leaves every demand that it can where it is, and then fits in the rest.
func (a *Allocator) placeGreedily() bool {
	for i := range a.demands {
		if p := &a.demands[i]; p.reg == 0 && p.want != 0 && a.fits(p, p.want) {
			a.place(p, p.want)
		}
	}
	for i := range a.demands {
		p := &a.demands[i]
		if p.reg != 0 {
			continue
		}
		r := a.sharedRegister(p)
		if r == 0 {
			busy := a.obstacles(p, false)
			if p.also != 0 {
				busy.add(a.m.allocatable.without(a.m.classes[p.also].units))
			}
			r = a.pick(p.segment, p.class, busy, 0)
		}
		if r == 0 || !a.fits(p, r) {
			return false
		}
		a.place(p, r)
	}
	return true
}

// sharedRegister is a register that already holds p's value and suits p, or zero.
func (a *Allocator) sharedRegister(p *demand) mir.Reg {
	if p.value == 0 {
		return 0
	}
	for i := range a.demands {
		if other := &a.demands[i]; other.value == p.value && other.reg != 0 && a.fits(p, other.reg) {
			return other.reg
		}
	}
	return 0
}

// search backtracks, always placing next the demand with the fewest choices.
func (a *Allocator) search() bool {
	p, choices := a.mostConstrained()
	if p == nil || choices == 0 {
		return p == nil
	}
	try := func(r mir.Reg) bool {
		if r == 0 || a.steps <= 0 || !a.fits(p, r) {
			return false
		}
		a.steps -= 1 + len(a.demands)*len(a.m.classes[p.class].registers)/trialsPerStep
		taken, holder := a.taken, a.holder[r]
		if a.place(p, r); a.search() {
			return true
		}
		a.taken, a.holder[r], p.reg = taken, holder, 0
		return false
	}
	shared := a.sharedRegister(p)
	if try(shared) || p.want != shared && try(p.want) {
		return true
	}
	// Empty registers come first, since taking another's sets off more moves.
	for _, occupied := range [...]bool{false, true} {
		for _, r := range a.m.classes[p.class].registers {
			if r != shared && r != p.want && a.m.units[r].overlaps(a.busy) == occupied && try(r) {
				return true
			}
		}
	}
	return false
}

func (a *Allocator) mostConstrained() (best *demand, fewest int) {
	for i := range a.demands {
		p := &a.demands[i]
		if p.reg != 0 {
			continue
		}
		choices := 0
		for _, r := range a.m.classes[p.class].registers {
			if a.fits(p, r) {
				choices++
			}
		}
		if best == nil || choices < fewest {
			best, fewest = p, choices
		}
	}
	return best, fewest
}
