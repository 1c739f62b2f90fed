// What only a few flags and builtins make.
// FLAGS: -fenable-matrix -ffixed-point -fms-extensions -finstrument-functions
#include <initializer_list>
#include <stdint.h>
#include <stdio.h>

extern "C" void *_AddressOfReturnAddress();

#define APART __attribute__((noinline))
#define UNSEEN __attribute__((no_instrument_function))

static int depth, deepest, entries;
static void *last;
extern "C" UNSEEN void __cyg_profile_func_enter(void *function, void *) {
	entries++, last = function, deepest = ++depth > deepest ? depth : deepest;
}
extern "C" UNSEEN void __cyg_profile_func_exit(void *, void *) { depth--; }
static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

template <class T> APART static void matrices(const T *cells) {
	auto x = __builtin_matrix_column_major_load(cells, 2, 3, 4);
	auto y = __builtin_matrix_column_major_load(cells + 1, 3, 4, 3);
	T out[16] = {};
	__builtin_matrix_column_major_store(__builtin_matrix_transpose(x * y), out, 5);
	for (T cell : out)
		printf("%g ", (double)cell);
	puts("");
}

template <class T> APART static void fixedPoint(T x, T y) { printf("%a %a\n", (double)(T)(x * y), (double)(T)(x / y)); }

register uintptr_t stackPointer asm("rsp");
static __thread long own = 5;

APART static void frames() {
	char here;
	printf("%d %d %d\n", (uintptr_t)&here - stackPointer + 128 < 4096, *(void **)_AddressOfReturnAddress() == __builtin_return_address(0),
	       (char *)__builtin_dwarf_cfa() - (char *)__builtin_frame_address(0) == 16);
	__builtin_unwind_init();
}

APART static void segments() {
	char *thread = (char *)__builtin_thread_pointer();
	auto *relative = (__attribute__((address_space(257))) long *)((char *)&own - thread);
	*relative += 2;
	((__attribute__((address_space(257))) char *)relative)[1] = 1;
	printf("%ld %d\n", *(volatile long *)&own, *(char *__attribute__((address_space(257))) volatile *)(relative - relative) == thread);
}

UNSEEN int main() {
	volatile int five = 5;
	int result = factorial(five);
	printf("%d %d %d %d %d\n", result, entries, depth, deepest, last == (void *)factorial);
	const int integers[] = {1, -2, 3, 4, 5, 6, -7, 8, 9, 10, 11, 12, 13};
	const double doubles[] = {1, -2, 3.5, 4, 5, 6, -7, 8, 9, 10, 11, 12, 13};
	matrices(integers), matrices(doubles);
	for (double x : {0.3, -0.7, 200.25})
		for (double y : {0.9, -0.4, 300.5}) {
			fixedPoint<_Sat _Fract>(x, y), fixedPoint<_Sat long _Accum>(x, y), fixedPoint<_Sat short _Accum>(x, y);
			if (x > 0 && y > 0)
				fixedPoint<_Sat unsigned _Accum>(x, y), fixedPoint<unsigned long _Accum>(x, y);
			fixedPoint<long _Accum>(x, y);
		}
	frames(), segments();
	return !__builtin_allow_runtime_check("any");
}
