// gdb: ptype struct shape
// gdb: ptype callback
// gdb: ptype sum
// gdb: print table
// gdb: print counter
// gdb: print per_thread
// gdb: print greeting
#include <stdarg.h>

void stop(void);
long opaque(long);

enum colour { red, green = 5, blue = -1 };
typedef int (*callback)(const char *, ...);
typedef float four __attribute__((vector_size(16)));

struct shape {
  enum colour colour;
  unsigned sides : 3, filled : 1;
  int tilt : 5;
  union {
    double radius;
    long bits;
  };
  const volatile short corners[2][2];
  struct shape *restrict next;
  int users;
  char name[];
};

struct pair {
  long first;
  long second;
};

int table[3] = {1, 2, 3};
static long counter = 40;
_Thread_local int per_thread = 9;
const char *greeting = "hello";
callback hook;

static inline int twice(int live_x) {
  static int calls = 7;
  int doubled = 2 * live_x;
  stop();
  return doubled + opaque(live_x) + calls++;
}

static int nested(int live_n) {
  int result = twice(live_n + 1);
  return result + live_n;
}

__attribute__((noinline)) static long sum(int count, ...) {
  va_list list;
  long total = 0;
  va_start(list, count);
  while (count--)
    total += va_arg(list, int);
  va_end(list);
  return total;
}

__attribute__((noinline)) long scalars(long live_a, double live_b, unsigned char c, _Bool d) {
  long live_product = live_a * 3;
  float ratio = live_b / 4;
  long double wide = live_b;
  __int128 huge = (__int128)live_a << 70;
  short constant = -12;
  int dead = c + d;
  stop();
  opaque(live_product);
  return opaque(live_a) * live_b + ratio + wide + (long)(huge >> opaque(68));
}

__attribute__((noinline)) long aggregates(struct pair given) {
  struct pair live_pair = {opaque(given.first), opaque(given.second)};
  struct shape shape = {green, 5, 1, -3, {1.5}, {{1, 2}, {3, 4}}, 0, 2};
  struct pair half = {opaque(1), 77};
  four lanes = {1, 2, 3, given.first};
  int live_array[3] = {4, 5, 6};
  opaque((long)live_array);
  stop();
  return opaque(live_pair.first) * live_pair.second + half.first + lanes[3] + live_array[1];
}

__attribute__((noinline)) long copies(long n) {
  long a = opaque(n), b = opaque(n + 1);
  struct pair live_given = {3, -4}, live_zero = {0}, made = {a, b};
  struct pair live_copy = made, changed = live_given;
  changed.first = 9;
  made.second = 8;
  stop();
  return opaque(live_copy.first) * live_copy.second + live_given.second + live_zero.first + changed.first + made.second;
}

__attribute__((noinline)) long scopes(int n) {
  long live_total = 0;
  for (int i = 0; i < n; i++) {
    int n = 10 * i;
    live_total += opaque(n);
    stop();
  }
  switch (live_total) {
  case 1:
    goto done;
  case 30: {
    char i = 'x';
    stop();
    live_total++;
    break;
  }
  }
done:
  return live_total;
}

__attribute__((noinline)) int sized(int live_n) {
  int squares[live_n];
  for (int i = 0; i < live_n; i++)
    squares[i] = i * i;
  opaque((long)squares);
  stop();
  return squares[opaque(1)] + opaque(live_n);
}

// Each store of 7 is dead, and no call can see the array.
__attribute__((noinline)) int stale(int n, int i) {
  int cells[20] = {0};
  for (int k = 0; cells[0] = 5, counter += cells[i], k < n; k++) {
    cells[0] = 7;
    stop();
  }
  cells[1] = 7;
  if (n) goto away;
back:
  cells[1] = 2;
  counter += cells[i];
  cells[2] = 7;
  stop();
  return n;
away:
  stop(); goto back;
}

static void set(int *to, int value) {
  *to = value;
  stop();
}

// A caller's frame must not show what its variable was before the callee wrote it.
__attribute__((noinline)) int written_by_callee(int value) {
  int x = 3;
  set(&x, value);
  return x;
}

#define FOUR(x) x x x x
#define MANY(x) FOUR(FOUR(FOUR(x)))
struct row { int cells[64]; };
static volatile int depth;

__attribute__((always_inline)) static inline void fill(struct row *row, int value) {
  int *to = row->cells;
  MANY(*to++ = value;)
}

#define ENTER if (depth) {
#define LEAVE depth = 1; }

// So many pieces meet at so many merges that those which nothing reads get no phis. What they were before is past.
__attribute__((noinline)) void merged_unread(void) {
  struct row first, second;
  fill(&first, 1);
  fill(&second, 1);
  depth = 1;
  MANY(ENTER)
  fill(&first, 2);
  fill(&second, 2);
  MANY(LEAVE)
  stop();
  depth = 0;
}

int main(void) {
  merged_unread();
  counter += written_by_callee(opaque(8));
  counter += scalars(opaque(5), opaque(5) / 2.0, 200, 1);
  counter += aggregates((struct pair){opaque(3), opaque(4)});
  counter += copies(opaque(6));
  counter += scopes(opaque(3));
  counter += nested(opaque(20));
  counter += nested(opaque(30));
  counter += sized(opaque(4));
  stale(opaque(2), opaque(1));
  counter += opaque(0) ? sum(2, 1, 2) : 0;
  return opaque(counter + per_thread) == 0;
}
