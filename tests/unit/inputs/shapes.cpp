// Vtables, exceptions, templates, atomics and computed jumps, without any header.
void report(const char *, int);

struct Shape {
  virtual ~Shape() { report("gone", 0); }
  virtual int area() const = 0;
};

template <int Side> struct Square : Shape {
  int area() const override { return Side * Side; }
};

static thread_local int calls;
static int total = (report("start", 0), 1);

int measure(Shape &shape) {
  try {
    Square<3> other;
    report("area", ++calls);
    return __atomic_add_fetch(&total, shape.area() + other.area(), __ATOMIC_SEQ_CST);
  } catch (int code) {
    throw code + 1;
  }
}

int step(unsigned which) {
  static void *const targets[] = {&&small, &&large};
  goto *targets[which & 1];
small:
  return 1;
large:
  Square<9> square;
  return measure(square);
}
