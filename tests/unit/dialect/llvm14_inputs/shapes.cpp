struct Declared;
namespace shapes {
enum class Kind : char { round, square };
struct Shape {
  virtual ~Shape() {}
  virtual double area() const = 0;
  static const int sides = 4;
  unsigned flags : 3;
  Declared *owner;
};
template <class T, int N> struct Grid : Shape {
  T cells[N] = {};
  double area() const override { return cells[0] * 1e-6 + 0.1; }
};
} // namespace shapes
using namespace shapes;
void risky(Shape &, Kind, double (Shape::*)() const);
thread_local int failures;
static int count(int n, int unused) { return n ? count(n - 1, unused) + failures : 0; }
int run(int n) {
  static Grid<float, 3> kept;
  Grid<long, 2> grid;
  try {
    for (int i = 0; i < n; ++i) [&] { risky(i & 1 ? (Shape &)grid : kept, Kind::round, &Shape::area); }();
  } catch (int code) {
    return __atomic_add_fetch(&failures, code, __ATOMIC_SEQ_CST);
  }
  return count(n, 1);
}
