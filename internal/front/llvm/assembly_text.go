package llvm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pablo/internal/ir/asm"
	"pablo/internal/target/x86"
)

// template collects the pieces of a statement's text.
type template struct {
	pieces []asm.Piece
	text   []byte // since the last hole
}

func (t *template) add(text string) { t.text = append(t.text, text...) }

func (t *template) hole(piece asm.Piece) {
	piece.Text, t.text = string(t.text), t.text[:0]
	t.pieces = append(t.pieces, piece)
}

func (t *template) finish() []asm.Piece {
	t.hole(asm.Piece{Operand: asm.None})
	return t.pieces
}

// label writes one of the labels that an asm goto adds. Number 0 is where its ways meet.
func (t *template) label(number int) {
	t.add(".Lgoto")
	t.hole(asm.Piece{Operand: asm.Unique})
	t.add(fmt.Sprint("_", number))
}

// readTemplate finds the holes in a statement's text, and keeps only its own dialect of $(AT&T$|Intel$).
func (pl *planner) readTemplate(pos int32, text string) []asm.Piece {
	const outside = -1
	var kept, dropped template
	variant, wanted := outside, 0
	if pl.intel {
		wanted = 1
	}
	for text = forGNU(text); ; {
		t := &kept
		if variant != outside && variant != wanted {
			t = &dropped
		}
		plain, rest, found := strings.Cut(text, "$")
		if t.add(plain); !found {
			return kept.finish()
		}
		switch text = rest[min(1, len(rest)):]; {
		case strings.HasPrefix(rest, "$"):
			if !pl.intel {
				t.add("$")
			}
		case strings.HasPrefix(rest, "("):
			variant = 0
		case strings.HasPrefix(rest, "|") && variant == outside:
			t.add("|")
		case strings.HasPrefix(rest, "|"):
			variant++
		case strings.HasPrefix(rest, ")") && variant == outside:
			t.add("}")
		case strings.HasPrefix(rest, ")"):
			variant = outside
		default:
			text = pl.readHole(t, pos, rest)
		}
	}
}

// readHole takes what follows a dollar sign, and returns what is left of it.
func (pl *planner) readHole(t *template, pos int32, text string) string {
	rest := strings.TrimLeft(text, "0123456789")
	hole := text[:len(text)-len(rest)]
	if inner, after, closed := strings.Cut(text, "}"); closed && strings.HasPrefix(inner, "{") {
		hole, rest = inner[1:], after
	}
	digits, modifier, _ := strings.Cut(hole, ":")
	number, isNumber := decimal(digits)
	switch {
	case hole == ":uid":
		t.hole(asm.Piece{Operand: asm.Unique})
	case hole == ":comment":
		t.add("#")
	case hole == ":private":
		t.add(".L")
	case !isNumber || number >= int64(len(pl.constraints)):
		pl.p.failAt(pos, "this assembly has no operand '%s'", shorten(hole))
	case len(modifier) > 1 || !strings.Contains(x86.SizeModifiers+"aAcHlnpPV", modifier):
		pl.p.refuseAt(pos, "the modifier '%s' of an operand is unknown", shorten(modifier))
	default:
		c := &pl.constraints[number]
		c.namesHighByte = c.namesHighByte || modifier == "h"
		t.hole(asm.Piece{Operand: int(number), Modifier: (modifier + "\x00")[0], Intel: pl.intel})
	}
	return rest
}

// finishText points the holes at the operands, and adds what the statement's own text counts on: the moves of
// staged operands, the labels of an asm goto, and the reading of the flags.
func (pl *planner) finishText(pieces []asm.Piece) []asm.Piece {
	var t template
	for i := range pl.slots {
		if s := &pl.slots[i]; s.staged != 0 && s.input != asm.None {
			t.moveStaged(s, true)
			t.add("\n\t")
		}
	}
	if pl.intel {
		t.add(".intel_syntax noprefix\n\t")
	}
	for _, piece := range pieces {
		switch t.add(piece.Text); piece.Operand {
		case asm.None:
		case asm.Unique:
			t.hole(piece)
		default:
			pl.fillHole(&t, piece, &pl.constraints[piece.Operand])
		}
	}
	if pl.intel {
		t.add("\n\t.att_syntax")
	}
	if pl.labels > 0 {
		t.joinWays(pl.labels, pl.slots[len(pl.slots)-1].first)
	}
	for i := range pl.slots {
		switch s := &pl.slots[i]; {
		case s.flag != "":
			t.add("\n\tset" + s.flag + "\t")
			t.hole(asm.Piece{Operand: s.first, Bytes: 1})
		case s.staged != 0 && s.isOutput():
			t.add("\n\t")
			t.moveStaged(s, false)
		}
	}
	return t.finish()
}

func (pl *planner) fillHole(t *template, piece asm.Piece, c *constraint) {
	if c.label {
		t.label(c.slot)
		return
	}
	s := &pl.slots[c.slot]
	size := uint8(min(powerOfTwoAbove(max(c.typ.Bytes(), 1)), 64))
	switch letter := piece.Modifier; s.registers.bank {
	case vectorBank:
		size = cmp.Or(map[byte]uint8{'x': 16, 't': 32, 'g': 64}[letter], size)
	case generalBank:
		size = cmp.Or(map[byte]uint8{'b': 1, 'h': 1, 'w': 2, 'k': 4, 'q': 8, 'a': 8, 'V': 8}[letter], min(size, 8))
	}
	hasHighByte := s.staged == 0 && slices.Contains(withHighByte, s.register)
	if piece.Modifier == 'h' && s.registers.bank != noBank && !hasHighByte {
		pl.p.refuseAt(pl.pos, "the register of %q has no second byte", shorten(c.text))
	}
	if piece.Operand, piece.Bytes = s.first, size; s.staged != 0 {
		t.nameStaged(s, piece)
	} else {
		t.hole(piece)
	}
}

func (t *template) nameStaged(s *slot, piece asm.Piece) {
	switch {
	case bankOf(s.staged) != mmxBank:
		t.text = x86.AppendRegisterOperand(t.text, s.staged, piece)
	case piece.Intel:
		t.add(fmt.Sprint("mm", s.staged-mm0))
	default:
		t.add(fmt.Sprint("%mm", s.staged-mm0))
	}
}

// moveStaged copies an operand from its carrier to its register, or back.
func (t *template) moveStaged(s *slot, inward bool) {
	carrier := asm.Piece{Operand: s.first, Bytes: uint8(s.carrier.Bytes())}
	switch bits := s.typ.Bits(); {
	case bankOf(s.staged) == vectorBank:
		t.add("vmovups\t")
	case bankOf(s.staged) == mmxBank:
		t.add("movq\t")
	case bits > 32:
		t.add("kmovq\t")
	case bits > 16:
		t.add("kmovd\t")
	default:
		t.add("kmovw\t")
	}
	if inward {
		t.hole(carrier)
		t.add(", ")
	}
	if t.nameStaged(s, carrier); !inward {
		t.add(", ")
		t.hole(carrier)
	}
}

// joinWays gives each way out of an asm goto a few instructions that put its number in a register.
func (t *template) joinWays(labels, operand int) {
	for way := range labels + 1 {
		if way > 0 {
			t.add("\n\tjmp\t")
			t.label(0)
			t.add("\n")
			t.label(way)
			t.add(":")
		}
		t.add(fmt.Sprintf("\n\tmovl\t$%d, ", way))
		t.hole(asm.Piece{Operand: operand, Bytes: 4})
	}
	t.add("\n")
	t.label(0)
	t.add(":")
}
