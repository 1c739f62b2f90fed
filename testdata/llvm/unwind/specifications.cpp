// FLAGS: -std=c++14 -fcf-protection -fPIC
// Exception specifications are filters, also once they are inlined into each other and into a handler.
#include <cstdio>
#include <cstdlib>
#include <exception>

__attribute__((noinline)) static void raise(int kind) {
  if (kind == 0) throw 1;
  if (kind == 1) throw 'c';
  throw 2.0;
}
static void some(int kind) throw(int, char) { raise(kind); }
static void fewer(int kind) throw(int) { some(kind); }

int main() {
  std::set_unexpected([] { printf("unexpected "); throw 5; });
  for (int kind = 0; kind < 3; kind++) {
    try { fewer(kind); } catch (int i) { printf("%d\n", i); }
  }
}
