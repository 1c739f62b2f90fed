/* The other half of the sample in writers_test.go. */
#include <assert.h>
#include <execinfo.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define SAY(letter) void say_##letter(void) { fputs(#letter, stdout); }
SAY(a) SAY(b) SAY(c) SAY(y) SAY(z)

long overridden = 30, overridden_odd __asm__(".overridden") = 31, imported __asm__(".imported") = 32;
__attribute__((common)) long common;
__thread long tls_imported;
extern __thread long tls;
extern long array[6], second, third, shared, __start_items[], __stop_items[];
extern char big[1 << 24], empty[];
extern const struct { int64_t pc64; int32_t pc32, plt, got, last; } relative;
extern long *(*const getters[])(void);
char *get_text(void), *get_text_by_got(void), *inline_function(void), *placed(void);
long *get_absent(void), *get_common(void), *get_hidden(void), *get_overridden(void), *get_overridden_odd(void),
    *get_imported_odd(void), *get_tls(void), *get_tls_zero(void), *get_tls_imported(void), *get_shared(void);
int depth_through_two(void), depth_alias(void);

int stack_depth(void) {
  void *frames[32];
  return backtrace(frames, 32);
}

#define FOLLOW(field) ((char *)&relative.field + relative.field)

int main(void) {
  char *text = get_text();
  assert(!strcmp(text, "a \"b\"\\\n\0017cd"));
  assert(get_text_by_got() == text && inline_function() == text && placed() == text);
  assert((uintptr_t)placed % 64 == 0 && (uintptr_t)big % 4096 == 0 && big[sizeof big - 1] == 0);
  assert(!get_absent() && get_common() == &common && *get_hidden() == 2);
  assert(*get_overridden() == 30 && *get_overridden_odd() == 31 && *get_imported_odd() == 32);
  assert(get_tls() == &tls && tls == 4 && *get_tls_zero() == 0 && get_tls_imported() == &tls_imported);
  assert(get_shared() == &shared && shared == 5);
  assert(__stop_items - __start_items == 2 && __start_items[0] == 6 && ++__start_items[1] == 8);
  assert(array[0] == 0 && second == 8 && third == 9 && array[5] == 10);
  assert(depth_through_two() == stack_depth() + 2 && depth_alias() == stack_depth() + 2);
  assert(FOLLOW(pc64) == text - 1 && FOLLOW(pc32) == text + 2 && relative.last == 1);
  assert(((int (*)(void))FOLLOW(plt))() == stack_depth() && *(long **)FOLLOW(got) == array);
  int i = 0;
  for (; getters[i]; i++)
    assert(*getters[i]() == i / 2 + 1);
  assert(i > 0);
  fputs(" main ", stdout);
  return 0;
}
