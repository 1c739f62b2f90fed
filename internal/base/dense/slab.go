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

const pageSize = 256

// Pages is a list that grows without moving what it has, and so leaves no garbage.
type Pages[T any] struct {
	pages []*[pageSize]T
	len   int
}

// Len returns how many items there are.
func (p *Pages[T]) Len() int { return p.len }

// At returns an item.
func (p *Pages[T]) At(i int) *T { return &p.pages[uint(i)/pageSize][uint(i)%pageSize] }

// Add appends an item, and returns its index.
func (p *Pages[T]) Add(item T) int {
	if p.len == len(p.pages)*pageSize {
		p.pages = append(p.pages, new([pageSize]T))
	}
	*p.At(p.len) = item
	p.len++
	return p.len - 1
}
