// FLAGS: -fstack-protector-strong -fstack-clash-protection -fcf-protection=full
// One byte too many must reach the canary before anything else, in every kind of frame.
#include <setjmp.h>

static jmp_buf back;
static volatile int *volatile watched;
void __stack_chk_fail(void) { longjmp(back, *watched == 7 ? 1 : 2); }

static volatile int one = 1;
__attribute__((noinline)) static void flip(volatile char *p, int n) {
  for (int i = 0; i < n; i++) p[i] = ~p[i];
}
__attribute__((noinline)) static int next(int x) { return x + one; }

#define VICTIM(name, size, align, first, last) \
  __attribute__((noinline)) static int name(int extra) { \
    volatile int scalar = 7; \
    _Alignas(align) char buffer[size] = {0}; \
    char small[2] = {0}; \
    first; \
    watched = &scalar; \
    flip(small, 2); \
    flip(buffer, size + extra); \
    watched = &scalar; \
    last; \
  }

VICTIM(plain, 24, 8, , return 0)
VICTIM(aligned, 128, 128, , return 0)
VICTIM(large, 40000, 16, , return 0)
VICTIM(dynamic, 16, 64, char more[one * 5000]; flip(more, 1), return 0)
VICTIM(tail, 32, 16, , __attribute__((musttail)) return next(-1))

static int (*const victims[])(int) = {plain, aligned, large, dynamic, tail};

int main(void) {
  for (volatile int i = 0; i < 5; i++) {
    if (victims[i](0) != 0) return 1;
    switch (setjmp(back)) {
    case 0: victims[i](one); return 2;
    case 2: return 3;
    }
  }
  return 0;
}
