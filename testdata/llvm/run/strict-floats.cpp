// Each operation in each rounding mode: its result, and the exceptions that it raises.
// FLAGS: -ffp-model=strict -fno-math-errno
#include <fenv.h>
#include <float.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
static uint64_t sum;

template <class T> APART static void note(T x) {
	int raised = fetestexcept(FE_ALL_EXCEPT);
	uint64_t words[2] = {};
	if (!__builtin_isnan((__float128)x))
		memcpy(words, &x, __is_same(T, long double) ? 10 : sizeof x);
	sum = ((sum * 1000003 + words[0]) * 1000003 + words[1]) * 1000003 + raised;
	feclearexcept(FE_ALL_EXCEPT);
}

static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
static const double values[] = {0, -0.0, 1, 3, -2.5, 0.1, 1e-40, 1e-310, 1e30, 1e19, 1e308, __builtin_inf(), __builtin_nan("")};
static const uint64_t integers[] = {0, 1, 16777217, 0xffffffff, (1ul << 53) + 1, (1ul << 63) + 1025, -1ul, -16777217ul};

#define EACH(what, ...) \
	for (int mode : modes) \
		for (double a : values) \
			for (int j = 0; j < 13; j++) { \
				volatile T first = a, second = values[j]; \
				T x = first, y = second; \
				uint64_t n = integers[j % 8]; \
				fesetround(mode), feclearexcept(FE_ALL_EXCEPT); \
				__VA_ARGS__; \
				fesetround(FE_TONEAREST); \
			} \
	printf("%s %s %016lx\n", name, what, sum), sum = 0

template <class T> APART static void all(const char *name) {
	EACH("arithmetic", note<T>(x + y), note<T>(x - y), note<T>(x * y), note<T>(x / y));
	EACH("constants", note((T)1 / (T)3), note(x * (T)1), note(x + (T)0), note((T)1 / (T)0));
	EACH("unused", (void)(x / y), note(0));
	EACH("comparisons", note(x < y), note(x >= y), note(x == y), note(x != y), note(__builtin_isunordered(x, y)));
	EACH("floats", note((float)x), note((double)x), note((long double)x));
	EACH("from integers", note((T)(int)n), note((T)(unsigned)n), note((T)(long)n), note((T)n), note((T)((__int128)(long)n << 9)));
	EACH("to integers", bool small = a > -3 && a < 4, large = a == 1e19;
	     if (small) note((int)x), note((long)x), note((__int128)x);
	     if (small && a >= 0) note((unsigned)x);
	     if (small && a >= 0 || large) note((uint64_t)x));
}

template <class T> APART static void functions(const char *name) {
	EACH("quiet", note(__builtin_isless(x, y)), note(__builtin_isgreaterequal(x, y)));
	EACH("functions", note(__builtin_sqrt(x)), note(__builtin_rint(x)), note(__builtin_nearbyint(x)), note(__builtin_floor(x)),
	     note(__builtin_lrint(x)), note(__builtin_fma(x, y, x)), note(__builtin_fmax(x, y + 7)), note(__builtin_exp(x)));
	typedef T two __attribute__((vector_size(2 * sizeof(T))));
	EACH("vectors", two v = two{x, y} / two{y, 1}; note(v[0]), note(v[1]));
}

// The same operation twice, and one that must not wait for its use.
APART static bool keepsItsPlace(double x, double y, bool wanted) {
	fesetround(FE_UPWARD);
	double up = x / y;
	fesetround(FE_DOWNWARD);
	double down = x / y;
	fesetround(FE_TONEAREST);
	return wanted && up > down;
}

int main() {
	all<float>("float"), all<double>("double"), all<long double>("long double"), all<__float128>("quad");
	functions<float>("float"), functions<double>("double");
	for (int mode : modes) {
		fesetround(mode);
		printf("%d\n", FLT_ROUNDS);
	}
	for (volatile int mode = 0; mode < 4; mode = mode + 1) {
		__builtin_set_flt_rounds(mode);
		volatile float third = 1, negative = -1;
		float a = third / 3, b = negative / 3;
		printf("%d %d %a %a\n", fegetround(), __builtin_flt_rounds(), a, b);
	}
	return !keepsItsPlace(1, 3, true);
}
