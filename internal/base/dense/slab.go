package dense

// Slab allocates values that live about as long as each other, many at a time.
type Slab[T any] struct {
	free []T
	size int
}

// New returns a zero value.
func (s *Slab[T]) New() *T {
	if len(s.free) == 0 {
		const most = 256
		s.size = min(2*s.size+4, most)
		s.free = make([]T, s.size)
	}
	value := &s.free[0]
	s.free = s.free[1:]
	return value
}
