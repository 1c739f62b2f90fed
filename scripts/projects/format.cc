// Formats integers, floats and strings with fmt.
#include <fmt/core.h>

int main() {
  size_t hash = 0;
  for (int i = 0; i < 1000000; i++) {
    for (char c : fmt::format("{} {:#x} {:>12} {} {:.3f}", i, i * 31u, "text", i / 7.0, i / 3.0)) {
      hash = hash * 31 + c;
    }
  }
  fmt::print("{}\n", hash);
}
