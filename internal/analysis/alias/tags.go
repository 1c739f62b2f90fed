package alias

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/internal/ir/module"
)

// Type descriptions come from the input, so they may be deep or even circular.
const maxTagDepth = 64

// tagsMayAlias is LLVM's rule: two accesses alias only if one can be to a part of
// what the other is based on.
func tagsMayAlias(m *module.Module, x, y graph.TagID) bool {
	if x == 0 || y == 0 || x == y {
		return true
	}
	a, b := m.Tags[x], m.Tags[y]
	if overlap, related := reaches(m, a, b); related {
		return overlap
	}
	if overlap, related := reaches(m, b, a); related {
		return overlap
	}
	return rootOf(m, a.Access) != rootOf(m, b.Access) || isAncestor(m, a.Access, b.Access) && a.Base == a.Access ||
		isAncestor(m, b.Access, a.Access) && b.Base == b.Access
}

// reaches follows outer's path of fields, and reports whether it passes inner's base type,
// and if so whether at the same offset.
func reaches(m *module.Module, outer, inner module.Tag) (overlap, related bool) {
	t, offset := outer.Base, outer.Offset
	for range maxTagDepth {
		if t == inner.Base {
			return offset == inner.Offset || t == outer.Access || inner.Base == inner.Access, true
		}
		fields := m.TagTypes[t].Fields
		after, _ := slices.BinarySearchFunc(fields, offset+1, byOffset)
		if after == 0 {
			return false, false
		}
		t, offset = fields[after-1].Type, offset-fields[after-1].Offset
	}
	return true, true
}

func byOffset(f module.TagField, at int64) int { return cmp.Compare(f.Offset, at) }

func rootOf(m *module.Module, t int32) int32 {
	for i := 0; i < maxTagDepth && len(m.TagTypes[t].Fields) > 0; i++ {
		t = m.TagTypes[t].Fields[0].Type
	}
	return t
}

func isAncestor(m *module.Module, ancestor, t int32) bool {
	for i := 0; i < maxTagDepth && t != ancestor && len(m.TagTypes[t].Fields) > 0; i++ {
		t = m.TagTypes[t].Fields[0].Type
	}
	return t == ancestor
}
