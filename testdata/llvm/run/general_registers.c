// Functions that are barred from SSE must leave xmm0 as the cast call passed it.
#include <stdarg.h>

#define BARRED __attribute__((target("general-regs-only"), noinline))
struct pair { double a, b; };
struct big { long w[9]; };
typedef int lanes __attribute__((vector_size(32)));
static union { struct pair pair[2]; struct big big; lanes lanes; unsigned __int128 wide; int n[64]; } memory;

BARRED static long pick(int n, ...) {
  va_list list, copy;
  va_start(list, n);
  va_copy(copy, list);
  long sum = 0;
  while (n--) sum += va_arg(copy, long);
  return sum;
}
BARRED long by_value(struct big b) { return b.w[8]; }

BARRED void variadic(void) { memory.n[0] = pick(7, 1L, 2L, 3L, 4L, 5L, 6L, 7L); }
BARRED void passes(void) { memory.n[1] = by_value(memory.big); }
BARRED void swaps(void) { struct pair t = memory.pair[0]; memory.pair[0] = memory.pair[1]; memory.pair[1] = t; }
BARRED void clears(void) { memory.big = (struct big){0}; }
BARRED void loops(void) { for (int i = 0; i < 64; i++) memory.n[i] += i; }
BARRED void vectors(void) { memory.lanes = memory.lanes * memory.lanes + (memory.lanes > 3); }
BARRED void counts(void) { memory.wide = memory.wide * memory.wide + __builtin_popcountl(memory.wide); }

static void *volatile barred[] = {variadic, passes, swaps, clears, loops, vectors, counts};

int main(void) {
  for (int i = 0; i < 7; i++)
    if (((double (*)(double))barred[i])(2.5) != 2.5) return 1 + i;
  return memory.n[7] != 48 || memory.n[63] != 63;
}
