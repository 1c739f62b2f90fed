// F16C's conversions of halves agree with libgcc's, on every half and at several lengths.
#include <string.h>

#define BOTH(name, lanes) \
	typedef _Float16 name##Halves __attribute__((ext_vector_type(lanes))); \
	typedef float name##Floats __attribute__((ext_vector_type(lanes))); \
	SCALE(name##Plain, name, "sse2") \
	SCALE(name##Short, name, "f16c") \
	SCALE(name##Long, name, "f16c,avx2")

#define SCALE(function, name, features) \
	static __attribute__((noinline, target(features))) void function(void *data) { \
		name##Halves x; \
		memcpy(&x, data, sizeof x); \
		x = __builtin_convertvector(__builtin_convertvector(x, name##Floats) * 1.37f, name##Halves); \
		x[0] = x[0] + (_Float16)3; \
		memcpy(data, &x, sizeof x); \
	}

BOTH(two, 2)
BOTH(seven, 7)
BOTH(sixteen, 16)

static int differ(void (*first)(void *), void (*second)(void *), int lanes) {
	for (int start = 0; start < 1 << 16; start += lanes) {
		_Float16 a[16], b[16];
		for (int i = 0; i < 16; i++)
			memcpy(&a[i], &(short){start + i}, 2), b[i] = a[i];
		first(a), second(b);
		for (int i = 0; i < lanes; i++)
			if (memcmp(&a[i], &b[i], 2) && (a[i] == a[i] || b[i] == b[i]))
				return 1;
	}
	return 0;
}

int main(void) {
	return __builtin_cpu_supports("avx2") &&
	       (differ(twoPlain, twoShort, 2) || differ(sevenPlain, sevenShort, 7) || differ(sevenPlain, sevenLong, 7) ||
	        differ(sixteenPlain, sixteenShort, 16) || differ(sixteenPlain, sixteenLong, 16));
}
