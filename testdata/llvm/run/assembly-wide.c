// Operands in the long vector registers and in the masks, whether or not other code may use those.
#include <immintrin.h>

#define FOR(features) static __attribute__((noinline, target(features)))
static volatile int five = 5;

#define DOUBLES(name, features, type, lanes, constraint) \
	FOR(features) int name(void) { \
		type x = {five}, y; \
		x[lanes - 1] = 3; \
		asm("vaddps %1, %1, %0\n\tvaddps %0, %1, %0" : "=&" constraint(y) : constraint(x)); \
		asm("vaddps %0, %0, %0" : "+" constraint(y)); \
		return y[0] == 30 && y[lanes - 1] == 18; \
	}

#define MASKS(name, features) \
	FOR(features) int name(void) { \
		__mmask16 a = five, b = 0x600, both; \
		asm("korw %1, %2, %0" : "=k"(both) : "k"(a), "Yk"(b) : "k1"); \
		register float high asm("xmm17") = five; \
		asm("vaddss %0, %0, %0" : "+v"(high)); \
		return both == 0x605 && high == 10; \
	}

typedef float float8 __attribute__((vector_size(32)));
typedef float float16 __attribute__((vector_size(64)));
#define ALL512 "avx512f,avx512bw,avx512cd,avx512dq,avx512vl"

DOUBLES(avx, "avx", float8, 8, "x")
DOUBLES(avx2, "avx2", float8, 8, "x")
DOUBLES(foundation, "avx512f", float16, 16, "v")
DOUBLES(whole, ALL512, float16, 16, "v")
MASKS(foundationMasks, "avx512f")
MASKS(wholeMasks, ALL512)

int main(void) {
	if (__builtin_cpu_supports("avx2") && !(avx() && avx2()))
		return 1;
	if (__builtin_cpu_supports("avx512vl") && !(foundation() && whole() && foundationMasks() && wholeMasks()))
		return 2;
	return 0;
}
