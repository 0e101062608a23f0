; IR as clang 14 writes it. `optpy -deadargelim` writes its output in the same syntax.
%struct.point = type { i32, i32 }

define internal i32 @clear(i8* %0, %struct.point* nocapture %1) {
  %3 = getelementptr %struct.point, %struct.point* %1, i32 0, i32 1
  store i32 0, i32* %3
  ret i32 0
}

define void @reset(%struct.point* %p) {
  %1 = call i32 @clear(i8* null, %struct.point* %p)
  ret void
}
