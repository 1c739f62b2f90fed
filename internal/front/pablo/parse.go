package pablo

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"pablo/internal/base/diag"
)

// Overrides replace a file's .input and .output, unless they are nil. The % is optional.
type Overrides struct {
	Inputs, Outputs []string
}

// maxDecimalDigits bounds the time that a constant takes to read. Hexadecimal needs no limit.
const maxDecimalDigits = 1_000_000

// Parse reads and checks a program. A fault in the source is a *diag.Error.
func Parse(file string, source []byte, overrides Overrides) (*Program, error) {
	p := &parser{
		Program:    &Program{File: file, Width: DefaultWidth},
		variables:  map[string]Variable{},
		labels:     map[string]int{},
		constants:  map[string]*big.Int{},
		directives: map[string]Position{},
	}
	if p.parse(source); p.err != nil {
		return nil, p.err
	}
	if err := p.findInterface(overrides); err != nil {
		return nil, err
	}
	p.warnOfShifts()
	return p.Program, nil
}

// parser keeps its first error and reads on to the end of that line, so few steps check for one.
type parser struct {
	*Program
	scanner
	err *diag.Error

	variables       map[string]Variable
	labels          map[string]int
	constants       map[string]*big.Int
	directives      map[string]Position
	inputs, outputs []Operand // as listed; nil if there is no list
}

func (p *parser) fail(at Position, format string, args ...any) {
	if p.err == nil {
		p.err = p.errorAt(at, format, args...)
	}
}

func (p *parser) parse(source []byte) {
	var text string
	if text, p.err = diag.Decode(p.File, source, "Pablo IR", MaxSourceBytes); p.err != nil {
		return
	}
	number := int32(0)
	for line := range strings.Lines(text) {
		number++
		p.startLine(number, line)
		if p.line(); p.err != nil {
			return
		}
	}
	if len(p.Blocks) == 0 {
		p.fail(Position{1, 1}, "the file has no block: a program starts with a label, such as entry:")
		return
	}
	if last := p.block(); !last.hasExit() {
		last.Exit = Exit{Position: Position{number, 1}, Op: Ret}
	}
	p.resolveLabels()
}

func (p *parser) line() {
	first := p.take()
	for first.text != "" && p.accept(":") {
		p.startBlock(p.label(first))
		first = p.take()
	}
	switch {
	case first.text == "":
	case first.text[0] == '.':
		p.directive(first)
	default:
		p.instruction(first)
	}
	if p.next.text != "" {
		p.fail(p.next.Position, "expected the end of the line, found %v", p.next)
	}
}

func (p *parser) block() *Block { return &p.Blocks[len(p.Blocks)-1] }

func (b *Block) hasExit() bool { return b.Exit.Op >= Br }

func (p *parser) startBlock(label Target) {
	if i, ok := p.labels[label.Label]; ok {
		p.fail(label.Position, "the label %s is already defined on line %d",
			diag.Shorten(label.Label), p.Blocks[i].Line)
	}
	if len(p.Blocks) > 0 && !p.block().hasExit() {
		p.block().Exit = Exit{Position: label.Position, Op: Br, Targets: []Target{label}}
	}
	p.labels[label.Label] = len(p.Blocks)
	p.Blocks = append(p.Blocks, Block{Position: label.Position, Label: label.Label})
}

func (p *parser) directive(word token) {
	name := strings.ToLower(word.text)
	switch earlier, repeated := p.directives[name]; {
	case name != ".width" && name != ".input" && name != ".output":
		p.fail(word.Position, "unknown directive %v: there are .width, .input and .output", word)
	case len(p.Blocks) > 0:
		p.fail(word.Position, "%s must come before the first block", name)
	case repeated:
		p.fail(word.Position, "%s is already given on line %d", name, earlier.Line)
	case name == ".input":
		p.inputs = p.variableList()
	case name == ".output":
		p.outputs = p.variableList()
	default:
		p.width()
	}
	p.directives[name] = word.Position
}

func (p *parser) width() {
	word := p.take()
	p.Width = 0
	if v := p.constant(word, "a width"); v != nil && v.IsInt64() {
		p.Width = v.Int64()
	}
	if err := CheckWidth(p.Width); err != nil {
		p.fail(word.Position, "%v", err)
	}
}

func (p *parser) variableList() []Operand {
	list := []Operand{}
	for more := p.next.text != ""; more; more = p.accept(",") {
		word := p.take()
		list = append(list, Operand{Position: word.Position, Variable: p.variable(word)})
	}
	return list
}

func (p *parser) instruction(first token) {
	const kernelHint = "a file in the kernel language should end in .pablo, or be read with --lang kernel"
	if len(p.Blocks) == 0 {
		p.startBlock(Target{Position: first.Position})
	}
	switch op := findOp(first.text); {
	case op >= Br && p.next.text != "=":
		p.exit(first, op)
	case op != Copy && p.next.text != "=":
		p.fail(first.Position, "%v needs a result: write %%r = %v %%a, %%b", op, op)
	case first.text[0] == '%' || p.next.text == "=":
		p.assignment(first)
	case (first.text == "kernel" || first.text == "type") && p.next.text != "":
		p.fail(first.Position, "unknown instruction %v: %s", first, kernelHint)
	case first.text == "#":
		p.fail(first.Position, `a comment starts with ";", not "#": %s`, kernelHint)
	case p.next.text == "" && consistsOf(first.text, isWordChar) && diag.Suggest(first.text, "", opNames[Br:]) == "":
		p.fail(first.Position, "unknown instruction %v: a label ends in a colon", first)
	case consistsOf(first.text, isWordChar):
		hint := diag.Suggest(first.text, "", opNames[Br:])
		p.fail(first.Position, "unknown instruction %v%s: expected an assignment, br, cb or ret", first, hint)
	default:
		p.fail(first.Position, "expected a label or an instruction, found %v", first)
	}
}

// findOp gives Copy for a word that names no operation.
func findOp(word string) Op {
	return Op(max(slices.IndexFunc(opNames[:], func(name string) bool { return strings.EqualFold(name, word) }), 0))
}

// openBlock is the block that an instruction joins.
func (p *parser) openBlock(at Position) *Block {
	b := p.block()
	if e := b.Exit; b.hasExit() {
		p.fail(at, "this instruction follows the %v on line %d, which ends its block: it needs a label", e.Op, e.Line)
	}
	return b
}

func (p *parser) exit(word token, op Op) {
	b := p.openBlock(word.Position)
	b.Exit = Exit{Position: word.Position, Op: op}
	switch op {
	case Br:
		b.Exit.Targets = []Target{p.label(p.take())}
	case Cb:
		b.Exit.Condition = p.operand(p.take())
		for range 2 {
			p.expect(",", "cb %a, %nonzero, %zero")
			b.Exit.Targets = append(b.Exit.Targets, p.label(p.take()))
		}
	}
}

func (p *parser) assignment(first token) {
	b := p.openBlock(first.Position)
	in := Instruction{Position: first.Position, Result: p.variable(first)}
	p.expect("=", "%r = add %a, %b")
	word := p.take()
	switch in.Op = findOp(word.text); {
	case strings.EqualFold(word.text, "phi"):
		p.phi(b, Phi{Position: in.Position, Result: in.Result})
		return
	case in.Op >= Br:
		p.fail(word.Position, "%v has no result", in.Op)
	case in.Op != Copy:
		left := p.operand(p.take())
		p.expect(",", "%r = "+in.Op.String()+" %a, %b")
		in.Operands = []Operand{left, p.operand(p.take())}
	case p.next.text != "" && consistsOf(word.text, isWordChar) && word.text[0] > '9':
		p.fail(word.Position, "unknown operation %v: there are add, and, or, xor, shl and phi", word)
	default:
		in.Operands = []Operand{p.operand(word)}
	}
	b.Code = append(b.Code, in)
}

func (p *parser) phi(b *Block, phi Phi) {
	const form = "%r = phi [%a, %block1], [%b, %block2]"
	if len(b.Code) > 0 {
		p.fail(phi.Position, "a phi must come before the other instructions of its block")
	}
	for more := true; more; more = p.accept(",") {
		p.expect("[", form)
		value := p.operand(p.take())
		p.expect(",", form)
		phi.Pairs = append(phi.Pairs, Pair{value, p.label(p.take())})
		p.expect("]", form)
	}
	b.Phis = append(b.Phis, phi)
}

func (p *parser) expect(text, form string) {
	if !p.accept(text) {
		p.fail(p.next.Position, "expected %q, found %v: the form is %s", text, p.next, form)
	}
}

func (p *parser) label(word token) Target {
	name := strings.TrimPrefix(word.text, "%")
	if !consistsOf(name, isWordChar) {
		p.fail(word.Position, "expected a label, found %v", word)
	}
	return Target{Position: word.Position, Label: name}
}

func (p *parser) variable(word token) Variable {
	name, marked := strings.CutPrefix(word.text, "%")
	if !marked || !consistsOf(name, isNameChar) {
		p.fail(word.Position, "expected a variable (%% and then letters, digits or _), found %v", word)
	}
	return p.intern(name)
}

func (p *parser) intern(name string) Variable {
	v, ok := p.variables[name]
	if !ok {
		v = Variable(len(p.Variables))
		p.variables[name] = v
		p.Variables = append(p.Variables, name)
	}
	return v
}

func (p *parser) operand(word token) Operand {
	if strings.HasPrefix(word.text, "%") {
		return Operand{Position: word.Position, Variable: p.variable(word)}
	}
	return Operand{Position: word.Position, Constant: p.constant(word, "a variable or a constant")}
}

func (p *parser) constant(word token, wanted string) *big.Int {
	if v := p.constants[word.text]; v != nil {
		return v
	}
	if len(strings.TrimLeft(word.text, "+-")) > maxDecimalDigits && !strings.ContainsAny(word.text, "xX") {
		p.fail(word.Position, "a decimal constant has at most %d digits: write it in hexadecimal", maxDecimalDigits)
		return nil
	}
	v, ok := ParseConstant(word.text)
	if !ok {
		hint := ""
		if _, known := p.variables[word.text]; known {
			hint = fmt.Sprintf(" (did you mean %%%s?)", diag.Shorten(word.text))
		}
		p.fail(word.Position, "expected %s, found %v%s", wanted, word, hint)
	}
	p.constants[word.text] = v
	return v
}
