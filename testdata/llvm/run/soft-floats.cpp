// half and fp128, on edge values and random ones. A NaN's payload is left out of each sum.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
typedef _Float16 half;
typedef __float128 quad;
typedef unsigned __int128 u128;

static uint64_t state = 1, sum;
static uint64_t next() { return state ^= state << 13, state ^= state >> 7, state ^= state << 17; }

template <class T> static void note(T x) {
	uint64_t words[2] = {};
	if (x == x)
		memcpy(words, &x, __is_same(T, long double) ? 10 : sizeof x);
	sum = (sum * 1000003 + words[0]) * 1000003 + words[1] + (x != x);
}

static void report(const char *type, const char *what) { printf("%s %s %016lx\n", type, what, sum), sum = 0; }

template <class T> APART static T pick(int i) {
	static const double edges[] = {0, -0.0, 1, -1, 0.5, 2.5, 65504, 65520, 6e-8, 1e300, __builtin_inf(), __builtin_nan("")};
	if (i < 12)
		return (T)edges[i];
	if (i % 2)
		return (T)((double)(int)next() / (1 << 23));
	uint64_t words[] = {next(), next()};
	T x;
	memcpy(&x, words, sizeof x);
	return x;
}

#define EACH(what, ...) \
	for (int i = 0; i < 40; i++) \
		for (int j = 0; j < 40; j++) { \
			T x = pick<T>(i), y = pick<T>(j); \
			__VA_ARGS__; \
		} \
	report(name, what)

template <class T> APART static void arithmetic(const char *name) {
	EACH("arithmetic", note<T>(x + y), note<T>(x - y), note<T>(x * y), note<T>(x / y), note<T>(-x));
	EACH("comparisons", note(x < y), note(x <= y), note(x == y), note(x != y), note(!(x > y)), note(!(x >= y)),
	     note(__builtin_islessgreater(x, y)), note(__builtin_isunordered(x, y)));
	EACH("classes", note(!!__builtin_isinf(x)), note(!!__builtin_isnormal(x)), note(!!__builtin_isfinite(x)),
	     note(!!__builtin_issubnormal(x)));
	EACH("widening", note((float)x), note((double)x), note((long double)x), note((quad)x));
	EACH("narrowing", note((T)pick<float>(i)), note((T)pick<double>(i)), note((T)(pick<double>(j) / 3.0L)),
	     note((T)pick<quad>(i)));
	EACH("to integers", if (x > -120 && x < 120) note((signed char)x), note((int)x), note((long)x), note((__int128)x);
	     if (x >= 0 && x < 65000) note((unsigned short)x), note((unsigned)x), note((uint64_t)x), note((u128)x));
	EACH("from integers", uint64_t n = next() >> (i + j) % 64; note((T)(short)n), note((T)(int)n), note((T)(unsigned)n),
	     note((T)(long)n), note((T)n), note((T)-(__int128)n), note((T)((u128)n << j)));
}

template <class T> APART static void mathematics(const char *name) {
	EACH("rounding", note(__builtin_elementwise_floor(x)), note(__builtin_elementwise_ceil(x)),
	     note(__builtin_elementwise_trunc(x)), note(__builtin_elementwise_round(x)), note(__builtin_elementwise_rint(x)));
	EACH("signs", note(__builtin_elementwise_abs(x)), note(__builtin_elementwise_copysign(x, y)));
	EACH("functions", note(__builtin_elementwise_sqrt(x)), note(__builtin_elementwise_sin(x)),
	     note(__builtin_elementwise_pow(x, y)), note(__builtin_elementwise_fma(x, y, x)));
	EACH("extremes", if (x == x && y == y && x != y) note(__builtin_elementwise_min(x, y)), note(__builtin_elementwise_max(x, y)));
}

struct Mixed { half a, b; float c; quad d; };
struct Three { half a, b, c; };

APART quad many(half a, quad b, double c, half d, quad e, half f, quad g, half h, half i, quad j, half k, int n) {
	return (quad)a + 2 * b + 3 * c + 4 * (quad)d + 5 * e + 6 * (quad)f + 7 * g + 8 * (quad)h + 9 * (quad)i + j * (quad)k + n;
}
APART Three turn(Three t, Mixed m) { return {(half)(t.c + m.b), t.a, (half)m.d}; }
APART _Complex _Float16 flip(_Complex _Float16 z) { return ~z; }

APART quad total(int count, ...) {
	va_list list;
	va_start(list, count);
	quad all = 0;
	while (count--)
		all = all * 3 + va_arg(list, quad), all += (quad)va_arg(list, half);
	va_end(list);
	return all;
}

typedef half half8 __attribute__((vector_size(16)));
typedef half half2 __attribute__((vector_size(4)));
typedef float float8 __attribute__((vector_size(32)));
APART half8 combine(half8 x, half8 y, half2 z) { return x < y ? (half8)(x * y) : (half8)(y - z[1]); }

int main() {
	arithmetic<half>("half"), arithmetic<quad>("quad");
	mathematics<half>("half"), mathematics<quad>("quad");
	half h = pick<half>(13);
	quad q = pick<quad>(15);
	note(many(h, q, 3, 4, 5, 6, 7, 8, 9, q, h, 12));
	Three t = turn({1, 2, h}, {4, h, 6, q});
	note(t.a), note(t.b), note(t.c);
	_Complex _Float16 z = {h, 2};
	z = flip(z);
	note(__real__ z), note(__imag__ z);
	note(total(6, q, h, (quad)1, (half)2, q, h, (quad)3, (half)4, q, h, (quad)5, (half)6));
	report("all", "passing");
	for (int round = 0; round < 100; round++) {
		half8 x, y;
		for (int i = 0; i < 8; i++)
			x[i] = pick<half>(round + i), y[i] = pick<half>(round * i);
		half8 r = combine(x, y, half2{1, h});
		float8 wide = __builtin_convertvector(r, float8);
		r = __builtin_convertvector(wide * 1.1f, half8);
		for (int i = 0; i < 8; i++)
			note(r[i]), note(wide[i]);
	}
	report("half", "vectors");
}
