/* loop LIBRARY NAME COUNT
 *
 * Calls a loop of a shared library on four arrays, and prints a checksum of what it does and the
 * seconds that a call takes in the best of many short batches. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ARRAYS = 4, ELEMENT_BYTES = 64 };

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec * 1e-9;
}

static uint32_t next_random(void) {
  static uint64_t state = 1;
  return (state = state * 6364136223846793005u + 1442695040888963407u) >> 32;
}

/* Floats are small multiples of a quarter, so that their sums are exact in any order. */
static void fill(unsigned char *array, size_t size, const char *name) {
  for (size_t at = 0; at < size;) {
    uint32_t bits = next_random();
    double wide = (int)(bits % 65) / 4.0 - 8;
    float narrow = wide;
    const void *value = !strncmp(name, "f64", 3) ? (void *)&wide : !strncmp(name, "f32", 3) ? (void *)&narrow : &bits;
    size_t length = value == &wide ? sizeof wide : sizeof bits;
    memcpy(array + at, value, length);
    at += length;
  }
}

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  void *library = dlopen(argv[1], RTLD_NOW);
  long (*loop)(void *, void *, void *, void *, int) = library ? dlsym(library, argv[2]) : NULL;
  if (!loop) return fprintf(stderr, "%s\n", dlerror()), 1;
  int count = atoi(argv[3]);
  size_t size = (count + 1024) * ELEMENT_BYTES;
  unsigned char *arrays[ARRAYS];
  for (int i = 0; i < ARRAYS; i++) {
    /* They start at different places of a page, or stores would seem to feed loads. */
    arrays[i] = (unsigned char *)aligned_alloc(4096, (size + 8191) & -4096) + 1024 * i;
    fill(arrays[i], size, argv[2]);
  }
  uint64_t checksum = loop(arrays[0], arrays[1], arrays[2], arrays[3], count);
  for (size_t at = 0; at < size; at++) checksum = checksum * 1000003 + arrays[0][at];

  double best = 0;
  for (long calls = 1, batches = 0; batches < 40;) {
    double start = now();
    for (long i = 0; i < calls; i++) loop(arrays[0], arrays[1], arrays[2], arrays[3], count);
    double took = now() - start;
    if (took < 0.00005)
      calls *= 2;
    else if (batches++ == 0 || took / calls < best)
      best = took / calls;
  }
  printf("%016llx %.6e\n", (unsigned long long)checksum, best);
}
