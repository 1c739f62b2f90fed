#!/bin/sh
# One unit, under each way of reaching its symbols, must work in every kind of link and with each linker at hand.
# Its object, its assembly and its MinIR must give the same sequences and relocations.
set -e
cd "$(mktemp -d)"
cat > unit.c <<'X'
#include <string.h>
#define KEEP __attribute__((noinline))
_Thread_local long shared[40] = {1, 2, 3};
extern _Thread_local long same[40] __attribute__((alias("shared")));
extern _Thread_local int theirs;
static _Thread_local int count = 5;
static _Thread_local struct page { char bytes[3000]; } page;
__attribute__((visibility("hidden"))) _Thread_local double scale = 2;

static char large[1 << 17];
__attribute__((visibility("hidden"))) long table[1 << 15] = {4};
int common[1 << 15] __attribute__((common)), copied = 6;
extern int absent(void) __attribute__((weak)), outside(int);
KEEP __attribute__((visibility("protected"))) int guarded(void) { return 7; }
KEEP __attribute__((weak)) int replaced(void) { return 0; }
KEEP int own(int x) { return x + copied; }
int other_name(int) __attribute__((alias("own")));
KEEP int jump(int x) { return outside(x + 1); }

// Arguments stay in registers, and a leaf's locals below the stack pointer, unless the resolver's call is seen.
KEEP double leaf(long a, long b, long c, long d, long e, long f, long g, double x) {
  volatile long below[6] = {a, b, c, d, e, f};
  count += a + f;
  return x * scale + shared[b] + below[c] + below[5] + d + e + g;
}
KEEP long loop(int n) {
  if (n <= 0) return 0;
  long sum = 0;
  for (int i = 0; i < n; i++) sum += outside(same[i]++ + count++ + page.bytes[i + 1]);
  return sum;
}
KEEP void fill(const struct page *from) { page = *from; }
KEEP int last(struct page copy) { return copy.bytes[2999]; }
KEEP void take(struct page *to) { __builtin_memcpy_inline(to, &page, sizeof page); }
KEEP long *address(int i) { return &shared[i + 1]; }
KEEP int far(long i) { return ++large[i] + table[i - 9] + ++common[i]; }

int check(void) {
  struct page from;
  memset(&from, 1, theirs * 1000);
  fill(&from);
  from.bytes[2999] = 0;
  take(&from);
  if (last(page) + from.bytes[2999] != 2) return 5;
  if (leaf(1, 2, 3, 4, 5, 6, 7, 1.5) != 32 || loop(0) || loop(3) != 96 || *address(1) != 4) return 1;
  if (far(9) != 6 || far(10) != 2) return 2;
  if (absent || guarded() != 7 || replaced() != 8 || jump(1) != 4) return 3;
  return own(1) + other_name(2) != 17 ? 4 : 0;
}
X
cat > main.c <<'X'
#include <pthread.h>
_Thread_local int theirs = 3;
extern int copied;
extern _Thread_local long shared[];
int check(void);
long *address(int);
int outside(int x) { return 2 * x; }
int replaced(void) { return 8; }
static void *other(void *first) { return (void *)(long)(address(0) == first || *address(0) != 2); }
int main(void) {
  pthread_t thread;
  void *failed;
  copied++;
  int status = check();
  pthread_create(&thread, 0, other, address(0));
  pthread_join(thread, &failed);
  return status ? status : failed || address(0) != &shared[1];
}
X
cc -c -fPIE main.c -o pie.o
cc -c -fno-pie main.c -o fixed.o
linkers=bfd
for linker in gold lld; do command -v ld.$linker > /dev/null && linkers="$linkers $linker"; done
# Each instruction that uses the GOT or thread-local data, with its relocation, less its place.
listing() { objdump -drw "$1" | grep -E 'R_X86_64_(GOT|REX|TLS|D?TPOFF)' | cut -f 2- | sed 's/\t.*R_X86/ R_X86/'; }

# try LEVEL LINKS FLAGS...
try() {
  level=$1 links=$2
  shift 2
  echo "$level $*"
  clang-19 -O2 -Xclang -disable-llvm-passes "$@" -S -emit-llvm unit.c
  "$PABLO_OPT" $level unit.ll -o unit.o
  "$PABLO_OPT" $level unit.ll -o unit.s
  "$PABLO_OPT" $level unit.ll -o unit.min
  "$PABLO_OPT" unit.min -o imported.o
  cc -c -Wa,--fatal-warnings unit.s -o assembled.o
  listing unit.o > direct.txt
  listing assembled.o | diff direct.txt -
  listing imported.o | diff direct.txt -
  for linker in $linkers; do
    for link in $links; do
      echo "  $linker $link"
      case $link in
        shared) cc -fuse-ld=$linker -shared unit.o -o libunit.so
                cc -fuse-ld=$linker -no-pie fixed.o -L. -lunit -Wl,-rpath,"$PWD" -pthread -o main ;;
        pie) cc -fuse-ld=$linker -pie pie.o unit.o -pthread -o main ;;
        *) cc -fuse-ld=$linker -$link fixed.o unit.o -pthread -o main ;;
      esac
      ./main
    done
  done
}
try -O2 "no-pie pie static shared" -fPIC
# One call finds all of the library's own variables, and one the other, however often they are used.
test "$(sed -n '/^loop:/,/\.size/p' unit.s | grep -c __tls_get_addr)" = 2
try -O0 "pie shared" -fPIC
try -O2 "no-pie pie static shared" -fPIC -fno-plt -fstack-protector-strong
if grep -E '(outside|memset|memcpy|tls_get_addr|stack_chk_fail)@PLT' unit.s; then exit 1; fi
try -O2 "pie shared" -fPIC -fno-semantic-interposition -mcmodel=medium
try -O2 "pie shared" -fPIC -ftls-model=initial-exec
try -O2 "pie static" -fPIE -ftls-model=local-exec -mcmodel=medium
try -O2 "no-pie" -fno-pic
