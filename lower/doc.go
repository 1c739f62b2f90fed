// Package lower turns a graph into x86-64 code that follows the System V ABI.
//
// A [graph.Function] goes through these steps:
//
//  1. [Selector.Legalize] rewrites the nodes that the CPU has no instructions for.
//  2. [Prepare], which is optional, reshapes branches and returns.
//  3. Package sched puts the nodes in order.
//  4. [Selector.Select] gives machine IR in SSA form, and does not change the graph.
//  5. Package regalloc assigns the registers.
//  6. [Emit] writes assembly, an object file or bare machine code.
//
// The graph's Host names the function and what it refers to. With none, symbol 7 is called symbol7.
//
// # How selection works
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
