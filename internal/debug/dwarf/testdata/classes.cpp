// gdb: ptype outer::version::Base
// gdb: ptype Derived
// gdb: ptype outer::Box<short, 2>
// gdb: ptype outer::Level
// gdb: print outer::version::Base::instances
// gdb: print outer::version::Base::limit
// gdb: print outer::version::Base::scale
// gdb: print alias::setting
// gdb: print shared
// gdb: print kept
// gdb: print outer::Level::high
extern "C" void stop(), *opaque(const void *);

namespace outer {
inline int setting = 3;
enum class Level : unsigned char { low, high = 200 };

inline namespace version {
struct Base {
  static int instances;
  int id = 1;
  static constexpr long limit = -5;
  static constexpr float scale = 0.5f;
  virtual int weight() const & { return id; }
};
} // namespace version

template <class T, int N, class... Rest> struct Box {
  T items[N];
  __attribute__((noinline)) T pick(long live_index) const {
    stop();
    return items[live_index];
  }
};
} // namespace outer

namespace alias = outer;
using outer::Level;
inline int shared = 11;

// A second object has the same comdats, and a function that the linker drops.
#ifdef SECOND
int unused(outer::Box<short, 2> &box) {
  int sum = box.pick(0) + shared;
  for (int i = 0; i < sum; i++)
    opaque(&sum);
  return sum;
}
#else
int outer::Base::instances = 4;

class Derived : public virtual outer::Base {
public:
  explicit Derived(int extra) : extra(extra) {}
  ~Derived() { opaque(this); }
  int weight() const & override {
    stop();
    return id + extra;
  }

protected:
  int extra;

private:
  int Base::*field = &Base::id;
  decltype(nullptr) nothing = nullptr;
};

Derived kept(3);

namespace {
int visit(const outer::Base &base, Level level) {
  int weight = base.weight();
  return weight + int(level);
}
} // namespace

__attribute__((noinline)) void fail(int code) { throw code; }

__attribute__((noinline)) int recover(int live_code) {
  try {
    fail(live_code + 1);
  } catch (int caught) {
    stop();
    return caught * live_code;
  }
  return 0;
}

struct Range {
  long low, high;
  Range(long first) : low(first), high(first + 3) {}
  void widen(long by) { high += by; }
};

// Only its methods write the object, which leaves memory once they are inlined.
__attribute__((noinline)) long constructed(long n) {
  Range live_range{long(opaque((void *)n))};
  live_range.widen(long(opaque((void *)n)));
  stop();
  return long(opaque((void *)live_range.low)) * live_range.high;
}

int main() {
  using namespace outer;
  Derived derived(6);
  Box<short, 2> live_box = {{7, 8}};
  int total = setting + Base::instances;
  auto add = [&total, step = 2](int times) {
    stop();
    total += step * times;
  };
  opaque(&live_box);
  total += visit(*static_cast<Base *>(opaque(static_cast<Base *>(&derived))), Level::high);
  total += live_box.pick(opaque(&shared) != nullptr);
  add(5);
  total += recover(total);
  total += constructed(total);
  stop();
  opaque(&live_box);
  return total == 0;
}
#endif
