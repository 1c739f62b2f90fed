// A line that ends in "// stops: N" is one at which a debugger that steps through optimized code stops N times.
long opaque(long);

__attribute__((noinline)) int words(const char *text) {
  int count = 0, tries = 0;
again:
  while (*text) {
    char c = *text++;
    if (c == '-')
      continue;
    switch (c) {
    case ' ':
      count++;
      break;
    case '#':
      goto done;
    case '.':
      break;
    default:
      tries++;
    }
  }
done:
  if (tries++ < 3)
    goto again;
  for (;;)
    if (count++ > 2)
      break;
  return count;
}

__attribute__((noinline)) long speculated(long x, long y) {
  long r = y;
  if (x > 100)
    r = x * y; // stops: 0
  return opaque(r); // stops: 1
}

__attribute__((noinline)) void hoisted(long n, long step, volatile long *out) {
  for (long i = 0; i < n; i++) {
    *out = i;
    *out = step * step; // stops: 3
  }
}

__attribute__((noinline)) long eager(long a, long b, volatile long *out) {
  *out = a;
  *out = 1;
  long product = b * a; // stops: 0
  return product + *out; // stops: 1
}

__attribute__((noinline)) long lazy(long a, volatile long *out) {
  *out = a;
  long square = a * a; // stops: 0
  *out = 1;
  return square + a; // stops: 1
}

static void put(volatile long *out, long value) {
  *out = 1;
  *out = value;
}

__attribute__((noinline)) long argument(long a, volatile long *out) {
  *out = a;
  put(out, a * a); // takes a breakpoint
  return a;
}

int main(void) {
  long out;
  words("a- .b#c");
  speculated(opaque(1), opaque(2));
  hoisted(opaque(3), opaque(5), &out);
  eager(opaque(3), opaque(5), &out);
  lazy(opaque(3), &out);
  argument(opaque(3), &out);
  return 0;
}
