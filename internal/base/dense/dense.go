// Package dense helps with side tables: slices indexed by id and reused between functions.
package dense

import "slices"

// Zeroed returns n zero elements, in table's storage if they fit.
func Zeroed[T any](table []T, n int) []T {
	table = slices.Grow(table[:0], n)[:n]
	clear(table)
	return table
}

// Filled returns n copies of value, in table's storage if they fit.
func Filled[T any](table []T, n int, value T) []T {
	table = slices.Grow(table[:0], n)[:n]
	for i := range table {
		table[i] = value
	}
	return table
}

// Extended returns table with zero elements added until it has at least n.
func Extended[T any](table []T, n int) []T {
	if old := len(table); old < n {
		table = Roomy(table, n-old)[:n]
		clear(table[old:])
	}
	return table
}

// Roomy returns list with room for n more elements. If it must grow it doubles, where append adds
// only a quarter to a long list, and so leaves four times its size as garbage.
func Roomy[T any](list []T, n int) []T {
	if len(list)+n > cap(list) {
		return slices.Grow(list, len(list)+n)
	}
	return list
}

// Pop removes and returns a stack's last element.
func Pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

// Groups holds a list for each of a range of keys, all in one array.
// Call Reset, then Add, then Seal; each list keeps the order of its additions.
type Groups[T any] struct {
	keys   []int32
	added  []T
	starts []int32
	items  []T
}

// Reset empties the lists and makes the keys 0 to n-1.
func (g *Groups[T]) Reset(n int) {
	g.keys, g.added = g.keys[:0], g.added[:0]
	g.starts = Zeroed(g.starts, n+2)
}

// AddKey makes one more key.
func (g *Groups[T]) AddKey() { g.starts = append(g.starts, 0) }

// Grow makes room for n more items.
func (g *Groups[T]) Grow(n int) { g.keys, g.added = slices.Grow(g.keys, n), slices.Grow(g.added, n) }

// Add appends item to key's list and returns its position there.
func (g *Groups[T]) Add(key int32, item T) int32 {
	g.keys, g.added = append(Roomy(g.keys, 1), key), append(Roomy(g.added, 1), item)
	g.starts[key+2]++
	return g.starts[key+2] - 1
}

// Seal makes the lists readable.
func (g *Groups[T]) Seal() {
	for i := 2; i < len(g.starts); i++ {
		g.starts[i] += g.starts[i-1]
	}
	g.items = slices.Grow(g.items[:0], len(g.added))[:len(g.added)]
	for i, key := range g.keys {
		g.items[g.starts[key+1]] = g.added[i]
		g.starts[key+1]++
	}
}

// Of returns key's list.
func (g *Groups[T]) Of(key int32) []T { return g.items[g.starts[key]:g.starts[key+1]] }

// Start returns how many items the keys before key have in all.
func (g *Groups[T]) Start(key int32) int32 { return g.starts[key] }

// Len returns how many items there are in all.
func (g *Groups[T]) Len() int { return len(g.added) }
