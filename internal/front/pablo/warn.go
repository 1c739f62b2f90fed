package pablo

import "math/big"

// warnOfShifts finds the constant amounts that are a mistake whatever the width. One that is merely
// past this run's width is not, since the program may be meant for others too.
func (p *Program) warnOfShifts() {
	widest := big.NewInt(MaxWidth)
	for b := range p.Blocks {
		for _, in := range p.Blocks[b].Code {
			if in.Op != Shl || in.Operands[1].Constant == nil {
				continue
			}
			const effect = "it is taken modulo 2^N, and from N up the result is 0"
			switch amount := in.Operands[1]; {
			case amount.Constant.Sign() < 0:
				p.warnAt(amount.Position, "a negative amount does not shift right: "+effect)
			case amount.Constant.Cmp(widest) >= 0:
				p.warnAt(amount.Position, "no width is greater than this amount: "+effect)
			}
		}
	}
}

func (p *Program) warnAt(at Position, message string) {
	p.Warnings = append(p.Warnings, p.errorAt(at, "%s", message))
}
