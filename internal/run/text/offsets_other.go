//go:build !amd64

package text

const hostLister = noLister

func (lister) find(*places, []uint64, []int64) int { panic("no vectors") }
func (lister) widen([]int64, *places, int64)       { panic("no vectors") }
