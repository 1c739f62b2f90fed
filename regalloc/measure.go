package regalloc

import (
	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// Frequencies gives each block's own, or else an estimate from its loops. f may be allocated.
func (a *Allocator) Frequencies(f *mir.Func) ([]float32, error) {
	if err := validate(f, a.Names); err != nil {
		return nil, err
	}
	a.f = f
	if err := a.analyzeFlow(); err != nil {
		return nil, err
	}
	frequencies := make([]float32, len(a.blocks))
	for b := range a.blocks {
		frequencies[b] = a.blocks[b].freq
	}
	return frequencies, nil
}

// Pressure gives, for each class, the most of its registers that the live values of a function in
// SSA form fill at once. Values of any class that lies within it count, each by the room that it takes.
func (a *Allocator) Pressure(f *mir.Func) ([]int, error) {
	if err := a.analyze(f, Options{Fast: true}); err != nil {
		return nil, err
	}
	a.findDistances()
	pressure := make([]int, len(a.m.classes))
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
			pressure[c] = max(pressure[c], int((filled+whole.size-1)/whole.size))
		}
	}
	return pressure, nil
}
