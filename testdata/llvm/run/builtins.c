// The extensions that real C programs use: computed goto, setjmp, atomics, barriers and builtins.
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>

#define CHECK(ok) ((ok) ? (void)0 : exit(__LINE__))
#define OPAQUE __attribute__((noinline))

OPAQUE static int interpret(const char *code) {
  static const void *const handlers[] = {&&stop, &&increment, &&twice};
  static const int distances[] = {&&stop - &&stop, &&increment - &&stop, &&twice - &&stop};
  int value = 0;
  goto *handlers[*code++];
increment:
  value++;
  goto *(&&stop + distances[*code++]);
twice:
  value *= 2;
  goto *handlers[*code++];
stop:
  return value;
}

static jmp_buf buffer;
static void *builtin_buffer[5];
OPAQUE static void jump(int value) { longjmp(buffer, value); }
OPAQUE static void builtin_jump(void) { __builtin_longjmp(builtin_buffer, 1); }

OPAQUE static int retry(int kept) {
  volatile int tries = 0;
  int unchanged = kept * 3;
  if (setjmp(buffer) < 3)
    jump(++tries);
  return unchanged + tries;
}

OPAQUE static int builtin_retry(int kept) {
  if (__builtin_setjmp(builtin_buffer))
    return kept;
  builtin_jump();
  return 0;
}

enum { THREADS = 4, ROUNDS = 20000 };
static long counter, locked_counter;
static unsigned char toggled, lock;
static short largest;
static float total;
static __thread int own = 5;

static void *work(void *unused) {
  for (int i = 0; i < ROUNDS; i++) {
    __atomic_fetch_add(&counter, 3, __ATOMIC_RELAXED);
    __atomic_fetch_sub(&counter, 1, __ATOMIC_SEQ_CST);
    __atomic_fetch_max(&largest, i, __ATOMIC_RELAXED);
    __atomic_fetch_add(&total, 1.0f, __ATOMIC_RELAXED);
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE))
      __builtin_ia32_pause();
    locked_counter++;
    __atomic_store_n(&lock, 0, __ATOMIC_SEQ_CST);
    own++;
  }
  return (void *)(intptr_t)own;
}

static void atomics(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], 0, work, 0);
  for (int i = 0; i < THREADS; i++) {
    void *result;
    pthread_join(threads[i], &result);
    CHECK((intptr_t)result == ROUNDS + 5);
  }
  CHECK(counter == 2 * THREADS * ROUNDS && locked_counter == THREADS * ROUNDS);
  CHECK(largest == ROUNDS - 1 && total == THREADS * ROUNDS && own == 5);
  CHECK(__atomic_fetch_or(&toggled, 0x1c, __ATOMIC_RELAXED) == 0 && __atomic_xor_fetch(&toggled, 5, __ATOMIC_RELAXED) == 0x19);
  CHECK(__atomic_fetch_nand(&toggled, 0x0f, __ATOMIC_RELAXED) == 0x19 && toggled == 0xf6);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  unsigned char expected = 1;
  CHECK(!__atomic_compare_exchange_n(&toggled, &expected, 2, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) && expected == 0xf6);
  CHECK(__atomic_compare_exchange_n(&toggled, &expected, 2, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) && toggled == 2);
}

static void barriers(void) {
  int x = 7, y, in_memory = 8;
  short narrow = -2;
  double real = 1.5;
  __asm__("" : "+r"(x), "+x"(real), "+m"(in_memory));
  __asm__ volatile("" : "=r"(y) : "0"(x + 1) : "memory");
  __asm__("" : "+r"(narrow));
  CHECK(x == 7 && y == 8 && in_memory == 8 && narrow == -2 && real == 1.5);
}

struct record { int values[9]; };

int main(int argc, char **argv) {
  CHECK(interpret("\1\2\1\2\2") == 12);
  CHECK(retry(argc) == 6 && builtin_retry(argc + 1) == 2);
  atomics();
  barriers();

  volatile struct record source = {{1, 2, 3, [8] = 9}};
  struct record copy = source;
  CHECK(copy.values[8] == 9);

  volatile double real = 6.5;
  int exponent;
  double whole;
  CHECK(__builtin_frexp(real, &exponent) == 0.8125 && exponent == 3);
  CHECK(__builtin_modf(real, &whole) == 0.5 && whole == 6);
  CHECK(__builtin_powi(real, argc + 1) == 42.25 && __builtin_lround(real) == 7 && __builtin_ldexp(real, argc) == 13);
  CHECK(__builtin_fpclassify(0, 1, 2, 3, 4, real * 1e-310) == 3);
  CHECK(__builtin_expect(argc, 0) == 1 && !__builtin_constant_p(argv[0][0]));
  CHECK(__builtin_object_size(argv[0], 0) == (size_t)-1 && __builtin_object_size(argv[0], 2) == 0);
  CHECK((uintptr_t)__builtin_align_down(&copy.values[5], 16) % 16 == 0);
  CHECK(__builtin_return_address(0) && __builtin_frame_address(0));
  return 0;
}
