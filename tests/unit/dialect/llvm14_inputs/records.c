#define LIKELY(x) __builtin_expect(!!(x), 1)
typedef float four __attribute__((vector_size(16)));
struct record {
  union { long id; double weight; };
  unsigned small : 3;
  struct record *next;
  char name[8];
};
int printf(const char *, ...);
static struct record first = {{1}, 2, &first, "a\\\"\xff"};
_Atomic int counter;

static long total(struct record *r, int unused, ...) {
  long sum = 0;
  for (; LIKELY(r != &first); r = r->next) sum += r->id;
  return sum;
}

int report(struct record r, int n, four scale) {
  static void *const targets[] = {&&even, &&odd};
  int cells[n];
  struct record copy = r;
  copy.small = 1;
  copy.small = 2;
  asm goto("" : : "r"(cells) : : odd);
  switch (n) {
  case 1: counter++; break;
  case 7: goto *targets[counter & 1];
  }
even:
  printf("%s %f %Lf\n", first.name, (scale * scale)[1] + 0.1f, 1.5L);
odd:
  return total(&copy, n);
}
