package main

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/big"
	"math/bits"
	"slices"

	"pablo/internal/tools/driver"
)

func (a *app) printValues(values []driver.Value, asJSON bool) error {
	const longestDecimal = 256 // bits; nobody reads more, and converting is slow
	name := func(i int) string { return values[i].Name }
	return a.printResults(len(values), asJSON, name, func(out *bufio.Writer, i int) {
		v := values[i].Value
		if asJSON {
			_ = out.WriteByte('"')
		}
		if printHex(out, v); asJSON {
			_ = out.WriteByte('"')
		} else if v.BitLen() <= longestDecimal {
			_, _ = fmt.Fprintf(out, " (%d)", v)
		}
	})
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

// printResults prints n results in their order, one to a line or as a JSON object. No name needs escapes.
func (a *app) printResults(n int, asJSON bool, name func(int) string, value func(*bufio.Writer, int)) error {
	start, label, between, end := "", "%s = ", "\n", "\n"[:min(n, 1)]
	if asJSON {
		start, label, between, end = "{", "%q: ", ", ", "}\n"
	}
	out := bufio.NewWriter(a.Out) // keeps the first error for Flush
	_, _ = out.WriteString(start)
	for i := range n {
		if i > 0 {
			_, _ = out.WriteString(between)
		}
		_, _ = fmt.Fprintf(out, label, name(i))
		value(out, i)
	}
	_, _ = out.WriteString(end)
	return out.Flush()
}
