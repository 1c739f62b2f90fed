package main

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"math/bits"
	"slices"

	"pablo/internal/tools/driver"
)

func (a *app) printValues(values []driver.Value, asJSON bool) error {
	const longestDecimal = 256    // bits; nobody reads more, and converting is slow
	out := bufio.NewWriter(a.Out) // keeps the first error for Flush
	if asJSON {
		printJSON(out, len(values), func(i int) string { return values[i].Name }, func(i int) {
			_ = out.WriteByte('"')
			printHex(out, values[i].Value)
			_ = out.WriteByte('"')
		})
		return out.Flush()
	}
	for _, v := range values {
		_, _ = fmt.Fprintf(out, "%s = ", v.Name)
		printHex(out, v.Value)
		if v.Value.BitLen() <= longestDecimal {
			_, _ = fmt.Fprintf(out, " (%d)", v.Value)
		}
		_ = out.WriteByte('\n')
	}
	return out.Flush()
}

// printHex goes a word at a time, since a value may fill much of memory.
func printHex(out *bufio.Writer, v *big.Int) {
	words := v.Bits()
	if len(words) <= 1 {
		_, _ = fmt.Fprintf(out, "%#x", v)
		return
	}
	_, _ = fmt.Fprintf(out, "%#x", words[len(words)-1])
	var word [8]byte
	for _, w := range slices.Backward(words[:len(words)-1]) {
		binary.BigEndian.PutUint64(word[:], uint64(w))
		_, _ = out.Write(hex.AppendEncode(out.AvailableBuffer(), word[8-bits.UintSize/8:]))
	}
}

// printJSON writes an object of n members in their order.
func printJSON(out *bufio.Writer, n int, name func(i int) string, printValue func(i int)) {
	_ = out.WriteByte('{')
	for i := range n {
		if i > 0 {
			_, _ = out.WriteString(", ")
		}
		quoted, _ := json.Marshal(name(i)) // a string always marshals
		_, _ = fmt.Fprintf(out, "%s: ", quoted)
		printValue(i)
	}
	_, _ = out.WriteString("}\n")
}
