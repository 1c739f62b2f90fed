package main

import (
	"fmt"
	"strconv"
	"strings"
)

// stream is an operand in Pablo IR: a bit for each byte of the text.
type stream string

const zeros, ones stream = "0", "-1"

// basis is one bit of each byte, from 0 for the highest.
func basis(bit int) stream { return stream("%basis" + strconv.Itoa(bit)) }

// program writes Pablo IR. Every instruction runs at least once, so any may be used later on.
type program struct {
	body  strings.Builder
	known map[string]stream // by the instruction that computes it
	size  int
}

func newProgram() *program { return &program{known: map[string]stream{}} }

func (p *program) op(name string, x, y stream) stream {
	instruction := fmt.Sprintf("%s %s, %s", name, x, y)
	if p.known[instruction] == "" {
		p.known[instruction] = p.assign(instruction)
	}
	return p.known[instruction]
}

func (p *program) assign(value string) stream {
	p.size++
	fmt.Fprintf(&p.body, "  %%%d = %s\n", p.size, value)
	return stream("%" + strconv.Itoa(p.size))
}

func (p *program) and(x, y stream) stream {
	switch {
	case x == zeros || y == ones:
		return x
	case y == zeros || x == ones:
		return y
	}
	return p.op("and", x, y)
}

func (p *program) or(x, y stream) stream {
	switch {
	case x == ones || y == zeros:
		return x
	case y == ones || x == zeros:
		return y
	}
	return p.op("or", x, y)
}

func (p *program) not(x stream) stream { return p.op("xor", x, ones) }

func (p *program) andNot(x, y stream) stream { return p.and(x, p.not(y)) }

// shl moves every bit further into the text.
func (p *program) shl(x stream, places int) stream {
	if places == 0 {
		return x
	}
	return p.op("shl", x, stream(strconv.Itoa(places)))
}

// closure applies step until it finds nothing new, and gives all that it found. Pablo makes one
// loop of a nest of these, so their trips add up and do not multiply.
func (p *program) closure(from stream, step func(stream) stream) stream {
	p.size++
	loop := p.size
	fmt.Fprintf(&p.body, "  %%found%d = 0\n  %%new%[1]d = %s\nloop%[1]d:\n", loop, from)
	next := step(p.assign(fmt.Sprintf("%%new%d", loop)))
	old := p.assign(fmt.Sprintf("%%found%d", loop))
	all, fresh := p.or(old, next), p.andNot(next, old)
	fmt.Fprintf(&p.body, "  %%found%d = %s\n  %%new%[1]d = %[3]s\n", loop, all, fresh)
	fmt.Fprintf(&p.body, "  cb %s, loop%d, after%[2]d\nafter%[2]d:\n", fresh, loop)
	return all
}

func (p *program) finish(result stream) string {
	return fmt.Sprintf(".output %%lines\n%s  %%lines = %s\n", &p.body, result)
}
