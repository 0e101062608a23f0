#include "shapes.h"

int squares_drawn;

static int sides() { return 4; }

Square::Square(int side) : side(side) {}
int Square::area() const { return side * side; }
int Square::perimeter() const { return twice(0.5) * sides() * side; }
