package interp

import (
	"math/big"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// value is a sign-extended bit pattern of any type. It is word unless that cannot hold it.
// A big.Int is never changed once it is a value's.
type value struct {
	word int64
	wide *big.Int
}

func fromBig(v *big.Int) value {
	if v.IsInt64() {
		return value{word: v.Int64()}
	}
	return value{wide: v}
}

func fromBool(v bool) value {
	if v {
		return value{word: -1}
	}
	return value{}
}

func (v value) big() *big.Int {
	if v.wide != nil {
		return v.wide
	}
	return big.NewInt(v.word)
}

func (v value) unsigned(t graph.Type) *big.Int { return ir.UnsignedBig(v.big(), t.Bits()) }

// wrap keeps the bits that type t has.
func (v value) wrap(t graph.Type) value {
	if v.wide == nil {
		return value{word: t.Wrap(v.word)}
	}
	return fromBig(graph.WrapBig(v.wide, t.Bits()))
}

// encode writes t.Bytes() bytes, lowest first.
func encode(data []byte, t graph.Type, v value) {
	data = data[:t.Bytes()]
	if t.Bits() > 64 {
		slices.Reverse(v.unsigned(t).FillBytes(data))
		return
	}
	for i := range data {
		data[i] = byte(uint64(v.word) & t.Mask() >> (8 * i))
	}
}

func decode(data []byte, t graph.Type) value {
	if t.Bits() > 64 {
		highFirst := slices.Clone(data)
		slices.Reverse(highFirst)
		return fromBig(new(big.Int).SetBytes(highFirst)).wrap(t)
	}
	var v value
	for i, b := range data {
		v.word |= int64(b) << (8 * i)
	}
	return v.wrap(t)
}

// lanes cuts a vector of type t apart.
func (v value) lanes(t graph.Type) []value {
	lanes, elem := make([]value, t.Lanes()), t.Elem()
	if elem.Bits()%8 != 0 {
		for i := range lanes {
			lanes[i] = fromBig(new(big.Int).Rsh(v.big(), uint(i)*uint(elem.Bits()))).wrap(elem)
		}
		return lanes
	}
	data, size := v.bytes(t), int(elem.Bytes())
	for i := range lanes {
		lanes[i] = decode(data[i*size:][:size], elem)
	}
	return lanes
}

func (v value) bytes(t graph.Type) []byte {
	data := make([]byte, t.Bytes())
	encode(data, t, v)
	return data
}

// join makes a vector of type t.
func join(t graph.Type, lanes []value) value {
	elem := t.Elem()
	if elem.Bits()%8 != 0 {
		all := new(big.Int)
		for _, lane := range slices.Backward(lanes) {
			all.Lsh(all, uint(elem.Bits())).Or(all, lane.unsigned(elem))
		}
		return fromBig(all).wrap(t)
	}
	data := make([]byte, t.Bytes())
	for i, lane := range lanes {
		encode(data[int64(i)*elem.Bytes():], elem, lane)
	}
	return decode(data, t)
}
