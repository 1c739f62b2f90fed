// Package view shows the compiler's work to people: graphs as text and as Graphviz pictures,
// comments in assembly, and one HTML page that ties every pass to the source.
//
// It needs the pipeline's snapshots, and changes nothing. Names from the input stay text.
package view

import (
	"fmt"
	"strconv"
	"strings"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir/module"
	"pablo/internal/pipeline"
	"pablo/internal/target/x86"
)

// Text is a function's graph in its text form, with each node's block once it is scheduled.
func Text(s pipeline.Snapshot) string {
	note := func(n graph.Node) string {
		var notes []string
		if s.Schedule != nil && s.Schedule.BlockOf(n) != cfg.None {
			notes = append(notes, fmt.Sprintf("B%d", s.Schedule.BlockOf(n)))
		}
		if s.Note != nil && s.Note(n) != "" {
			notes = append(notes, s.Note(n))
		}
		return strings.Join(notes, ", ")
	}
	return fmt.Sprintf("; function %q after %s\n%s", s.Name, s.Pass, s.Function.Graph.Text(note))
}

// Comment has the emitter tie instructions to the lines and names of the source. It serves as
// pipeline.Options.Annotate.
func Comment(f *module.Function, options *x86.Options) { options.Comment = commenter(f, inputLine) }

func inputLine(line int32) string { return "line " + strconv.Itoa(int(line)) }

func commenter(f *module.Function, place func(line int32) string) func(line, node int32) string {
	return func(line, node int32) string {
		name := f.Graph.Name(graph.Node(node))
		switch {
		case line == 0 && name == "":
			return ""
		case line == 0:
			return "%" + name
		case name == "":
			return place(line)
		}
		return place(line) + ": %" + name
	}
}
