// The intrinsics that read or change the processor's state, which no random operand tests.
#include <x86intrin.h>

static volatile float half = 0.5f;
static volatile int rounded;

static int roundedWith(unsigned mode) {
  unsigned old = _mm_getcsr();
  _MM_SET_ROUNDING_MODE(mode);
  rounded = _mm_cvtss_si32(_mm_set_ss(half));
  _mm_setcsr(old);
  return rounded;
}

__attribute__((target("xsave"))) static int savesAVX(void) { return (_xgetbv(0) & 6) == 6; }

__attribute__((target("rdrnd"))) static int randomsDiffer(void) {
  unsigned long long a, b;
  unsigned short c;
  while (!_rdrand64_step(&a) || !_rdrand64_step(&b) || !_rdrand16_step(&c)) _mm_pause();
  return a != b;
}

__attribute__((target("fxsr"))) static int savesControl(void) {
  _Alignas(16) unsigned area[128] = {0};
  _fxsave64(area);
  return area[6] == _mm_getcsr();
}

int main(void) {
  if (roundedWith(_MM_ROUND_UP) != 1 || roundedWith(_MM_ROUND_DOWN) != 0) return 1;
  if (_MM_GET_ROUNDING_MODE() != _MM_ROUND_NEAREST || !savesControl()) return 2;
  unsigned core;
  unsigned long long before = __rdtsc();
  _mm_clflush(&core), _mm_lfence(), _mm_sfence(), _mm_mfence();
  if (__rdtscp(&core) - before - 1 > 1ull << 40) return 3;
  if (__builtin_cpu_supports("avx") && !savesAVX()) return 4;
  return __builtin_cpu_supports("avx2") && !randomsDiffer();
}
