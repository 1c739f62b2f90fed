// A checked call gives what the plain one does, whether or not its check can be dropped.
#ifdef __OPTIMIZE__
#undef _FORTIFY_SOURCE
#define _FORTIFY_SOURCE 3
#endif
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>

#define EXPECT(x) do { if (!(x)) return __LINE__; } while (0)

char global[32];
char *volatile unknown = global;
const char *volatile text = "abcdef";
volatile size_t three = 3;

int main(void) {
  char local[16], *far = unknown;
  EXPECT(memset(local, 'x', sizeof local) == local && local[15] == 'x');
  EXPECT(memcpy(local, text, 4) == local && local[3] == 'd' && local[4] == 'x');
  EXPECT(mempcpy(local + 4, text, three) == local + 7 && local[6] == 'c');
  EXPECT(memmove(local + 1, local, 8) == local + 1 && !memcmp(local, "aabcdabcx", 9));
  EXPECT(strcpy(local, "hello") == local && !strcmp(local, "hello"));
  EXPECT(stpcpy(far, text) == far + 6 && strcat(far, text) == far && strncat(far, text, three) == far);
  EXPECT(!strcmp(global, "abcdefabcdefabc"));
  EXPECT(strncpy(local, text, 10) == local && local[9] == 0 && local[10] == 'x');
  EXPECT(__builtin___snprintf_chk(local, 4, 0, sizeof local, "%d%s", 12, text) == 8 && !strcmp(local, "12a"));
  EXPECT(__builtin___sprintf_chk(far, 0, -1, "%.1f %s", 2.5, text) == 10 && !strcmp(global, "2.5 abcdef"));
  return 0;
}
