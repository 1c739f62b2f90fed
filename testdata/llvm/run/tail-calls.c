// A musttail call stays a jump whatever it returns, and though its function is instrumented.
// Two million frames would overflow the stack.
// FLAGS: -finstrument-functions -fstack-protector-strong
static long depth;
#define HOOK __attribute__((no_instrument_function, noinline))
HOOK void __cyg_profile_func_enter(void *function, void *caller) { depth++; }
HOOK void __cyg_profile_func_exit(void *function, void *caller) { depth--; }

#define RELAY(name, type, convention)                                                      \
  static convention type (*volatile next_##name)(long, type);                              \
  static convention type name(long n, type x) {                                            \
    if (n == 0) return x;                                                                  \
    __attribute__((musttail)) return next_##name(n - 1, x);                                \
  }
#define RUN(name, x) (next_##name = name, name(2000000, x))

RELAY(half, _Float16, )
RELAY(quad, __float128, )
RELAY(extended, long double, )
RELAY(wide, __int128, )
RELAY(windows, int, __attribute__((ms_abi)))

int main(void) {
  if (RUN(half, 2) != 2 || RUN(quad, 3) != 3 || RUN(extended, 4) != 4) return 1;
  if (RUN(wide, 5) != 5 || RUN(windows, 6) != 6) return 2;
  return depth != 1;
}
