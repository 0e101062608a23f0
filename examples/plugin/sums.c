#include <stdio.h>

int bias = 3;
int steps;

// `scale * scale` and `bias` are the same in every iteration. `steps` is not, and the division
// would trap if it ran when `divisor` is 0.
__attribute__((noinline)) static int sum(int count, int scale, int divisor) {
  int total = 0;
  for (int i = 0; i < count; i++) {
    total += i * (scale * scale) + bias + steps++;
    if (divisor != 0)
      total += scale / divisor;
  }
  return total;
}

int main(int argc, char **argv) {
  printf("%d\n", sum(10, argc + 1, argc - 1));
  printf("%d\n", sum(4, argc + 5, argc));
  return 0;
}
