// Checks kernel-spilled.min against a sum that is made word by word.
#include <stdint.h>
#include <stdio.h>

enum { WORDS = 8000 / 64 };
void mix(const uint64_t *in, uint64_t *out, void *scratch);
extern const uint64_t mix_scratch_size;

int main(void) {
  static _Alignas(64) char scratch[1 << 16];
  uint64_t in[2 * WORDS], out[WORDS], *a = in, *b = in + WORDS;
  for (int i = 0; i < WORDS; i++) {
    a[i] = 0x9e3779b97f4a7c15 * (i + 1);
    b[i] = i % 3 ? ~a[i] : a[i] << 7;
  }
  if (mix_scratch_size > sizeof scratch) return 1;
  mix(in, out, scratch);
  unsigned __int128 s = 0, t = 0;
  int right = 0;
  for (int i = 0; i < WORDS; i++) {
    s = (s >> 64) + a[i] + b[i];
    t = (t >> 64) + (uint64_t)s + a[i];
    right += out[i] == (uint64_t)(t ^ (s & b[i]));
  }
  printf("%d words are right\n", right);
}
