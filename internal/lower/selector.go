package lower

import (
	"pablo/internal/cpu"
	"pablo/internal/graph"
	"pablo/internal/mir"
	"pablo/internal/sched"
)

// Selector holds scratch memory that is reused from one function to the next.
type Selector struct{}

// Select returns fn as machine IR, which is valid until the next call.
func (s *Selector) Select(fn *graph.Function, schedule *sched.Schedule, features cpu.Features) *mir.Func {
	return nil
}
