// Package lower selects x86-64 instructions.
//
// It needs a scheduled graph in which Supports holds for every node, and leaves machine IR
// in SSA form. It does not change the graph.
package lower
