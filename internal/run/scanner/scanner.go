// Package scanner makes a text program into native code that takes bytes.
//
// A program that streams gets a step function, which feeds its kernel: it transposes, holds the
// partial tile, marks the end of the text, and cuts the outputs to what is new. Go calls that
// through a Scan, and C through open, feed and close. For C, any other program is compiled for a
// width that is known only at run time.
package scanner

import (
	"fmt"
	"strings"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/front/pablo"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
)

// BasisIndex is k for the name basisk, and negative for any other.
func BasisIndex(name string) int {
	digit, ok := strings.CutPrefix(name, "basis")
	if !ok || len(digit) != 1 {
		return -1
	}
	return strings.Index("01234567", digit)
}

// Describe says how a program's streams relate to a text. It refuses an input that no text gives.
func Describe(p *pablo.Program) (*module.Text, error) {
	if p.Text != nil {
		return p.Text, nil
	}
	text := &module.Text{Outputs: make([]module.TextOutput, len(p.Outputs))}
	for _, name := range p.Names(p.Inputs) {
		basis := BasisIndex(name)
		if basis < 0 {
			return nil, fmt.Errorf("the input %%%s has no value: a text gives only %%basis0 to %%basis7", name)
		}
		text.Inputs = append(text.Inputs, module.TextInput{Kind: module.BasisBit, Basis: basis})
	}
	return text, nil
}

// Program is a text program on its way to native code.
type Program struct {
	Source *pablo.Program
	Text   *module.Text
	Kernel *pipeline.Unit // the streaming kernel, which the caller compiles; nil if there is none
	WhyNot *diag.Error    // what keeps it from streaming, if anything does

	// Note, if set, is told once in a scan of a loop that this text makes slow.
	Note func(*diag.Error)

	options  pipeline.Options
	inputs   []module.TextInput // of the kernel
	wordCost float64            // about how many instructions a word of text takes, if it is not skipped
}

// Streaming gives the options for a scanner's kernel.
func Streaming(options pipeline.Options) pipeline.Options {
	options.Width, options.Piece = pablo.MaxWidth, pieceBytes
	return options
}

// Prepare finds out whether a program streams.
func Prepare(source *pablo.Program, options pipeline.Options) (*Program, error) {
	text, err := Describe(source)
	if err != nil {
		return nil, err
	}
	unit, err := pipeline.FromPablo(source, Streaming(options))
	if err != nil {
		return nil, err
	}
	options.Name = unit.Module.Kernel.Name
	p := &Program{Source: source, Text: text, options: options}
	if whyNot := unit.WhyNotStream(); whyNot != nil {
		p.WhyNot = new(*whyNot)
		p.WhyNot.Message = "this program cannot stream, and needs the whole text in memory: " + whyNot.Message
	} else {
		p.Kernel = unit
		p.ChooseInputs(unit)
	}
	return p, nil
}

// compile compiles the functions that surround a kernel. They are ours, so no flag changes their passes.
func (p *Program) compile(m *module.Module) (*obj.File, error) {
	o := &p.options
	options := pipeline.Options{
		Level: 1, CPU: o.CPU, Bytes: o.Bytes, Assembly: o.Assembly, Verify: o.Verify, Stress: o.Stress,
	}
	m.DeclareLibrary("memmove")
	m.DeclareLibrary("memset")
	return &m.File, pipeline.FromModule(p.Source.File, m, options).Compile()
}

// TransposerName is the function in the file that Transposer makes.
const TransposerName = "transpose"

// Transposer compiles transpose(text, length, inputs, stride), which makes a program's inputs as
// they are before the end of the text. The length is a multiple of BlockBytes, and the stride in bytes.
func (p *Program) Transposer() (*obj.File, error) {
	m := new(module.Module)
	define(m, TransposerName, obj.External, signature(graph.Void, words(4)...), func(r *routine) {
		r.lanes(p.options.CPU).makeInputs(p.Text.Inputs, r.params[0], r.params[1], r.params[2], r.params[3])
	})
	return p.compile(m)
}
