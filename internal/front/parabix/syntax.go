package parabix

import "pablo/internal/base/diag"

// portType is a stream, a set of streams or a number.
type portType struct {
	name    string   // as declared or else as spelled out; ports connect by it
	members []string // of a set, by name if they have one and else by index
	index   map[string]int
	number  bool
}

func (t *portType) isSet() bool { return t.members != nil }

// size is how many slots a port of the type has.
func (t *portType) size() int { return max(len(t.members), 1) }

// slot numbers what a kernel can name: each stream and number of its ports, and then its variables.
type slot int32

// symbol is a port or a variable.
type symbol struct {
	*portType
	name  string
	at    position
	first slot
	input bool
	read  bool // by an expression, which x |= y is not for x
}

// end is the slot after its last.
func (s *symbol) end() slot { return s.first + slot(s.size()) }

// kernel is a kernel that has been checked, with its names resolved.
type kernel struct {
	name            string
	at              position
	inputs, outputs []*symbol
	slots           []string // their names
	statements      []statement
	warnings        []*diag.Error // with no File
}

// statement assigns value to target or, if it has a block, tests it.
type statement struct {
	at     position
	target slot
	value  expression
	block  *block
	grows  bool // it is written with |=
}

// block is the body of an if or a while.
type block struct {
	loop       bool
	statements []statement
	assigned   []slot // those from outside it
}

// expression lists its terms in postfix order, so no walk of one recurses.
type expression []term

// term takes its operation's streams from a stack, and leaves its result there.
type term struct {
	at     position
	op     operation
	slot   slot // of a read, a Lookahead, or the first member of a Class
	number uint64
	class  *byteClass
}

type operation uint8

const (
	opRead operation = iota
	opZeros
	opOnes
	opNot
	opAnd
	opOr
	opXor
	opAdvance
	opLookahead
	opIndexedAdvance
	opMatchStar
	opScanThru
	opAdvanceThenScanThru
	opScanTo
	opAdvanceThenScanTo
	opSpanUpTo
	opInclusiveSpan
	opExclusiveSpan
	opSel
	opRepeat
	opInFile
	opAtEOF
	opClass
)

// operations has, for each, how many streams it takes from the stack and how a call is written.
var operations = [...]struct {
	streams    int
	name, form string
}{
	opNot:                 {streams: 1},
	opAnd:                 {streams: 2},
	opOr:                  {streams: 2},
	opXor:                 {streams: 2},
	opAdvance:             {1, "Advance", "(x) or Advance(x, n)"},
	opLookahead:           {0, "Lookahead", "(input, n)"},
	opIndexedAdvance:      {2, "IndexedAdvance", "(x, index, n)"},
	opMatchStar:           {2, "MatchStar", "(markers, class)"},
	opScanThru:            {2, "ScanThru", "(markers, class)"},
	opAdvanceThenScanThru: {2, "AdvanceThenScanThru", "(markers, class)"},
	opScanTo:              {2, "ScanTo", "(markers, targets)"},
	opAdvanceThenScanTo:   {2, "AdvanceThenScanTo", "(markers, targets)"},
	opSpanUpTo:            {2, "SpanUpTo", "(starts, ends)"},
	opInclusiveSpan:       {2, "InclusiveSpan", "(starts, ends)"},
	opExclusiveSpan:       {2, "ExclusiveSpan", "(starts, ends)"},
	opSel:                 {3, "Sel", "(condition, x, y)"},
	opRepeat:              {0, "Repeat", "(1, bits)"},
	opInFile:              {1, "InFile", "(x)"},
	opAtEOF:               {1, "AtEOF", "(x)"},
	opClass:               {0, "Class", `(set, "a-z_")`},
}

// basisSize is how many streams spell a byte.
const basisSize = 8
