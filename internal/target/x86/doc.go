// Package x86 is the x86-64 target: its registers, one table of its instructions, a Builder
// that makes them for instruction selection, and an Emitter that turns an allocated
// function into machine code or GNU assembly.
//
// # Operands
//
// An instruction is an operation, a size in bytes, and arguments in Intel order. Every
// instruction is written in three-address form, with its results first:
//
//	b.Inst(ADD, 8, R(sum), R(x), Imm(1))
//	b.Inst(ADD, 4, M(address), R(x))
//	b.Inst(PADDD, 32, R(sum), R(x), M(address))
//	b.Inst(CMOV, 8, R(result), R(otherwise), R(then), If(Less))
//
// The Builder adds the ties, fixed registers, classes and clobbers that the encoding needs.
// In the mir.Inst, registers stand in the order of the arguments, and a memory argument
// stands for its base and then its index. A mask, its merge source, and the In and Out
// arguments come last.
//
// The size is that of the general registers if the operation has a choice of those, else
// the vector length. An operation that has no choice ignores it.
//
// # What the caller must know
//
//   - Results of size 1 and 2 leave the register's upper bits undefined. Those of size 4 clear
//     them. Copies and reloads of a variable of 4 bytes keep them clear, but may not make them so.
//   - An immediate must fit in 32 bits, signed if the size is 8. Only MOV to a register takes 64.
//   - Without AVX2, a 16-byte memory operand must be aligned, but for MOVUPS and MOVDQU.
//   - An operation that writes the flags destroys all of them, but INC and DEC keep the carry.
//     Flags may stay live from one block to the next.
//   - The x87 stack is not allocated. Its operations have only memory operands, and the
//     caller leaves the stack empty at calls.
package x86
