// Package lower selects x86-64 instructions.
//
// It needs a scheduled graph in which Supports holds for every node, and leaves machine IR
// in SSA form. Selection does not change the graph.
//
// Selection runs backwards, from uses to definitions. A user either folds an input into its
// own instructions (as an address, an immediate, a memory operand or a condition) or asks
// for its register, and a node whose register nobody asked for emits nothing.
//
// A register's bits above its value's type are garbage. Whoever observes them extends the
// value first, unless a forward survey found them to be zero. Narrow arithmetic is done in
// 32 bits, so that no instruction merges into a partial register.
//
// The flags are never a value: each consumer emits its own producer just before itself, and
// a last pass drops the producers that would only repeat what the flags hold.
package lower
