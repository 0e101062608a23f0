; The program uses one shape of the two that shapes.ll offers.

@format = private constant [22 x i8] c"%s of side 7: area %d\00"
@square_type = external constant { ptr }

declare i32 @square_area(i32)
declare void @say(ptr, ptr, i32)

define i32 @main() {
  %name = load ptr, ptr @square_type
  %area = call i32 @square_area(i32 7)
  call void @say(ptr @format, ptr %name, i32 %area)
  ret i32 0
}
