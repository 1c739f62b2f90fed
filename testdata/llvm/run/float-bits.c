// Moves and sign operations keep every bit of a signalling NaN, and arithmetic keeps the sign of a zero.
// Each is tried on a constant, and on a value that the optimizer cannot see.
#include <stdio.h>
#include <string.h>

static int failures;
static volatile int yes = 1;

#define SAME(T, size, value, ...) do { \
    T got = (value), want = (__VA_ARGS__); \
    if (memcmp(&got, &want, size)) printf("%s: %s\n", #T, #value), failures++; \
  } while (0)

#define CHECKS(T, size, s, hide) do { \
    T nan = hide(T, __builtin_nans##s("5")), minus = hide(T, -__builtin_nans##s("5")); \
    T zero = hide(T, 0.0), below = hide(T, -0.0); \
    SAME(T, size, -nan, minus); \
    SAME(T, size, -(-nan), nan); \
    SAME(T, size, __builtin_fabs##s(minus), nan); \
    SAME(T, size, __builtin_copysign##s(nan, below), minus); \
    SAME(T, size, yes ? nan : zero, nan); \
    SAME(T, size, zero < nan ? zero : nan, nan); \
    SAME(T, size, zero < below ? zero : below, below); \
    SAME(T, size, below > zero ? below : zero, zero); \
    SAME(T, size, below + 0, zero); \
    SAME(T, size, below - 0, below); \
    SAME(T, size, below - (T)-0.0, zero); \
    SAME(T, size, 0 - zero, zero); \
    SAME(T, size, -zero, below); \
    SAME(T, size, below * 0, below); \
    SAME(T, size, below - below, zero); \
    SAME(T, size, zero / -2, below); \
    if (!__builtin_isnan(nan) || !memcmp(&nan, &(T){__builtin_nan##s("5")}, size)) puts(#T ": quiet"), failures++; \
  } while (0)

#define KNOWN(T, x) ((T)(x))
#define HIDDEN(T, x) (*(volatile T *)&(T){x})

int main(void) {
  CHECKS(float, 4, f, KNOWN);
  CHECKS(float, 4, f, HIDDEN);
  CHECKS(double, 8, , KNOWN);
  CHECKS(double, 8, , HIDDEN);
  CHECKS(long double, 10, l, KNOWN);
  CHECKS(long double, 10, l, HIDDEN);
  return failures;
}
