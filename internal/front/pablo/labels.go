package pablo

import "pablo/internal/base/diag"

// resolveLabels points each use of a label at its block, and checks the phis against the edges.
func (p *parser) resolveLabels() {
	preds := make([][]int, len(p.Blocks))
	for i := range p.Blocks {
		b := &p.Blocks[i]
		for _, phi := range b.Phis {
			for k := range phi.Pairs {
				p.resolve(&phi.Pairs[k].From)
			}
		}
		for k := range b.Exit.Targets {
			p.resolve(&b.Exit.Targets[k])
		}
		for _, target := range b.Exit.Successors() {
			preds[target.Block] = append(preds[target.Block], i)
		}
	}
	if p.err == nil {
		p.checkPhis(preds)
	}
}

func (p *parser) resolve(target *Target) {
	block, ok := p.labels[target.Label]
	if !ok && p.err == nil {
		labels := make([]string, len(p.Blocks))
		for i := range p.Blocks {
			labels[i] = p.Blocks[i].Label
		}
		hint := diag.Suggest(target.Label, "", labels)
		p.fail(target.Position, "unknown label %s%s", diag.Shorten(target.Label), hint)
	}
	target.Block = block
}

func (p *parser) checkPhis(preds [][]int) {
	if phis := p.Blocks[0].Phis; len(phis) > 0 {
		p.fail(phis[0].Position, "the first block cannot have a phi, which would have no value when the program "+
			"starts: put a block before it")
	}
	// Each holds the last phi, or block, that marked it.
	wanted := make([]*Phi, len(p.Blocks))
	given := make([]*Phi, len(p.Blocks))
	assigned := make([]*Block, len(p.Variables))
	for i := range p.Blocks {
		b := &p.Blocks[i]
		for k := 0; k < len(b.Phis) && p.err == nil; k++ {
			phi := &b.Phis[k]
			if assigned[phi.Result] == b {
				p.fail(phi.Position, "another phi of this block already assigns %s", p.spell(phi.Result))
			}
			assigned[phi.Result] = b
			for _, pred := range preds[i] {
				wanted[pred] = phi
			}
			for _, pair := range phi.Pairs {
				switch from := pair.From; {
				case wanted[from.Block] != phi:
					p.fail(from.Position, "%s is not a predecessor of %s",
						diag.Shorten(from.Label), diag.Shorten(b.Label))
				case given[from.Block] == phi:
					p.fail(from.Position, "this phi already has a value for %s", diag.Shorten(from.Label))
				}
				given[pair.From.Block] = phi
			}
			for _, pred := range preds[i] {
				if given[pred] != phi {
					p.failMissingPair(phi, &p.Blocks[pred])
				}
			}
		}
	}
}

func (p *parser) failMissingPair(phi *Phi, pred *Block) {
	if pred.Label == "" {
		p.fail(phi.Position, "this phi has no value for the first block, which needs a label")
		return
	}
	p.fail(phi.Position, "this phi has no value for the predecessor %s, which leads here on line %d",
		diag.Shorten(pred.Label), pred.Exit.Line)
}

func (p *Program) spell(v Variable) string { return "%" + diag.Shorten(p.Variables[v]) }
