/* hyperscan PATTERN FILE
 *
 * Prints how many bytes of the file end a match, the seconds that the pattern took to compile,
 * and the size of its database. */
#include <fcntl.h>
#include <hs/hs.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec * 1e-9;
}

static int count(unsigned id, unsigned long long from, unsigned long long to, unsigned flags, void *total) {
  ++*(long *)total;
  return 0;
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  double start = now();
  hs_database_t *database;
  hs_compile_error_t *error;
  hs_platform_info_t platform;
  if (hs_populate_platform(&platform)) return 1;
#ifdef HELD_TO_AVX2
  platform.cpu_features = HS_CPU_FEATURES_AVX2;
#endif
  if (hs_compile(argv[1], 0, HS_MODE_BLOCK, &platform, &database, &error))
    return fprintf(stderr, "%s\n", error->message), 1;
  double compiling = now() - start;

  struct stat info;
  int file = open(argv[2], O_RDONLY);
  if (file < 0 || fstat(file, &info)) return perror(argv[2]), 1;
  if (info.st_size > UINT_MAX) return fputs("the text is too long for one scan\n", stderr), 1;
  const char *text = mmap(NULL, info.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
  if (text == MAP_FAILED) return perror(argv[2]), 1;
  hs_scratch_t *scratch = NULL;
  long total = 0;
  size_t size;
  if (hs_alloc_scratch(database, &scratch) || hs_database_size(database, &size)) return 1;
  if (hs_scan(database, text, info.st_size, 0, scratch, count, &total)) return 1;
  printf("%ld %.6e %zu\n", total, compiling, size);
}
