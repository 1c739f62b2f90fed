package metadata

import "pablo/graph"

// Module is the debug information of a file of IR.
type Module struct {
	*Index
	Version   int    // of DWARF
	Units     []Node // those that ask for something
	Detail    Detail // the most that any asks for
	Functions []Function
	Locations []Node                // by line of IR: the !dbg of the instruction that starts there, once its function has been read
	Globals   map[Node]graph.Symbol // by DIGlobalVariableExpression
}

// LocationAt gives null for a line that has no instruction, such as one that a plugin has made up.
func (m *Module) LocationAt(line int32) Node {
	if uint(line) >= uint(len(m.Locations)) {
		return 0
	}
	return m.Locations[line]
}

// Function is a definition. A Module lists them in the order of their lines.
type Function struct {
	Symbol     graph.Symbol
	Subprogram Node // null if it is not to be described
	Line       int32
	Labels     []LabelledLines // once it has been read
}

// LabelledLines is a DILabel, and the lines of IR from its record to the end of its block.
type LabelledLines struct {
	Label       Node
	First, Last int32
}
