/* lexer FILE
 *
 * Counts the strings, line comments and block comments of C-like source, as the lexers in
 * testdata/streaming do, and prints them as JSON. A newline ends a string. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static const char *past_string(const char *p, const char *end) {
  while (p < end) {
    char c = *p++;
    if (c == '"' || c == '\n') break;
    if (c == '\\' && p < end && *p != '\n') p++;
  }
  return p;
}

static const char *past(char c, const char *p, const char *end) {
  p = memchr(p, c, end - p);
  return p ? p + 1 : end;
}

static const char *past_block(const char *p, const char *end) {
  if (p < end) p++; /* the star that opens cannot close */
  do p = past('/', p, end);
  while (p < end && p[-2] != '*');
  return p;
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  struct stat info;
  int file = open(argv[1], O_RDONLY);
  if (file < 0 || fstat(file, &info)) return perror(argv[1]), 1;
  const char *p = mmap(NULL, info.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
  if (p == MAP_FAILED) return perror(argv[1]), 1;
  long strings = 0, line = 0, block = 0;
  for (const char *end = p + info.st_size; p < end;) {
    char c = *p++;
    if (c == '"')
      strings++, p = past_string(p, end);
    else if (c != '/' || p == end)
      continue;
    else if (*p == '/')
      line++, p = past('\n', p + 1, end);
    else if (*p == '*')
      block++, p = past_block(p + 1, end);
  }
  printf("{\"strings\": %ld, \"line\": %ld, \"block\": %ld}\n", strings, line, block);
}
