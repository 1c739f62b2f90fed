// Queries are answered after inlining at every level, and the branches that they kill are dropped.
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define EXPECT(x) do { if (!(x)) return __LINE__; } while (0)

void exists_nowhere(void);
void forbidden(void) __attribute__((error("the optimizer must remove this call")));
static void only_for_constants(void) { exists_nowhere(); }

INLINE size_t most(const void *p) { return __builtin_object_size(p, 0); }
INLINE size_t least(const void *p) { return __builtin_object_size(p, 2); }
INLINE size_t exactly(const void *p) { return __builtin_dynamic_object_size(p, 0); }

INLINE int checked(int n) {
  if (__builtin_constant_p(n) && n > 100) forbidden();
  if (__builtin_constant_p(n) && n == 99) only_for_constants();
  return n;
}

INLINE int must_be_constant(int n) {
  if (!__builtin_constant_p(n)) forbidden();
  return n;
}

INLINE int through(int (*f)(int), int n) { return f(n); }

struct big { char bytes[100]; size_t room; };

__attribute__((noinline)) struct big returned(void) {
  struct big b;
  b.room = most(b.bytes + 4);
  return b;
}

char global[24];
volatile int one = 1, ten = 10;
char *volatile unknown = global;

int main(void) {
  char local[40];
  EXPECT(checked(ten) == 10 && checked(5) == 5);
#ifdef __OPTIMIZE__
  char *either = one ? local + 4 : global;
  EXPECT(most(local) == 40 && most(local + 30) == 10 && most(local + 40) == 0 && most(global + 1) == 23);
  EXPECT(most(either) == 36 && least(either) == 24 && exactly(either + 2) == 34);
  EXPECT(most(unknown) == (size_t)-1 && least(unknown) == 0 && exactly(unknown) == (size_t)-1);
  EXPECT(most(malloc(7)) == 7 && most(calloc(3, 5)) == 15);

  EXPECT(most(strdup("abc")) == 4 && most(strndup("abcdef", 2)) == 3 && returned().room == sizeof(struct big) - 4);
  EXPECT(through(must_be_constant, 3) == 3 && must_be_constant(__builtin_constant_p(ten) ? one : 5) == 5);

  char sized[ten], *heap = calloc(ten, 3);
  EXPECT(most(heap) == (size_t)-1 && exactly(heap) == 30 && exactly(heap + ten) == 20 && exactly(sized + one) == 9);
  for (int i = 0; i < ten; i++) heap += 2;
  EXPECT(exactly(heap) == 10);
#endif
  return 0;
}
