package interp

import (
	"encoding/binary"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/obj"
)

// The parts of System V's register save area end at these offsets.
const (
	integersEnd = 6 * 8
	floatsEnd   = integersEnd + 8*16
)

// passVariadic lays a call's arguments out where the program's va_arg will look for them.
func (m *Machine) passVariadic(f *frame, params []graph.Param, args []value, fixed int) (err error) {
	const stackStart = 256 // in the same object, past the registers and well aligned
	area := make([]byte, stackStart)
	integers, floats := 0, integersEnd
	first := [3]int{integers, floats, len(area)}
	followsToStack := false // the second half of a Pair goes where the first did
	for i, p := range params {
		before := integers
		data := args[i].bytes(p.Type)
		isFloat := p.Type.IsFloat() || p.Type.IsVector()
		size, align := int(obj.AlignUp(int64(len(data)), 8)), int64(8)
		if p.Pair || size > 8 {
			size, align = max(size, 16), 16
		}
		switch {
		case p.Align != 0:
			if data, err = m.bytes(uint64(args[i].word), uint64(p.ByValue)); err != nil {
				return err
			}
			area = appendAligned(area, data, p.Align)
		case isFloat && p.Type != graph.F80 && size <= 16 && floats < floatsEnd:
			copy(area[floats:], data)
			floats += 16
		case !isFloat && !followsToStack && integers+size <= integersEnd:
			copy(area[integers:], data)
			integers += int(obj.AlignUp(int64(len(data)), 8))
		default:
			area = appendAligned(area, data, align)
		}
		followsToStack = p.Pair && integers == before
		if i < fixed {
			first = [3]int{integers, floats, len(area)}
		}
	}
	address, err := m.push(f, int64(len(area)))
	copy(m.object(address), area)
	f.vaList = binary.LittleEndian.AppendUint64(nil, uint64(first[0])|uint64(first[1])<<32)
	f.vaList = binary.LittleEndian.AppendUint64(f.vaList, address+uint64(first[2]))
	f.vaList = binary.LittleEndian.AppendUint64(f.vaList, address)
	return err
}

// appendAligned adds an argument to the stack, in whole words.
func appendAligned(area, data []byte, align int64) []byte {
	area = append(dense.Extended(area, int(obj.AlignUp(int64(len(area)), align))), data...)
	return dense.Extended(area, int(obj.AlignUp(int64(len(area)), 8)))
}

func (m *Machine) startVariadic(f *frame, list uint64) error {
	data, err := m.bytes(list, uint64(len(f.vaList)))
	copy(data, f.vaList)
	return err
}
