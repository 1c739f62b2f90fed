package ssa

import (
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
)

// Liveness finds the variables that are live at the start of each block. Tell it of each block's
// reads and writes in order, one block after another, then call Solve.
type Liveness struct {
	exposed, written, merged dense.Groups[cfg.Block] // by variable
	lastSeen                 []cfg.Block             // by variable: 1 + the last block that wrote it
	liveIn                   dense.Groups[int32]     // by block
}

// Reset starts with a number of variables.
func (l *Liveness) Reset(variables int) {
	l.exposed.Reset(variables)
	l.written.Reset(variables)
	l.merged.Reset(variables)
	l.lastSeen = dense.Zeroed(l.lastSeen, variables)
}

// Read notes that b reads v.
func (l *Liveness) Read(b cfg.Block, v int32) {
	if l.lastSeen[v] != b+1 {
		l.exposed.Add(v, b)
	}
}

// Write notes that b assigns v.
func (l *Liveness) Write(b cfg.Block, v int32) {
	l.lastSeen[v] = b + 1
	l.written.Add(v, b)
}

// Merge notes that a phi assigns v on the way into b. So v may be live there, but not before.
func (l *Liveness) Merge(b cfg.Block, v int32) { l.merged.Add(v, b) }

// Solve walks back from each read. The answer can be as large as the variables times the blocks,
// so it gives up, and returns false, if that is far larger than the program.
func (l *Liveness) Solve(f *cfg.Flow) bool {
	l.exposed.Seal()
	l.written.Seal()
	l.merged.Seal()
	l.liveIn.Reset(f.Len())
	budget := 1<<20 + 64*(f.Edges()+l.exposed.Len()+l.written.Len())
	// By block: 1 + the last variable that did.
	writes, merges, lives := make([]int32, f.Len()), make([]int32, f.Len()), make([]int32, f.Len())
	var work []cfg.Block
	for v := range int32(len(l.lastSeen)) {
		for _, b := range l.written.Of(v) {
			writes[b] = v + 1
		}
		for _, b := range l.merged.Of(v) {
			merges[b] = v + 1
		}
		for work = append(work, l.exposed.Of(v)...); len(work) > 0; {
			b := dense.Pop(&work)
			if lives[b] == v+1 {
				continue
			}
			if budget -= 1 + len(f.Preds(b)); budget < 0 {
				return false
			}
			lives[b] = v + 1
			l.liveIn.Add(b, v)
			for _, p := range f.Preds(b) {
				if writes[p] != v+1 && merges[b] != v+1 {
					work = append(work, p)
				}
			}
		}
	}
	l.liveIn.Seal()
	return true
}

// In lists, in order, the variables that are live at the start of b. It follows a Solve that succeeded.
func (l *Liveness) In(b cfg.Block) []int32 { return l.liveIn.Of(b) }
