#include "calls.h"

namespace shapes {
int area(int width, int height) {
  int mixed = scramble(width, height);
  return mixed >> 1;
}

int area(int side) { return side; }
int perimeter(int side) { return 4 * side; }
}
