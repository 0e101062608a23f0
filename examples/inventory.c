/* The source of inventory.ll, which was made with:
 *
 *   clang -O2 -gline-tables-only -fdebug-compilation-dir=. -fno-ident -fno-discard-value-names \
 *       -Xclang -disable-llvm-passes -ftrivial-auto-var-init=pattern -S -emit-llvm -o - inventory.c |
 *     opt -S -passes='function(sroa),internalize' -internalize-public-api-list=main -o inventory.ll
 */
int printf(const char *, ...);

struct item {
  long count, price;
};

const char *const legacy_names[] = {"bolt", "nut", "washer"};

void print_legacy(int code) { printf("%s\n", legacy_names[code]); }

void print_all_legacy(void) {
  print_legacy(0);
  print_legacy(1);
}

long report(const struct item *item, int verbosity) {
  printf("%ld in stock, worth %ld\n", item->count, item->count * item->price);
  return item->count;
}

int main(void) {
  struct item bolts;
  bolts.count = 12;
  bolts.price = 3;
  report(&bolts, 2);
  return 0;
}
