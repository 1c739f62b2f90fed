package regalloc

import (
	"pablo/internal/dense"
	"pablo/internal/mir"
)

// Profile is what the allocator sees in a function before it decides anything.
type Profile struct {
	// Frequencies has each block's own, or else an estimate from its loops.
	Frequencies []float32
	// Pressure has, for each class, the most of its registers that live values fill at once.
	// Values of any class that lies within it count, each by the room that it takes.
	Pressure []int
}

// Measure profiles a function in SSA form.
func (a *Allocator) Measure(f *mir.Func) (Profile, error) {
	if err := a.analyze(f, Options{Fast: true}); err != nil {
		return Profile{}, err
	}
	a.findDistances()
	p := Profile{make([]float32, len(a.blocks)), make([]int, len(a.m.classes))}
	for b := range a.blocks {
		p.Frequencies[b] = a.blocks[b].freq
	}
	var change []int32 // by point
	for c := range a.m.classes {
		whole := &a.m.classes[c]
		change = dense.Zeroed(change, int(usePoint(a.numbers))+1)
		for i := range a.vars {
			v := &a.vars[i]
			own := &a.m.classes[v.class]
			for s := v.spans; s != 0 && own.units.within(whole.units); s = a.spans[s].next {
				change[a.spans[s].from] += own.size
				change[a.spans[s].to+1] -= own.size
			}
		}
		filled := int32(0)
		for _, n := range change {
			filled += n
			p.Pressure[c] = max(p.Pressure[c], int((filled+whole.size-1)/whole.size))
		}
	}
	return p, nil
}
