// Windows's convention and those that keep more registers, as assembly calls them and is called.
#include <stdio.h>

#define WINDOWS __attribute__((ms_abi, noinline))
struct three { long a, b, c; };

static __attribute__((noinline)) void spoil(void) {
	asm volatile("xor %%esi, %%esi\n\txor %%edi, %%edi\n\txor %%ecx, %%ecx\n\txor %%r10d, %%r10d\n\tpxor %%xmm0, %%xmm0\n\tpxor %%xmm9, %%xmm9"
	             : : : "rsi", "rdi", "rcx", "r10", "xmm0", "xmm9");
}

WINDOWS double mixed(int a, double b, char c, float d, long e, float f, double g) {
	spoil();
	return a + 10 * b + 100 * c + 1000 * d + 1e4 * e + 1e5 * f + 1e6 * g;
}
WINDOWS long ours(long a, double b, long c, long d, long e) { return spoil(), a + 10 * b + 100 * c + 1000 * d + 10000 * e; }
WINDOWS struct three spread(long a) { return (struct three){a, a + 1, a + 2}; }
__attribute__((preserve_most, noinline)) void most(long *p, long x) { spoil(), *p += x; }
__attribute__((preserve_all, noinline)) long all(double x) { return spoil(), x; }

WINDOWS long theirs(long a, ...);
long callOurs(void), callSpread(struct three *), callMost(long *), callAll(void);
asm(".text\n"
    "theirs: movq %xmm1, %rax; sub %rdx, %rax; add %rcx, %rax; add %r8, %rax; sub %r9, %rax; add 40(%rsp), %rax\n"
    "  movq $0, 8(%rsp); movq $0, 32(%rsp); ret\n"
    "callOurs: sub $40, %rsp; mov $1, %ecx; mov $2, %eax; cvtsi2sd %eax, %xmm1; mov $3, %r8d; mov $4, %r9d\n"
    "  movq $5, 32(%rsp); mov $100000, %esi; mov $200000, %edi; movq %rdi, %xmm9; call ours\n"
    "  add %rsi, %rax; add %rdi, %rax; movq %xmm9, %rdi; add %rdi, %rax; add $40, %rsp; ret\n"
    "callSpread: sub $40, %rsp; mov %rdi, %rcx; mov $7, %edx; call spread; sub %rdi, %rax; add $40, %rsp; ret\n"
    "callMost: push %rax; mov $1, %eax; mov $20, %esi; mov $300, %ecx; mov $4000, %r10d; call most\n"
    "  add %rsi, %rax; add %rcx, %rax; add %r10, %rax; add (%rdi), %rax; pop %rcx; ret\n"
    "callAll: push %rax; mov $3, %edi; cvtsi2sd %edi, %xmm0; movq %rdi, %xmm9; call all\n"
    "  cvttsd2si %xmm0, %rcx; add %rcx, %rax; movq %xmm9, %rcx; add %rcx, %rax; add %rdi, %rax; pop %rcx; ret\n");

int main(void) {
	struct three s;
	long cell = 50000;
	if (mixed(1, 2, 3, 4, 5, 6, 7) != 7654321 || spread(4).c != 6)
		return 1;
	if (callOurs() != 554321 || callSpread(&s) != 0 || s.c != 9 || theirs(1, 2.5, 30L, 20L, 400L) != 411)
		return 2;
	if (callMost(&cell) != 54341 || callAll() != 12)
		return 3;
	void (*__attribute__((preserve_most)) volatile indirect)(long *, long) = most;
	indirect(&cell, 1);
	return cell != 50021;
}
