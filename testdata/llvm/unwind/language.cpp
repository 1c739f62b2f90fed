// Each way in which C++ throws and catches. It prints what happens, which must be as in clang's build.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <pthread.h>
#include <stdexcept>
#include <string>
#include <vector>

#define OPAQUE __attribute__((noinline))
static volatile int zero;

struct Noisy {
  int id;
  ~Noisy() { printf("~%d(%d) ", id, std::uncaught_exceptions()); }
};
struct Base { virtual ~Base() {} int code = 1; };
struct Other { virtual ~Other() {} long more = 2; };
struct Derived : Other, virtual Base {};
namespace { struct Private { int code; }; }

OPAQUE static void raise(int kind) {
  switch (kind + zero) {
  case 1: throw 7;
  case 2: throw Derived();
  case 3: throw Private{3};
  case 4: throw "text";
  case 5: throw std::out_of_range("range");
  case 6: throw 2.5;
  }
}

static inline int inner(int kind) {
  Noisy n{kind};
  try { raise(kind); } catch (Private p) { return p.code; } catch (const char *) { raise(1); }
  return 0;
}

static int outer(int kind) {
  try {
    return inner(kind);
  } catch (int i) { return i; } catch (Base &b) { return 10 + b.code; } catch (std::exception &e) { return *e.what(); }
}

// Results that do not come in rax alone.
struct Pair { long a, b; };
OPAQUE static Pair pair(int kind) { raise(kind); return {4, 5}; }
OPAQUE static long double extended(int kind) { raise(kind); return 1.5L; }
OPAQUE static _BitInt(256) wide(int kind) { raise(kind); return (_BitInt(256))1 << 200; }

static void results(int kind) {
  double kept = kind * 0.5;
  try { Pair p = pair(kind); printf("%ld %ld ", p.a, p.b); } catch (int i) { printf("i%d ", i); }
  try { printf("%Lg ", extended(kind)); extended(kind); } catch (int i) { printf("i%d %g ", i, kept); }
  try { printf("%d ", (int)(wide(kind) >> 199)); } catch (int i) { printf("i%d ", i); }
}

// The caller sees what was stored before the call that unwinds.
OPAQUE static void progress(int *__restrict step, int kind) {
  *step = 1;
  raise(kind);
  *step = 2;
}

OPAQUE static int frames(int n) {
  alignas(64) volatile char aligned[64] = {1};
  volatile char *grown = (char *)__builtin_alloca(n + 1);
  grown[n] = 2;
  try { raise(1); } catch (int i) { return i + aligned[0] + grown[n]; }
  return 0;
}

static void library() {
  std::vector<std::unique_ptr<std::string>> list;
  std::map<std::string, std::function<int(int)>> table{{"at", [&](int i) { return (int)list.at(i)->size(); }}};
  for (int i = 0; i < 40; i++) list.push_back(std::make_unique<std::string>(i, 'x'));
  std::exception_ptr kept;
  for (int i : {3, 50}) {
    try { printf("%d ", table.at("at")(i)); } catch (...) { kept = std::current_exception(); }
  }
  try {
    try { std::rethrow_exception(kept); } catch (std::logic_error &) { std::throw_with_nested(Private{9}); }
  } catch (Private &p) { printf("nested %d ", p.code); }
}

static void *exiting(void *) {
  Noisy n{99};
  try { pthread_exit(nullptr); } catch (int) { puts("wrong"); }
  return nullptr;
}

static void sealed() noexcept { raise(1); }

int main() {
  for (int kind = 0; kind <= 6; kind++) {
    try {
      try { printf("%d\n", outer(kind)); } catch (...) { printf("again "); throw; }
    } catch (double d) { printf("%g\n", d); }
  }
  for (int kind : {0, 1}) {
    results(kind);
    int step = 0;
    try { progress(&step, kind); } catch (int) {}
    printf("step %d\n", step);
  }
  printf("%d\n", frames(100 + zero));
  library();
  pthread_t thread;
  pthread_create(&thread, nullptr, exiting, nullptr);
  pthread_join(thread, nullptr);
  std::set_terminate([] { puts("terminated"); exit(0); });
  try { sealed(); } catch (...) {}
  return 1;
}
