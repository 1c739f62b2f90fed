package logic

// gatherRounds moves each Seed, and the steps that depend on it, down to just before its Settle.
func (p *Program) gatherRounds() {
	seedOf := make([]int32, len(p.Steps)) // one more than the Seed that a step depends on
	waiting := map[int32][]int32{}
	order := make([]int32, 0, len(p.Steps))
	for i := range int32(len(p.Steps)) {
		step := &p.Steps[i]
		for _, operand := range step.Operands() {
			seedOf[i] = max(seedOf[i], seedOf[operand])
		}
		switch step.Op {
		case Settle:
			order, seedOf[i] = append(order, waiting[seedOf[i]]...), 0
		case Seed:
			seedOf[i] = i + 1
		}
		if seedOf[i] == 0 {
			order = append(order, i)
		} else {
			waiting[seedOf[i]] = append(waiting[seedOf[i]], i)
		}
	}
	if len(waiting) == 0 {
		return
	}
	steps, moved := make([]Step, len(order)), seedOf
	for to, from := range order {
		steps[to], moved[from] = p.Steps[from], int32(to)
		for k, operand := range steps[to].Operands() {
			steps[to].Args[k] = moved[operand]
		}
	}
	for i, result := range p.Results {
		p.Results[i] = moved[result]
	}
	p.Steps = steps
}
