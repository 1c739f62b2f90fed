// Prints a hash of what each generated function stores, over all pairs of SIZE operands.
#include <stdint.h>
#include <stdio.h>

extern void (*const tests[])(void *out, int64_t i, int64_t j, int64_t k);

int main(void) {
  for (int t = 0; tests[t]; t++) {
    uint64_t hash = 0;
    for (int n = 0; n < SIZE * SIZE; n++) {
      uint64_t out[64] = {0};
      tests[t](out, n % SIZE, n / SIZE, (n * 7 + n / SIZE) % SIZE);
      for (int w = 0; w < 64; w++) {
        hash = (hash ^ out[w]) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
      }
    }
    printf("%016llx\n", (unsigned long long)hash);
  }
}
