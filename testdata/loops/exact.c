// FLAGS: -D_FORTIFY_SOURCE=2
// Hot loops for pablo-bench. Each takes up to four arrays and a count; its name says what the arrays hold.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define EACH for (int i = 0; i < n; i++)
#define LOOP(name, A, B, C, D) long name(A a, B b, C c, D d, int n)
#define LOOP1(name, T) LOOP(name, T *, const T *, const T *, const T *)
#define OWN(name, To, From) LOOP(name, To *restrict, const From *restrict, const From *restrict, const From *restrict)
typedef uint8_t u8;
typedef struct { float x, y, z; int id; double w; long t[3]; } Record;
typedef struct { float re, im; } Complex;

LOOP1(int_sum, int) { long s = 0; EACH s += a[i]; return s; }
LOOP1(int_max, int) { int m = a[0]; EACH if (a[i] > m) m = a[i]; return m; }
LOOP1(int_range, short) {
  short low = a[0], high = a[0];
  EACH { if (a[i] < low) low = a[i]; if (a[i] > high) high = a[i]; }
  return high - low;
}
LOOP1(int_product, unsigned) { unsigned p = 1; EACH p *= a[i] | 1; return p; }
LOOP1(int_any, int) { int found = 0; EACH if (a[i] == b[i]) found = 1; return found; }
LOOP1(int_last, int) { int at = -1; EACH if (a[i] < 0) at = i; return at; }
LOOP1(int_count, u8) { long count = 0; EACH count += a[i] == '\n'; return count; }
LOOP1(int_sad, u8) { int s = 0; EACH s += abs(a[i] - b[i]); return s; }
LOOP1(int_dot16, short) { unsigned s = 0; EACH s += a[i] * b[i]; return s; }
LOOP1(int_filter, uint64_t) { uint64_t s = 0; EACH if (a[i] & 1) s += (a[i] ^ b[i]) >> 40; return s; }
LOOP1(int_total_through_pointer, unsigned) { EACH *a += b[i]; return 0; }

LOOP1(int_add_if, unsigned) { EACH if ((int)b[i] > 0) a[i] += b[i]; return 0; }
LOOP1(int_either, int) { EACH if (b[i] & 4) a[i] = c[i] >> 1; else a[i] = d[i] ^ 5; return 0; }
LOOP1(int_upper, u8) { EACH a[i] = a[i] >= 'a' && a[i] <= 'z' ? a[i] - 32 : a[i]; return 0; }
LOOP1(int_replace, u8) { EACH if (b[i] < 32) a[i] = ' '; return 0; }
LOOP1(int_columns, unsigned) { EACH a[i] = b[i] * c[i] + d[i]; return 0; }

LOOP1(int_evens, unsigned) { unsigned s = 0; for (int i = 0; i < n; i += 2) s += a[i]; return s; }
OWN(int_gray, u8, u8) { EACH a[i] = (77 * b[3 * i] + 150 * b[3 * i + 1] + 29 * b[3 * i + 2]) >> 8; return 0; }
OWN(int_mono, short, short) { EACH a[i] = (b[2 * i] + b[2 * i + 1]) / 2; return 0; }
OWN(int_stereo, short, short) { EACH { a[2 * i] = b[i]; a[2 * i + 1] = c[i]; } return 0; }
OWN(int_rgb_to_bgra, u8, u8) {
  EACH { a[4 * i] = b[3 * i + 2]; a[4 * i + 1] = b[3 * i + 1]; a[4 * i + 2] = b[3 * i]; a[4 * i + 3] = 255; }
  return 0;
}
OWN(int_planes_to_rgb, u8, u8) { EACH { a[3 * i] = b[i]; a[3 * i + 1] = c[i]; a[3 * i + 2] = d[i]; } return 0; }
OWN(int_premultiply, u8, u8) {
  EACH for (int k = 0; k < 4; k++) a[4 * i + k] = k == 3 ? b[4 * i + 3] : b[4 * i + k] * b[4 * i + 3] / 255;
  return 0;
}
OWN(int_reverse, int, int) { EACH a[i] = b[n - 1 - i]; return 0; }
LOOP1(int_downward, unsigned) { for (int i = n - 1; i > 0; i--) a[i] = a[i - 1] + b[i]; return 0; }
OWN(int_lookup, u8, u8) { EACH a[i] = c[b[i]]; return 0; }
OWN(int_gather, int, int) { EACH a[i] = c[b[i] & 1023] ^ d[i]; return 0; }

OWN(int_blur, u8, u8) { EACH a[i] = (b[i] + b[i + 1] + b[i + 2]) / 3; return 0; }
OWN(int_smooth, short, short) { EACH a[i] = (b[i] + 3 * b[i + 1] + b[i + 2]) / 5; return 0; }
OWN(int_mod7, int, int) { EACH a[i] = b[i] % 7; return 0; }
OWN(int_mix, short, short) { EACH { int s = b[i] + c[i]; a[i] = s > 32767 ? 32767 : s < -32768 ? -32768 : s; } return 0; }
OWN(int_average, u8, u8) { EACH a[i] = (b[i] + c[i] + 1) >> 1; return 0; }
OWN(int_clamp, u8, int) { EACH { int x = b[i] >> 22; a[i] = x < 0 ? 0 : x > 255 ? 255 : x; } return 0; }
OWN(int_delta, unsigned, unsigned) { unsigned last = 0; EACH { a[i] = b[i] - last; last = b[i]; } return last; }
OWN(int_to_float, float, short) { EACH a[i] = b[i] * (1.f / 32768) + i; return 0; }
OWN(int_hash, uint64_t, uint64_t) { EACH { uint64_t x = b[i] * 0x9e3779b97f4a7c15; a[i] = x ^ x >> 32; } return 0; }
LOOP1(int_popcount, uint64_t) { long s = 0; EACH s += __builtin_popcountl(a[i] & b[i]); return s; }

LOOP1(int_records, Record) { EACH { Record r = b[i]; r.id ^= 1; a[i] = r; } return 0; }
LOOP1(int_words, u8) {
  for (int i = 0; i + 8 <= n; i += 8) { uint64_t w; memcpy(&w, b + i, 8); w = w * 5 + 1; memcpy(a + i, &w, 8); }
  return 0;
}
LOOP1(int_checksum, u8) {
  uint32_t h = 0;
  for (int i = 0; i + 4 <= n; i += 4) { uint32_t w; memcpy(&w, a + i, 4); h = (h ^ w) * 0x9e3779b1u; }
  return h;
}
LOOP1(int_dispatch, u8) {
  unsigned long x = 1, y = 2;
  EACH switch (a[i] & 7) {
    case 0: x += y; break;
    case 1: x ^= y; break;
    case 2: y += 3; break;
    case 3: x *= 3; break;
    case 4: y ^= x >> 3; break;
    case 5: x -= 7; break;
    case 6: y = ~y; break;
    default: x >>= 1;
  }
  return x + y;
}

LOOP1(f32_saxpy, float) { float k = *c; EACH a[i] = k * b[i] + a[i]; return 0; }
OWN(f32_floor, float, float) { EACH a[i] = floorf(b[i] * .37f); return 0; }
OWN(f64_round, double, double) { EACH a[i] = round(b[i] * .37) + ceil(c[i]); return 0; }
OWN(f32_fma, float, float) { EACH a[i] = fmaf(b[i], b[i], 1.f); return 0; }
OWN(f32_relu, float, float) { EACH a[i] = fmaxf(b[i], 0) + fabsf(c[i]); return 0; }
OWN(f32_to_pcm, short, float) { EACH { float x = b[i] * 3000; a[i] = x > 32767 ? 32767 : x < -32768 ? -32768 : x; } return 0; }
LOOP1(f64_divide_if, double) { EACH if (c[i] != 0) a[i] = b[i] / c[i]; return 0; }
OWN(f32_complex, Complex, Complex) {
  EACH a[i] = (Complex){b[i].re * c[i].re - b[i].im * c[i].im, b[i].re * c[i].im + b[i].im * c[i].re};
  return 0;
}
OWN(f32_lengths, float, float) { EACH a[i] = b[3 * i] * b[3 * i] + b[3 * i + 1] * b[3 * i + 1] + b[3 * i + 2] * b[3 * i + 2]; return 0; }
LOOP1(f64_stencil, double) { EACH a[i] = (b[i] + b[i + 2] + c[i + 1] + d[i + 1]) * .25 - b[i + 1]; return 0; }
OWN(f64_matmul, double, double) {
  n /= 64;
  EACH for (int k = 0; k < n; k++) for (int j = 0; j < n; j++) a[i * n + j] += b[i * n + k] * c[k * n + j];
  return 0;
}
OWN(f32_pixels, float, float) {
  for (int i = 0; i < n / 8; i++) {
    float r = 0, g = 0, l = 0, o = 0;
    for (int k = 0; k < 5 + (i & 3); k++) {
      const float *p = b + 4 * (i + k), w = c[k];
      r += p[0] * w, g += p[1] * w, l += p[2] * w, o += p[3] * w;
    }
    a[4 * i] = r, a[4 * i + 1] = g, a[4 * i + 2] = l, a[4 * i + 3] = o;
  }
  return 0;
}
