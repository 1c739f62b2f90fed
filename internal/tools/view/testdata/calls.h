static inline int scramble(int a, int b) {
  int product = a * b;
  return product ^ a;
}
