package duplicate

import (
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
)

// GroupByLoop lists each loop's own blocks in reverse postorder.
func (d *Duplicator) GroupByLoop(blocks *dense.Groups[cfg.Block]) {
	blocks.Reset(len(d.Loops))
	for _, b := range d.Order {
		blocks.Add(d.LoopOf(b), b)
	}
	blocks.Seal()
}

// Peel copies the first trips of an innermost loop that has one entry and one back edge.
func (d *Duplicator) Peel(blocks []cfg.Block, trips int) {
	input := d.Blocks[d.Preds(blocks[0])[0]].Way
	for range trips {
		d.Copy(blocks, input)
		input = len(d.g.Operands(d.Blocks[blocks[0]].Head))
	}
}
