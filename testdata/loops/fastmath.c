// FLAGS: -ffast-math
// Hot loops for pablo-bench that may reorder their sums. Their data keeps those exact.
#include <math.h>

#define EACH for (int i = 0; i < n; i++)
#define LOOP(name, T) long name(T *a, const T *b, const T *c, const T *d, int n)

LOOP(f32_dot, float) { float s = 0; EACH s += a[i] * b[i]; return 16 * s; }
LOOP(f64_sum, double) { double s = 0; EACH s += a[i]; return 4 * s; }
LOOP(f32_distance, float) { float s = 0; EACH s += (a[i] - b[i]) * (a[i] - b[i]); return 16 * s; }
LOOP(f32_sum_if, float) { double s = 0; EACH if (a[i] > 0) s += b[i]; return 4 * s; }
LOOP(f32_peak, float) { float m = 0; EACH m = fmaxf(m, fabsf(a[i])); return 4 * m; }
LOOP(f64_least, double) { double m = a[0]; EACH if (a[i] < m) m = a[i]; return 4 * m; }
LOOP(f64_moments, double) { double s = 0, q = 0; EACH s += a[i], q += a[i] * a[i]; return 16 * (s + q); }
LOOP(f64_scale, double) { double k = n; EACH a[i] = b[i] / k; return 0; }
LOOP(f64_norms, double) { EACH a[i] = sqrt(b[i] * b[i] + c[i] * c[i]); return 0; }
