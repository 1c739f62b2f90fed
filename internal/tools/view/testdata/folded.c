static int twice(int x) { return x * 6; }

int f(int *p, int a, int b) {
  int first = *p;
  int dead = a * b + 7;
  int second = *p;
  return first + second + a;
}

int g(int *p, int y) {
  int sum = 0;
  for (int i = 0; i < 3; i++)
    sum ^= p[i] * y;
  return twice(sum);
}

void h(int *p, long n) {
  for (long i = 0; i < n; i++)
    p[i] ^= 5;
}
