#include "shapes.h"

int main() { return twice(Square(0).area()); }
