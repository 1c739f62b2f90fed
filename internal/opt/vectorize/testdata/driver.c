/* Runs each loop of ours beside clang's, on the same memory, and says where they differ. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef uint64_t Loop(void *a, void *b, void *c, int n, int m, unsigned char k);
struct Test {
  const char *name;
  Loop *loop;
  char kinds[4];   /* by array: i, f or d */
  int size[3];     /* of an element */
  int stride[3];   /* in elements */
  int extra[3];    /* the elements that it touches from the start of its last stride on */
  int below_m;     /* the array that only the iterations below m touch, or -1 */
  int may_overlap; /* the array that may lie over the first, or 0 */
};
extern const struct Test ours[], theirs[];

enum { PAGE = 4096, ROOM = 8 * PAGE };
static unsigned char *rooms[3], start[3][ROOM], want[3][ROOM];
static char where[200];

static void crash(int signal) {
  printf("%s: signal %d\n", where, signal);
  exit(1);
}

static void fill(unsigned char *room, char kind) {
  for (int at = 0; at < ROOM; at += 8) {
    static const unsigned char edges[] = {0, 1, 127, 128, 255, 255, 0, 0};
    float pair[] = {rand() % 33 / 2.0 - 8, rand() % 33 / 2.0 - 8};
    double one = pair[0];
    for (int i = 0; i < 8; i++) room[at + i] = rand() % 3 ? rand() : edges[rand() % 8];
    if (kind != 'i') memcpy(room + at, kind == 'f' ? (void *)pair : (void *)&one, 8);
  }
}

/* Each array starts just after a page that is not mapped, or ends just before one. */
static int differs(int t, int n, int at_end, int shift) {
  const struct Test *test = &ours[t];
  int m = n - rand() % (n + 1) * (rand() % 2), k = rand() % 2 ? 256 - n + rand() % 3 : rand(); /* it often wraps at the end */
  unsigned char *arrays[3];
  for (int i = 0; i < 3; i++) {
    int count = i == test->below_m ? m : n;
    int bytes = count ? ((count - 1) * test->stride[i] + test->extra[i]) * test->size[i] : 0;
    arrays[i] = shift ? rooms[i] + ROOM / 4 : at_end ? rooms[i] + ROOM - bytes : rooms[i];
  }
  if (shift && test->may_overlap) arrays[test->may_overlap] = arrays[0] + (shift - 40) * test->size[0];
  sprintf(where, "%s, n=%d m=%d k=%d at_end=%d shift=%d", test->name, n, m, k & 255, at_end, shift - 40);
  uint64_t results[2];
  for (int side = 0; side < 2; side++) {
    for (int i = 0; i < 3; i++) memcpy(rooms[i], start[i], ROOM);
    results[side] = (side ? ours : theirs)[t].loop(arrays[0], arrays[1], arrays[2], n, m, k);
    for (int i = 0; i < 3; i++) {
      if (side == 0) memcpy(want[i], rooms[i], ROOM);
      if (side == 1 && memcmp(want[i], rooms[i], ROOM)) return printf("%s: array %d differs\n", where, i);
    }
  }
  return results[0] != results[1] && printf("%s: the result differs\n", where);
}

int main(void) {
  signal(SIGSEGV, crash);
  for (int i = 0; i < 3; i++) {
    rooms[i] = (unsigned char *)mmap(0, ROOM + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + PAGE;
    mprotect(rooms[i], ROOM, PROT_READ | PROT_WRITE);
  }
  int failures = 0;
  for (int t = 0; ours[t].name; t++) {
    for (int i = 0; i < 3; i++) fill(start[i], ours[t].kinds[i]);
    int failed = 0;
    for (int n = 0; n <= 320 && !failed; n += n < 70 ? 1 : 1 + rand() % 9)
      failed = differs(t, n, 1, 0) || differs(t, n, 0, 0) || differs(t, n, 0, 1 + (rand() % 3 ? 35 + rand() % 9 : rand() % 120));
    failures += failed != 0;
  }
  return failures != 0;
}
