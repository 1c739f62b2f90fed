// Inline assembly: constraints, modifiers and clobbers.
#include <cpuid.h>
#include <emmintrin.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static int failures;
#define CHECK(c) ((c) ? (void)0 : (void)(failures++, printf("line %d: %s\n", __LINE__, #c)))
#define APART static __attribute__((noinline))

static volatile long five = 5, seven = 7;
static int table[4] = {10, 20, 30, 40};
static __thread int own = 3;

APART void registers(void) {
	long x = five, y = seven, z;
	asm("add %1, %0" : "+r"(x) : "r"(y));
	CHECK(x == 12);
	asm("mov %1, %0\n\tadd %2, %0" : "=&r"(z) : "r"(x), "r"(y));
	CHECK(z == 19);
	z = y;
	asm("inc %0\n\tadd %1, %0" : "+&r"(z) : "r"(y));
	CHECK(z == 15);
	unsigned long low, high;
	asm("mulq %3" : "=a"(low), "=d"(high) : "%0"(-x), "rm"(y) : "cc");
	CHECK(low == -84ul && high == 6);
	unsigned __int128 product;
	asm("mulq %2" : "=A"(product) : "a"(1ul << 63), "S"(x));
#ifdef __clang__
	CHECK(product == (unsigned __int128)6 << 64);
#endif
	asm("lea (%%rbx,%%rcx), %0\n\tadd %%rdi, %0" : "=&R"(z) : "b"(x), "c"(y), "D"(y));
	CHECK(z == 26);
	register long r10 asm("r10") = x, r12 asm("r12");
	asm("lea 1(%%r10), %%r12" : "=r"(r12) : "r"(r10));
	CHECK(r12 == 13);
	unsigned short pair = 0x1200 + five;
	asm("xchg %h0, %b0" : "+Q"(pair));
	CHECK(pair == 0x0512);
	char byte = five;
	asm("not %0" : "+q"(byte));
	CHECK(byte == ~5);
	x = -five;
	asm("mov %k0, %k0\n\tmovw $1, %w0\n\tinc %q0" : "+r"(x));
	CHECK(x == 0xffff0002);
	double d = five;
	asm("btc $63, %0" : "+r"(d));
	CHECK(d == -5);
	char to[8], *p = to;
	const char *from = "example";
	unsigned long count = sizeof to;
	asm volatile("rep movsb" : "+D"(p), "+S"(from), "+c"(count) : : "memory");
	CHECK(!strcmp(to, "example") && p == to + 8 && count == 0);
	unsigned a, b, c, e;
	CHECK(__get_cpuid(1, &a, &b, &c, &e) && e & bit_SSE2);
}

APART void memory(int i, int *p) {
	int x = five, y;
	asm("addl $2, %0" : "+m"(x));
	CHECK(x == 7);
	asm("mov %1, %0" : "=r"(y) : "m"(table[i]));
	CHECK(y == 30);
	asm("mov %H1, %0" : "=r"(y) : "o"(table[1]));
	CHECK(y == 40);
	asm("mov %1, %0" : "=m"(p[i]) : "r"(x));
	CHECK(p[i] == 7);
	asm("add %1, %0" : "+r,m"(x) : "m,r"(y));
	CHECK(x == 47);
	asm("addl %1, %0" : "+m,r"(x) : "r,m"(y));
	CHECK(x == 87);
	asm("addl %1, %0" : "+rm"(x) : "ri"(3));
	CHECK(x == 90);
	asm("mov %1, %0" : "=r"(y) : "g"(x));
	CHECK(y == 90);
	asm("incl %0" : "+m"(own));
	CHECK(own == 4);
	asm("lea %1, %0" : "=r"(p) : "p"(&table[i]));
	CHECK(*p == 30);
	struct { long a, b, c; } s = {1, 2, five};
	asm("incq %H0" : "+o"(s));
	CHECK(s.b == 3 && s.c == 5);
}

APART void constants(void) {
	long x = five;
	asm("shl %1, %0\n\tshl %2, %0\n\tadd %3, %0" : "+r"(x) : "I"(1), "J"(2), "K"(-3));
	CHECK(x == 37);
	asm("and %1, %0\n\tadd %2, %0\n\tadd %3, %0\n\tadd %4, %0" : "+r"(x) : "L"(0xff), "M"(3), "N"(200), "O"(100));
	CHECK(x == 340);
	asm("lea %c1(%0), %0\n\tlea %n2(%0), %0\n\tadd %3, %0" : "+r"(x) : "i"(4), "n"(44), "e"(-100L));
	CHECK(x == 200);
	asm("add %1, %0" : "+r"(x) : "re"(1L << 40));
	CHECK(x == 200 + (1L << 40));
	asm("movl %1, %k0" : "=r"(x) : "Z"(0xfffffff0u));
	CHECK(x == 0xfffffff0);
	asm("movslq %c1(%%rip), %0" : "=r"(x) : "i"(&table[1]));
	CHECK(x == 20);
	asm("movslq %a1, %0" : "=r"(x) : "X"(&table[2]));
	CHECK(x == 30);
	asm("{movl $1, %k0|mov %k0, 2}" : "=r"(x));
	CHECK(x == 1);
}

static inline int sign(long x) {
	int s;
	asm("xor %0, %0\n\ttest %1, %1\n\tjns .Lsign%=\n\tdec %0\n.Lsign%=:" : "=&r"(s) : "r"(x));
	return s;
}

APART void flags(void) {
	_Bool carry, zero;
	int less;
	long x = -five;
	asm("add %4, %0" : "+r"(x), "=@ccc"(carry), "=@ccz"(zero), "=@ccl"(less) : "r"(five));
	CHECK(carry && zero && !less && x == 0);
	CHECK(sign(five) == 0 && sign(-five) == -1);
	x = five;
	long y = seven, z = x < y ? 1 : 2;
	asm volatile("xor %%eax, %%eax" : "+r"(z) : : "rax");
	CHECK((x < y ? z : 9) == 1);
}

APART void floats(void) {
	double d = five * five;
	asm("sqrtsd %1, %0" : "=x"(d) : "xm"(d));
	CHECK(d == 5);
	float f = seven;
	asm("addss %%xmm0, %0" : "+x"(f) : "Yz"(2.0f));
	CHECK(f == 9);
	__m128i v = _mm_set_epi32(1, 2, 3, five);
	asm("paddd %x0, %0" : "+x"(v) : : "xmm1", "xmm15");
	CHECK(_mm_cvtsi128_si32(v) == 10);
	long bits = five;
	asm("paddq %0, %0" : "+x"(bits));
	CHECK(bits == 10);
	// More rounds than the x87 has registers, so that one left behind shows.
	for (int i = 0; i < 10; i++) {
		long double l = five * five, s, c;
		asm("fsqrt" : "+t"(l));
		CHECK(l == 5);
		asm("fsincos" : "=t"(c), "=u"(s) : "0"(l - 5));
		CHECK(c == 1 && s == 0);
		asm("fyl2x" : "=t"(l) : "0"(8.0L), "u"(l) : "st(1)");
		CHECK(l == 15);
		asm("fscale" : "=t"(d) : "0"(3.0), "u"(2.0));
		CHECK(d == 12);
		asm("fadd %2, %0" : "=&t"(l) : "0"(l), "f"(2.0L));
		CHECK(l == 17);
		int n;
		asm("fistpl %0" : "=m"(n) : "t"(l) : "st");
		CHECK(n == 17);
		asm volatile("fld1" : "=t"(l));
	}
	typedef long long mmx __attribute__((vector_size(8)));
	mmx m = {five};
	asm volatile("paddb %0, %0" : "+y"(m));
	bits = m[0];
	asm volatile("emms" : "+r"(bits));
	CHECK(bits == 10);
}

APART long destroysAll(long x) {
	asm volatile("xor %%ebx, %%ebx\n\txor %%ebp, %%ebp\n\txor %%r12d, %%r12d\n\txor %%r13d, %%r13d\n\t"
	             "xor %%r14d, %%r14d\n\txor %%r15d, %%r15d\n\txor %%edi, %%edi\n\txor %%eax, %%eax" : : :
	             "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15");
	return x + 1;
}

// Its frame needs both rbp and rbx.
APART long inBusyFrame(int n) {
	_Alignas(64) volatile long aligned = n;
	volatile char sized[n];
	long x = sized[0] = 2;
	asm("add %%rbx, %%rbx" : "+b"(x));
	return x + aligned + sized[0];
}

APART long crowded(long *p) {
	long sum;
	asm("mov %1, %0\n\tadd %2, %0\n\tadd %3, %0\n\tadd %4, %0\n\tadd %5, %0\n\tadd %6, %0\n\tadd %7, %0\n\tadd %8, %0"
	    : "=&r"(sum) : "g"(p[0]), "g"(p[1]), "g"(p[2]), "g"(p[3]), "rm"(p[4]), "rm"(p[5]), "r"(p[6]), "r"(p[7])
	    : "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15");
	return sum;
}

APART void clobbers(void) {
	long a = five, b = seven, c = five * 3, d = seven * 3, e = five + 1, f = seven + 1;
	CHECK(destroysAll(a) == 6);
	CHECK(a + b + c + d + e + f == 62);
	CHECK(inBusyFrame(five) == 11);
	CHECK(crowded((long[]){1, 2, 3, 4, five, 6, seven, 8}) == 36);
	register char *sp asm("rsp");
	asm("" : "=r"(sp));
	char here;
	CHECK((uintptr_t)(&here - sp + 128) < 4096);
}

APART int classify(int x) {
	int y = x;
	asm goto("add $10, %0\n\tcmp $11, %0\n\tje %l[one]\n\tjg %l[many]" : "+r"(y) : : "cc" : one, many);
	return y;
one:
	return y + 100;
many:
	return y + 200;
}

APART int countDown(int n) {
	int rounds = 0;
again:
	rounds++;
	asm goto("decl %0\n\tjnz %l[again]" : "+m"(n) : : : again);
	asm goto("" : : : : again);
	return rounds;
}

__attribute__((naked)) static int nakedSum(int a, int b) { asm("lea (%rdi,%rsi), %eax\n\tret"); }

__attribute__((used)) static int twice(int x) { return 2 * x; }
int fromModule(int);
extern const int moduleData;
asm(".pushsection .rodata\nmoduleData: .long 77\n.popsection\n"
    ".text\n.globl fromModule\nfromModule: // a comment\n\tinc %edi\n\tjmp twice");

int main(void) {
	int room[3];
	registers();
	memory(five - 3, room);
	constants();
	flags();
	floats();
	clobbers();
	CHECK(classify(0) == 10 && classify(1) == 111 && classify(five) == 215);
	CHECK(countDown(five) == 5);
	CHECK(nakedSum(five, seven) == 12);
	CHECK(fromModule(five) == 12 && moduleData == 77);
	return failures;
}
