@square_name = private constant [7 x i8] c"square\00"
@circle_name = private constant [7 x i8] c"circle\00"
@square_type = constant { ptr } { ptr @square_name }
@circle_type = constant { ptr } { ptr @circle_name }

define i32 @square_area(i32 %side) {
  %slot = alloca i32
  store i32 %side, ptr %slot
  %copy = load i32, ptr %slot
  %area = mul i32 %copy, %copy
  ret i32 %area
}

define i32 @circle_area(i32 %radius) {
  %square = mul i32 %radius, %radius
  %area = mul i32 %square, 3
  ret i32 %area
}
