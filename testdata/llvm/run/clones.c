// Functions that the loader chooses, and the questions that it asks of the processor.
#include <immintrin.h>

static int one(void) { return 1; }
static int two(void) { return 2; }
static int (*choose(void))(void) {
  __builtin_cpu_init();
  return __builtin_cpu_supports("sse2") ? two : one;
}
int chosen(void) __attribute__((ifunc("choose")));
static int hidden(void) __attribute__((ifunc("choose")));
int (*volatile inData)(void) = chosen;

__attribute__((target_clones("default", "sse4.2", "avx2", "avx512f"))) long sum(const int *p, int n) {
  long total = 0;
  for (int i = 0; i < n; i++) total += p[i];
  return total;
}

// It must not be inlined into a caller that may run without AVX2, where its shuffle could run early.
__attribute__((target("avx2"))) static int withAVX2(int x) {
  return _mm256_extract_epi32(_mm256_permutevar8x32_epi32(_mm256_set_epi32(7, 6, 5, 4, 3, 2, 1, 0), _mm256_set1_epi32(x)), 0);
}

int main(void) {
  int numbers[100];
  for (int i = 0; i < 100; i++) numbers[i] = i;
  int (*volatile inCode)(void) = hidden;
  if (chosen() != 2 || hidden() != 2 || inData() != 2 || inCode() != 2) return 1;
  if (sum(numbers, 100) != 4950) return 2;
  return __builtin_cpu_supports("avx2") && withAVX2(numbers[13]) != 5;
}
