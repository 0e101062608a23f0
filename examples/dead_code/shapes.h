struct Square {
  explicit Square(int side);
  int area() const;
  int perimeter() const;
  int side;
};

template <class T> T twice(T x) { return x + x; }
