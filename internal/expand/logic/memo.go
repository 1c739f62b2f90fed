package logic

import "math/bits"

// A triple is a key. Its first part is never zero.
type triple [3]int32

func (t triple) hash() int { return mix(uint64(t[1])<<32|uint64(t[2]), uint64(t[0])) }

// A memo is a hash table of results. It is several times as fast as a map, and the diagrams do little else.
type memo struct {
	slots []entry // a power of two of them, with linear probing
	count int
}

type entry struct {
	key   triple
	value int32
}

const (
	firstSlots  = 128
	keptEntries = 2000
)

// mix hashes two words to a number that is not negative.
func mix(x, y uint64) int { return int(fold(fold(x)+y) >> 33) }

func fold(x uint64) uint64 { return (x ^ x>>32) * 0x9e3779b97f4a7c15 }

// find gives the key's slot, or the empty one where it belongs.
func (m *memo) find(key triple) *entry {
	for at := key.hash(); ; at++ {
		if slot := &m.slots[at&(len(m.slots)-1)]; slot.key == key || slot.key[0] == 0 {
			return slot
		}
	}
}

func (m *memo) get(key triple) (value int32, ok bool) {
	if m.count == 0 {
		return 0, false
	}
	slot := m.find(key)
	return slot.value, slot.key[0] != 0
}

// put takes a key that is new.
func (m *memo) put(key triple, value int32) {
	if m.count++; 3*m.count > 2*len(m.slots) {
		old := m.slots
		m.slots = make([]entry, max(2*len(old), firstSlots))
		for _, e := range old {
			if e.key[0] != 0 {
				*m.find(e.key) = e
			}
		}
	}
	*m.find(key) = entry{key, value}
}

// trim forgets everything once the table outgrows the cache. Only what one operation remembers bounds its time.
func (m *memo) trim() {
	if m.count > keptEntries {
		m.slots, m.count = m.slots[:2<<bits.Len(keptEntries)], 0
		clear(m.slots)
	}
}
