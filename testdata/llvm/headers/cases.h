// What the cases that headers_test.go writes have in common with their driver.
#ifndef DRIVER
#include <immintrin.h>
#endif

// Parameter i of a case is loaded from row i of one of these.
enum { ROWS = 64, OUT_BYTES = 4096 };
struct __attribute__((aligned(64))) operands {
  unsigned char bits[ROWS][64];
  float floats[ROWS][16], finiteFloats[ROWS][16];
  double doubles[ROWS][8], finiteDoubles[ROWS][8];
  int indices32[ROWS][16];
  long indices64[ROWS][8];
};

#define NAME(number, side) case_##number##_##side
#define NAMED(number, side) NAME(number, side)
#define CASE(number, features) \
  __attribute__((target(features))) int NAMED(number, SIDE)(const struct operands *in, unsigned char *out)

// A case returns the size of its result's lanes if they are floats, as NaNs may differ.
#define RESULT(call)        \
  __auto_type r = call;     \
  *(__typeof(r) *)out = r;  \
  return _Generic(r, float: 4, __m128: 4, __m256: 4, __m512: 4, double: 8, __m128d: 8, __m256d: 8, __m512d: 8, default: 0)
