/* What a block loop is written with. LANES, the words in a vector, is 8 for AVX-512 and 4 for AVX2. */
#include <immintrin.h>
#include <string.h>

typedef unsigned long long word;

#if LANES == 8
typedef __m512i machine;
#else
typedef __m256i machine;
#endif

typedef word V __attribute__((vector_size(8 * LANES)));
#define Z ((V){0})

static inline V load(const word *p) {
  V v;
  memcpy(&v, p, sizeof v);
  return v;
}

static inline void store(word *p, V v) { memcpy(p, &v, sizeof v); }

/* add finds every lane's carry at once: those that make one are added to those that pass one on. */
#if LANES == 8
static inline V add(V a, V b, unsigned *carry) {
  machine sum = (machine)(a + b), ones = (machine)~Z;
  unsigned makes = _mm512_cmplt_epu64_mask(sum, (machine)a), passes = _mm512_cmpeq_epi64_mask(sum, ones);
  unsigned chain = 2 * makes + *carry + passes;
  *carry = chain >> 8;
  return (V)_mm512_mask_sub_epi64(sum, chain ^ passes, sum, ones);
}

static inline V lanes_below(V x, V previous) { return (V)_mm512_alignr_epi64((machine)x, (machine)previous, 7); }
static inline int any(V x) { return _mm512_test_epi64_mask((machine)x, (machine)x); }
#else
#define SPREAD(m) {m & 1, m >> 1 & 1, m >> 2 & 1, m >> 3}
#define SPREAD4(m) SPREAD(m), SPREAD(m + 1), SPREAD(m + 2), SPREAD(m + 3)
static const V increments[16] = {SPREAD4(0), SPREAD4(4), SPREAD4(8), SPREAD4(12)};

static inline V add(V a, V b, unsigned *carry) {
  V sum = a + b;
  unsigned makes = _mm256_movemask_pd((__m256d)((a & b) | ((a | b) & ~sum)));
  unsigned passes = _mm256_movemask_pd((__m256d)(sum == ~Z));
  unsigned chain = 2 * makes + *carry + passes;
  *carry = chain >> 4;
  return sum + increments[(chain ^ passes) & 15];
}

static inline V lanes_below(V x, V previous) {
  machine halves_below = _mm256_permute2x128_si256((machine)previous, (machine)x, 0x21);
  __asm__("" : "+x"(halves_below)); /* or clang makes the two a blend and a vpermq, which is slow on Zen */
  return (V)_mm256_alignr_epi8((machine)x, halves_below, 8);
}

static inline int any(V x) { return !_mm256_testz_si256((machine)x, (machine)x); }
#endif

/* advance shifts by 1 to 63 bits. */
static inline V advance(V x, int by, V *previous) {
  V shifted = x << by | lanes_below(x, *previous) >> (64 - by);
  *previous = x;
  return shifted;
}

/* load_shifted gives the words from i on of a stream in memory, shifted by any amount. */
static inline V load_shifted(const word *stream, long i, word by) {
  long from = i - (long)(by / 64);
  V high = Z, low = Z;
  if (__builtin_expect(from > 0, 1)) {
    high = load(stream + from), low = load(stream + from - 1);
  } else if (from == 0) {
    high = load(stream), low = lanes_below(high, Z);
  } else if (from > -LANES) {
    word edge[2 * LANES] = {0};
    store(edge + LANES, load(stream));
    high = load(edge + LANES + from), low = load(edge + LANES + from - 1);
  }
  return by % 64 ? high << by % 64 | low >> (64 - by % 64) : high;
}

static inline int is_among(const word *buffer, const word *const *buffers, int count) {
#pragma unroll
  for (int k = 0; k < count; k++)
    if (buffers[k] == buffer) return 1;
  return 0;
}

/* unused finds a buffer in scratch that is not in use. In a loop, that is mostly the last trip's. */
static inline word *unused(word *last, word *scratch, long words, const word *const *in_use, int count) {
  if (last && !is_among(last, in_use, count)) return last;
  while (is_among(scratch, in_use, count)) scratch += words;
  return scratch;
}
