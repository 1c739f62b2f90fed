package deopt

import (
	"errors"
	"fmt"
	"math/big"
	"unsafe"
)

// The causes of the stops that no context asked for.
var (
	ErrGuard     = errors.New("a guard failed")
	ErrExhausted = errors.New("the arena is full")
)

// Frame is a call in progress, in the terms of its source.
type Frame struct {
	*Site
	Values []*big.Int // the bit pattern of each variable, unsigned
}

// Stop is the error of a run that left at a Site.
type Stop struct {
	Cause error
	// Frames starts with the innermost. Each that is Complete is followed by its caller's.
	Frames []Frame
	// Cut says that Frames ends early, at a caller that is foreign code.
	Cut  bool
	Kept Kept
}

// Kept is the memory from Go functions that a call may point to.
type Kept map[unsafe.Pointer]struct{}

// NewStop makes a Stop whose cause follows from its innermost site, or else is the given one.
func NewStop(frames []Frame, cancelled error) *Stop {
	switch frames[0].Reason {
	case Guard:
		return &Stop{Cause: ErrGuard, Frames: frames}
	case Exhausted:
		return &Stop{Cause: ErrExhausted, Frames: frames}
	}
	return &Stop{Cause: cancelled, Frames: frames}
}

func (s *Stop) Unwrap() error { return s.Cause }

func (s *Stop) Error() string {
	switch f := s.Frames[0]; {
	case f.Reason == Exhausted:
		return fmt.Sprintf("%v: no room for %d bytes (in %s)", s.Cause, f.Values[0], f.Where())
	case f.Label != "":
		return fmt.Sprintf("%v: %s (in %s)", s.Cause, f.Label, f.Where())
	default:
		return fmt.Sprintf("%v (in %s)", s.Cause, f.Where())
	}
}

// Resumable reports whether the frames are all that the rest of the run needs.
func (s *Stop) Resumable() bool {
	for _, f := range s.Frames {
		if !f.Complete {
			return false
		}
	}
	return !s.Cut
}

// Where names the site for a message.
func (s *Site) Where() string {
	where := s.Function
	if s.Block != "" {
		where = fmt.Sprintf("block %s of %s", s.Block, where)
	}
	if s.Line > 0 {
		where += fmt.Sprintf(", line %d", s.Line)
	}
	return where
}
