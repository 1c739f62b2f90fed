/* driver IN IN_BYTES OUT OUT_BYTES
 *
 * Calls the kernel that it is linked with on the words in IN, writes the outputs to OUT, and
 * prints the seconds that a call takes in the best of many short batches. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void kernel(const uint64_t *in, uint64_t *out, void *scratch);
extern const uint64_t kernel_scratch_size;

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec * 1e-9;
}

static void *buffer(size_t size) {
  size = (size + 64) & ~(size_t)63;
  return memset(aligned_alloc(64, size), 0x5a, size);
}

int main(int argc, char **argv) {
  if (argc != 5) return 2;
  size_t in_size = atol(argv[2]), out_size = atol(argv[4]);
  uint64_t *in = buffer(in_size), *out = buffer(out_size);
  void *scratch = buffer(kernel_scratch_size);
  FILE *file = fopen(argv[1], "rb");
  if (!file || fread(in, 1, in_size, file) != in_size) return perror(argv[1]), 1;

  double best = 0, deadline = now() + 0.03;
  for (long calls = 1; best == 0 || now() < deadline;) {
    double start = now();
    for (long i = 0; i < calls; i++) kernel(in, out, scratch);
    double took = now() - start;
    if (took < 0.0003)
      calls *= 2;
    else if (best == 0 || took / calls < best)
      best = took / calls;
  }
  file = fopen(argv[3], "wb");
  if (!file || fwrite(out, 1, out_size, file) != out_size || fclose(file)) return perror(argv[3]), 1;
  printf("%.6e\n", best);
}
