// What vectors must not change: the order of accesses that give memory a new type, the side of an
// operand, and the bytes that are read. clang's own vectorizers get the first wrong.
// FLAGS: -fno-vectorize -fno-slp-vectorize
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define APART __attribute__((noinline))
#define CHECK(holds) (void)((holds) || (puts(#holds), failed = 1))

// Each int becomes a float one iteration after it is read.
APART int retype(float *floats, int *ints, int n) {
	int sum = 0;
	for (int i = 0; i < n; i++) {
		floats[i] = i;
		sum += ints[i + 1];
	}
	return sum;
}

APART void retype_one(int *ints, float *first) {
	ints[0] = 1, ints[1] = 2, ints[2] = 3;
	*first = 1.5f;
	ints[3] = 4;
}

// The last lane is shifted by 0 to be like the others. It is not 0 that is shifted.
APART void shift_unlike(unsigned *restrict to, unsigned *a, unsigned *b, unsigned c, unsigned d) {
#define MIX(i, x) to[i] = ((((x) * a[i] + b[i]) * b[i] ^ a[i]) * a[i] + b[i]) * b[i]
	MIX(0, a[0] << 3), MIX(1, a[1] << 3), MIX(2, 1u << (c ^ d)), MIX(3, c + d);
}

struct Three { double a, b, c; };

// The load of from->b cannot rise to that of from->a while the store to to->b sinks.
APART void pass_on(struct Three *to, struct Three *from, int n, int stride, double x, double y, double k) {
	for (int i = 0; i < n; i++, to += stride, from += stride) {
		to->b = x;
		double a = from->a;
		to->c = y;
		y = (from->b * k + k) * k + 1;
		x = (a * k + k) * k + 2;
	}
}

// A vector of pairs ends where the next iteration would read, unless the index wraps there.
APART int odd_ones(const int *pairs, int n, uint8_t at) {
	int sum = 0;
	for (int i = 0; i < n; i++, at++) sum += pairs[2L * at + 1] * pairs[2L * at + 1] >> 3;
	return sum;
}

int main(void) {
	int failed = 0, *memory = malloc(101 * sizeof *memory);
	for (int i = 0; i <= 100; i++) memory[i] = i;
	CHECK(retype((float *)memory, memory, 100) == 5050);
	retype_one(memory, (float *)memory);
	CHECK(*(float *)memory == 1.5f);

	unsigned mixed[4];
	shift_unlike(mixed, (unsigned[]){1, 2, 3, 5}, (unsigned[]){5, 6, 7, 9}, 2, 3);
	CHECK(mixed[3] == 14076);

	struct Three three = {1, 2, 3};
	pass_on(&three, &three, 2, 0, 5, 7, 2);
	CHECK(three.c == 25);

	enum { PAGE = 4096 };
	char *pages = mmap(0, 2 * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	mprotect(pages + PAGE, PAGE, PROT_NONE);
	CHECK(odd_ones((int *)(pages + PAGE) - 512, 257, 0) == 0);
	return failed;
}
