package scanner

import (
	"slices"

	"pablo/graph"
	"pablo/internal/expand/wide"
	"pablo/internal/ir/module"
	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
)

// maxClasses bounds the classes that are worth weighing against a transposition.
const maxClasses = 16

// ChooseInputs has a streaming kernel take its classes straight from the bytes, if that costs less than to
// transpose them and compute the classes from their bits.
func (p *Program) ChooseInputs(kernel *pipeline.Unit) {
	if p.inputs = p.Text.Inputs; p.options.Level == 0 {
		return
	}
	features, classes := p.options.CPU, wide.FindClasses(kernel.Streaming(), p.Text)
	// An instruction of the kernel serves eight vectors of text. Once simplified, a class takes about ten.
	vectors := float64(vectorsPerWord(features))
	cost := transposeCost(features) + vectors*float64(min(classes.Gates, 10*len(classes.Inputs)))/8
	if len(classes.Inputs) <= maxClasses {
		if direct := directCost(classes.Inputs, features); direct <= cost {
			classes.Take(kernel.Module, wide.Options{CPU: features, Optimize: true, Piece: pieceBytes})
			p.inputs, cost = classes.Inputs, direct
		}
	}
	const loadAndReport = 8
	p.wordCost = cost + vectors*(loadAndReport+float64(classes.Rest)/8)
}

// These costs are in instructions on vectors, for a word of text.

func directCost(inputs []module.TextInput, features cpu.Features) float64 {
	const moveOut, findColumn = 2, 3
	cost, shared := 0, 0
	for _, input := range inputs {
		if input.Kind == module.InClass {
			test := testFor(input.Class, features)
			if cost += test.cost + moveOut; test.needsColumn {
				shared = findColumn
			}
		}
	}
	return float64((cost + shared) * vectorsPerWord(features))
}

// transposeCost is as measured against tests of classes.
func transposeCost(features cpu.Features) float64 {
	switch {
	case features.Has(cpu.VBMI):
		return 11
	case features.Has(cpu.AVX512):
		return 21
	}
	return float64(30 * vectorsPerWord(features))
}

// makeInputs writes the inputs for some blocks of text, as if it went on after them.
func (l lanes) makeInputs(inputs []module.TextInput, text, length, streams, stride graph.Node) {
	at := func(offset graph.Node, i int) graph.Node {
		return l.past(l.past(streams, offset), l.times(stride, int64(i)))
	}
	if !slices.ContainsFunc(inputs, func(in module.TextInput) bool { return in.Kind == module.BasisBit }) {
		l.classify(inputs, text, length, at)
		return
	}
	l.transpose(l.features, text, length, func(offset graph.Node, bits [8]graph.Node) {
		for i, input := range inputs {
			value := bits[7-input.Basis]
			if input.Kind != module.BasisBit {
				value = splat(l.Graph, vectorOf(l.features), input.Filling().Before)
			}
			l.Store(at(offset, i), value, wordAccess)
		}
	})
}

func (l lanes) classify(inputs []module.TextInput, text, length graph.Node, at func(graph.Node, int) graph.Node) {
	tests := make([]classTest, len(inputs))
	for i, input := range inputs {
		tests[i] = testFor(input.Class, l.features)
	}
	l.count(l.over(length, 8), 8, func(offset graph.Node) {
		word := l.past(text, l.times(offset, 8))
		l.Write(graph.Prefetch, 0, l.Offset(word, pageBytes))
		l.eachVector(word, func(address graph.Node, lane int64) {
			x := l.load(address)
			for i, input := range inputs {
				if input.Kind == module.InClass {
					l.Store(l.Offset(at(offset, i), lane/8), tests[i].bits(l, x), 0)
				} else if lane == 0 {
					l.Store(at(offset, i), l.word(int64(input.Filling().Before)), wordAccess)
				}
			}
		})
	})
}
