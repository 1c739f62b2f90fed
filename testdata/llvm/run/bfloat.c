// bfloat is rounded once, to even.
#include <stdint.h>
#include <string.h>

static uint64_t state = 1;
static uint64_t next(void) { return state ^= state << 13, state ^= state >> 7, state ^= state << 17; }

// The top of a float, rounded to even, from first principles.
static uint16_t brainBits(double x) {
	float down = x, up;
	uint32_t bits;
	memcpy(&bits, &down, 4);
	bits = (bits - (__builtin_fabs(down) > __builtin_fabs(x))) & 0xffff0000;
	uint32_t above = bits + 0x10000;
	memcpy(&down, &bits, 4), memcpy(&up, &above, 4);
	double under = __builtin_fabs(x - down), over = __builtin_fabs(up - x);
	return (under < over || (under == over && !(bits >> 16 & 1)) ? bits : above) >> 16;
}

__attribute__((noinline)) static uint16_t bitsOf(__bf16 b) {
	uint16_t bits;
	memcpy(&bits, &b, 2);
	return bits;
}

int main(void) {
	for (int i = 0; i < 20000; i++) {
		double x = (double)(1 + next() % 4096) / 8 + (int)(next() % 3 - 1) * 1e-9;
		long n = (long)(next() % 1024 + 1 << 30) + (int)(next() % 3 - 1);
		__bf16 b = x, c = n, d = b * c;
		if (bitsOf(b) != brainBits(x) || bitsOf(-b) != brainBits(-x) || bitsOf(c) != brainBits(n))
			return 1;
		if (bitsOf(d) != brainBits((double)b * (double)c) || !(b < c) || (long)c != (long)(float)c)
			return 2;
	}
	volatile float nan = __builtin_nanf("0x3fffff"), large = 3.4e38f;
	return !__builtin_isnan((__bf16)nan) || !__builtin_isinf((__bf16)large) || __builtin_isinf((__bf16)(large / 2));
}
